---- Reports: projections that follow the log

-- Whoever locks this row is the report's only writer. Position 0 means "start afresh".
CREATE TABLE report_checkpoints (
    position bigint NOT NULL,
    workspace int NOT NULL,
    report text COLLATE "C" NOT NULL,
    PRIMARY KEY (workspace, report)
) WITH (fillfactor = 50);

CREATE TABLE report_rows (
    workspace int NOT NULL,
    report text COLLATE "C" NOT NULL,
    day text COLLATE "C" NOT NULL,  -- empty unless the report is daily
    grouped text COLLATE "C" NOT NULL,
    state text,  -- NULL where the report removed the row
    PRIMARY KEY (workspace, report, day, grouped)
);
CREATE INDEX report_rows_of_group ON report_rows (workspace, report, grouped, day);

-- Rows and checkpoint are only right together. So when anyone but Onceward removes rows, or moves
-- a checkpoint, the report starts afresh.
CREATE FUNCTION restart_reports() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF current_setting('onceward.projecting', true) = 'on' THEN
        RETURN NEW;
    ELSIF TG_OP = 'UPDATE' THEN
        NEW.position := 0;
    ELSIF TG_OP = 'DELETE' THEN
        DELETE FROM report_checkpoints
        WHERE (workspace, report) IN (SELECT workspace, report FROM removed);
    ELSE
        DELETE FROM report_checkpoints;
    END IF;
    RETURN NEW;
END $$;
CREATE TRIGGER deleted AFTER DELETE ON report_rows REFERENCING OLD TABLE AS removed
    EXECUTE FUNCTION restart_reports();
CREATE TRIGGER truncated AFTER TRUNCATE ON report_rows EXECUTE FUNCTION restart_reports();
CREATE TRIGGER moved BEFORE UPDATE ON report_checkpoints
    FOR EACH ROW EXECUTE FUNCTION restart_reports();
