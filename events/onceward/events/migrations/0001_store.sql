-- Ids and names compare bytewise, whatever the database's locale.

CREATE TABLE installation (
    id text NOT NULL,
    wrapped_key bytea NOT NULL,
    only_row boolean PRIMARY KEY DEFAULT true CHECK (only_row)
);

---- Who may write

CREATE TABLE workspaces (
    id int GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    name text COLLATE "C" NOT NULL UNIQUE,
    plan text NOT NULL,
    region text NOT NULL DEFAULT 'US',
    limits jsonb NOT NULL DEFAULT '{}',
    disabled text[] NOT NULL DEFAULT '{}',
    suspended boolean NOT NULL DEFAULT false
);

CREATE TABLE tokens (
    id text COLLATE "C" PRIMARY KEY,
    workspace int NOT NULL REFERENCES workspaces,
    digest bytea NOT NULL UNIQUE,
    name text NOT NULL,
    scopes text[] NOT NULL,
    needs_approval boolean NOT NULL,
    expires_at timestamptz,
    revoked_at timestamptz,
    -- Rises with any change to what the token may do, so an ingress can tell that its copy is stale.
    revision int NOT NULL DEFAULT 1
);
CREATE INDEX ON tokens (workspace);

---- The log

-- Whoever locks this row is the workspace's only writer.
CREATE TABLE heads (
    workspace int PRIMARY KEY REFERENCES workspaces,
    position bigint NOT NULL DEFAULT 0,
    hash bytea NOT NULL DEFAULT decode(repeat('0', 64), 'hex'),
    time timestamptz NOT NULL DEFAULT clock_timestamp(),
    -- False while the projections trail the log.
    projected boolean NOT NULL DEFAULT true
) WITH (fillfactor = 20);

-- Payloads are text, since jsonb would rewrite the bytes that were hashed.
CREATE TABLE entries (
    position bigint NOT NULL,
    time timestamptz NOT NULL,
    expires timestamptz,
    workspace int NOT NULL,
    row int NOT NULL,
    version smallint NOT NULL,
    type text COLLATE "C" NOT NULL,
    record_id text COLLATE "C" NOT NULL,
    request_id text COLLATE "C" NOT NULL,
    token text COLLATE "C" NOT NULL,
    operation text COLLATE "C" NOT NULL,
    job text COLLATE "C" NOT NULL,
    approval text COLLATE "C" NOT NULL,
    keys bytea NOT NULL,
    hash bytea NOT NULL,
    data text NOT NULL,
    personal text NOT NULL,
    note text NOT NULL,
    salt bytea NOT NULL,
    erased_digest bytea NOT NULL,
    PRIMARY KEY (workspace, position)
);
CREATE INDEX entries_of_record ON entries (workspace, record_id, position);
CREATE INDEX entries_of_request ON entries (workspace, request_id);

-- An entry as a writer sends it, with times and digests as the text that was hashed.
CREATE TYPE new_entry AS (
    workspace int, position bigint, time text, type text, version smallint, hash text,
    record_id text, request_id text, token text, operation text, job text, row int, approval text,
    keys text, expires text, data text, personal text, note text, salt text, erased_digest text
);

CREATE FUNCTION allow_only_erasure() RETURNS trigger LANGUAGE plpgsql AS $$
BEGIN
    IF TG_OP = 'UPDATE' AND OLD.erased_digest = '' THEN
        OLD.personal := '';
        OLD.note := '';
        OLD.salt := '';
        OLD.erased_digest := NEW.erased_digest;
        IF NEW IS NOT DISTINCT FROM OLD AND length(NEW.erased_digest) = 32 THEN
            RETURN NEW;
        END IF;
    END IF;
    RAISE EXCEPTION 'the log is append-only' USING ERRCODE = 'insufficient_privilege';
END $$;
CREATE TRIGGER only_erasure BEFORE UPDATE ON entries
    FOR EACH ROW EXECUTE FUNCTION allow_only_erasure();
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON entries
    EXECUTE FUNCTION allow_only_erasure();

---- Projections that commit with the log

CREATE TABLE states (
    workspace int NOT NULL,
    kind text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    state text NOT NULL,
    PRIMARY KEY (workspace, kind, id)
);

CREATE TABLE unique_values (
    workspace int NOT NULL,
    digest bytea NOT NULL,
    kind text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    PRIMARY KEY (workspace, digest)
);

-- Unique values that a removed or an erased record held.
CREATE TABLE former_values (
    workspace int NOT NULL,
    digest bytea NOT NULL,
    kind text COLLATE "C" NOT NULL,
    id text COLLATE "C" NOT NULL,
    erased boolean NOT NULL,
    PRIMARY KEY (workspace, digest, id)
);

CREATE TABLE receipts (
    expires timestamptz,  -- NULL for a permanent key
    workspace int NOT NULL,
    key bytea NOT NULL,
    sealed bytea NOT NULL,  -- empty once erased
    PRIMARY KEY (workspace, key)
);
ALTER TABLE receipts ALTER sealed SET STORAGE EXTERNAL;
CREATE INDEX receipts_by_expiry ON receipts (expires) WHERE expires IS NOT NULL;

-- A missing receipt must never let a write run twice. So when anyone but Onceward removes rows
-- from a projection, the workspaces concerned take no writes until they are rebuilt.
CREATE FUNCTION mark_unprojected() RETURNS trigger LANGUAGE plpgsql AS $$
DECLARE
    concerned int[];
BEGIN
    IF current_setting('onceward.projecting', true) = 'on' THEN
        RETURN NULL;
    ELSIF TG_OP = 'DELETE' THEN
        concerned := ARRAY(SELECT DISTINCT workspace FROM removed);
    ELSE
        concerned := ARRAY(SELECT workspace FROM heads);
    END IF;
    UPDATE heads SET projected = false WHERE workspace = ANY (concerned);
    UPDATE tokens SET revision = revision + 1 WHERE workspace = ANY (concerned);
    RETURN NULL;
END $$;

DO $$
DECLARE
    projection text;
BEGIN
    FOREACH projection IN ARRAY '{states, unique_values, former_values, receipts}'::text[] LOOP
        EXECUTE format(
            'CREATE TRIGGER deleted AFTER DELETE ON %1$I REFERENCING OLD TABLE AS removed
                 EXECUTE FUNCTION mark_unprojected();
             CREATE TRIGGER truncated AFTER TRUNCATE ON %1$I EXECUTE FUNCTION mark_unprojected()',
            projection);
    END LOOP;
END $$;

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

---- Jobs

CREATE TABLE jobs (
    workspace int NOT NULL,
    id text COLLATE "C" NOT NULL,
    operation text NOT NULL,
    scope text NOT NULL,
    read_scope text NOT NULL,
    options text NOT NULL,
    schedule text NOT NULL,
    dry_run boolean NOT NULL,
    created_by text NOT NULL,
    token text NOT NULL,
    created_at timestamptz NOT NULL,
    -- The next turn; or, until the file has been read, the end of the reader's lease.
    due timestamptz NOT NULL,
    served_at timestamptz NOT NULL,
    upload text NOT NULL,
    undoes text NOT NULL,
    undone_by text NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    ended_at timestamptz,
    total int,  -- NULL until the file has been read
    applied int NOT NULL,
    duplicate int NOT NULL,
    failed int NOT NULL,
    created int NOT NULL,
    failures text NOT NULL,
    report text NOT NULL,
    pace text NOT NULL,
    waits_for text NOT NULL,
    rows_per_second float8 NOT NULL,
    revision int NOT NULL,
    reader text NOT NULL,
    crashes int NOT NULL,
    -- Its rows are of no more use, and are being deleted.
    littered boolean NOT NULL,
    PRIMARY KEY (workspace, id)
) WITH (fillfactor = 50);
CREATE INDEX jobs_unfinished ON jobs (workspace) WHERE ended_at IS NULL;
CREATE INDEX jobs_littered ON jobs (workspace) WHERE littered;

-- Some hundreds of rows, or the outcomes of one turn. `first` counts a job's rows from 0.
-- `marks` are short hashes of whom they mention, so that erasure need not unpack them all.
CREATE TABLE job_rows (
    workspace int NOT NULL,
    first int NOT NULL,
    job text COLLATE "C" NOT NULL,
    marks bytea NOT NULL,
    packed bytea NOT NULL,
    PRIMARY KEY (workspace, job, first)
);
ALTER TABLE job_rows ALTER marks SET STORAGE EXTERNAL, ALTER packed SET STORAGE EXTERNAL;
CREATE TABLE job_outcomes (LIKE job_rows INCLUDING ALL);

-- A file between its first byte and the end of its reading. It has its request's id.
CREATE TABLE uploads (
    workspace int NOT NULL,
    id text COLLATE "C" NOT NULL,
    token text NOT NULL,
    held boolean NOT NULL,  -- it waits for an approval
    sha256 text NOT NULL DEFAULT '',
    bytes bigint NOT NULL DEFAULT 0,
    expires timestamptz,  -- NULL while a job has it
    PRIMARY KEY (workspace, id)
);

CREATE TABLE upload_parts (
    workspace int NOT NULL,
    upload text COLLATE "C" NOT NULL,
    start bigint NOT NULL,
    sealed bytea NOT NULL,
    PRIMARY KEY (workspace, upload, start),
    FOREIGN KEY (workspace, upload) REFERENCES uploads
);
ALTER TABLE upload_parts ALTER sealed SET STORAGE EXTERNAL;

-- A person who was erased while an upload was unread. It goes when that upload does.
CREATE TABLE upload_erasures (
    workspace int NOT NULL,
    upload text COLLATE "C" NOT NULL,
    sealed bytea NOT NULL,
    FOREIGN KEY (workspace, upload) REFERENCES uploads ON DELETE CASCADE
);
CREATE INDEX ON upload_erasures (workspace, upload);

---- Traces

-- A request id begins with its time, so the primary key also serves retention.
CREATE TABLE traces (
    workspace int NOT NULL,  -- 0 where the token was not good
    duration_ms real NOT NULL,
    admit_ms real NOT NULL,
    queue_ms real NOT NULL,
    write_ms real NOT NULL,
    status smallint NOT NULL,
    request_id text COLLATE "C" PRIMARY KEY,
    token text COLLATE "C" NOT NULL,
    operation text NOT NULL,
    code text NOT NULL,
    replay_of text NOT NULL
);

CREATE TABLE activity (
    minute timestamptz NOT NULL,
    requests bigint NOT NULL,
    workspace int NOT NULL,
    sort text NOT NULL,
    PRIMARY KEY (workspace, minute, sort)
);

---- Scheduled tasks

CREATE TABLE tasks (
    name text PRIMARY KEY,
    runner text NOT NULL,
    held_until timestamptz NOT NULL,
    last_run_at timestamptz,
    rows bigint,
    failed boolean NOT NULL DEFAULT false
);

---- What may be lost in a crash

-- One attempt at one write. A worker runs no command without taking its live ticket.
CREATE UNLOGGED TABLE tickets (
    deadline timestamptz NOT NULL,
    workspace int NOT NULL,
    key bytea NOT NULL,
    fingerprint bytea NOT NULL,
    request_id text COLLATE "C" NOT NULL
) WITH (autovacuum_vacuum_cost_delay = 0, vacuum_truncate = false);
-- Not unique: an insert would then wait for the worker that is deleting the key's last ticket.
CREATE INDEX ON tickets (workspace, key);

CREATE UNLOGGED TABLE seats (
    seat int PRIMARY KEY,
    holder text NOT NULL,
    held_until timestamptz NOT NULL
);

-- A sliding minute. Hits within one second share a bucket, which leaves the window a minute after
-- its last hit. `ends` holds those times and `totals` the running count; the first has left already.
CREATE UNLOGGED TABLE windows (
    id text COLLATE "C" PRIMARY KEY,
    ends float8[] NOT NULL,
    totals bigint[] NOT NULL
) WITH (fillfactor = 25);

CREATE FUNCTION window_used(w windows, at float8) RETURNS bigint LANGUAGE sql IMMUTABLE
RETURN coalesce(w.totals[cardinality(w.totals)] - w.totals[width_bucket(at - 60, w.ends)], 0);

-- Whole seconds until the window has more room than now, and at least room for one.
CREATE FUNCTION window_reset(w windows, at float8, size bigint) RETURNS int LANGUAGE sql IMMUTABLE
RETURN least(60, ceil(60 - at + w.ends[1 + greatest(
    width_bucket(at - 60, w.ends),
    width_bucket(w.totals[cardinality(w.totals)] - size, w.totals))]));

-- The caller holds a lock that covers these windows.
CREATE FUNCTION count_hits(ids text[], hits bigint[]) RETURNS void LANGUAGE plpgsql AS $$
DECLARE
    at float8 := date_part('epoch', clock_timestamp());
BEGIN
    INSERT INTO windows AS w
    SELECT id, ARRAY[0, at], ARRAY[0, n] FROM unnest(ids, hits) AS h(id, n) WHERE n > 0
    ON CONFLICT (id) DO UPDATE SET (ends, totals) = (
        SELECT w.ends[first:kept] || greatest(at, w.ends[last]),
               w.totals[first:kept] || w.totals[last] + excluded.totals[2]
        FROM (SELECT width_bucket(at - 60, w.ends), cardinality(w.ends)) AS b(first, last),
        LATERAL (SELECT last - (floor(w.ends[last]) >= floor(at))::int) AS k(kept));
END $$;

-- Grants each group as many of the hits it wants as fit in all of its windows, and counts them.
-- `members` has four places in `ids` for each group, padded with 0. `rooms` is as it was before.
CREATE FUNCTION take_hits(
    workspaces int[], ids text[], sizes bigint[], wanted int[], members int[],
    OUT granted int[], OUT rooms bigint[], OUT resets int[]
) LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    at float8;
    hits bigint[] := array_fill(0, ARRAY[cardinality(ids)]);
    own int[];
    n int;
    i int;
BEGIN
    -- The caller sorts the workspaces, so that no two callers deadlock.
    PERFORM pg_advisory_xact_lock(hashtext('onceward.windows'), w) FROM unnest(workspaces) AS w;
    at := date_part('epoch', clock_timestamp());
    SELECT array_agg(greatest(size - window_used(w, at), 0)), array_agg(window_reset(w, at, size))
    INTO rooms, resets
    FROM unnest(ids, sizes) AS asked(id, size)
    LEFT JOIN LATERAL (SELECT w FROM windows w WHERE w.id = asked.id LIMIT 1) AS found ON true;

    granted := wanted;
    FOR g IN 1..cardinality(wanted) LOOP
        own := array_remove(members[4 * g - 3:4 * g], 0);
        n := wanted[g];
        FOREACH i IN ARRAY own LOOP
            n := least(n, rooms[i] - hits[i]);
        END LOOP;
        FOREACH i IN ARRAY own LOOP
            hits[i] := hits[i] + n;
        END LOOP;
        granted[g] := n;
    END LOOP;
    PERFORM count_hits(ids, hits);
END $$;

-- One round trip for all the requests that reached an ingress together. A group is one token's reads
-- or its writes. Each write that passed the ingress's own checks names its group and its rank there.
CREATE FUNCTION admit(
    workspaces int[], ids text[], sizes bigint[], wanted int[], members int[],
    token_ids text[], revisions int[], deadline_seconds float8,
    write_groups int[], ranks int[], write_workspaces int[], write_keys bytea[],
    fingerprints bytea[], request_ids text[],
    OUT current boolean[], OUT granted int[], OUT rooms bigint[], OUT resets int[],
    -- For each write that got no ticket: a receipt, or the fingerprint of the attempt in flight.
    OUT met_ids text[], OUT met_receipts bytea[], OUT met_fingerprints bytea[]
) LANGUAGE plpgsql
SET enable_seqscan = off SET plan_cache_mode = force_generic_plan SET jit = off AS $$
DECLARE
    at timestamptz := clock_timestamp();
BEGIN
    SELECT array_agg(t IS NOT NULL), array_agg(CASE WHEN t THEN n ELSE 0 END) INTO current, wanted
    FROM unnest(token_ids, revisions, wanted) AS g(id, revision, n)
    LEFT JOIN LATERAL (
        SELECT true FROM tokens
        WHERE id = g.id AND revision = g.revision AND (expires_at IS NULL OR expires_at > at) LIMIT 1
    ) AS found(t) ON true;

    -- Its locks also make one ingress at a time the issuer of a workspace's tickets.
    SELECT * INTO granted, rooms, resets FROM take_hits(workspaces, ids, sizes, wanted, members);
    IF cardinality(request_ids) = 0 THEN
        RETURN;
    END IF;

    at := clock_timestamp();
    WITH writes AS MATERIALIZED (
        SELECT w.workspace, w.key, w.fingerprint, w.request_id,
            (SELECT sealed FROM receipts r
             WHERE r.workspace = w.workspace AND r.key = w.key AND coalesce(r.expires > at, true)
            ) AS receipt,
            coalesce(
                (SELECT t.fingerprint FROM tickets t
                 WHERE t.workspace = w.workspace AND t.key = w.key AND t.deadline > at LIMIT 1),
                CASE WHEN row_number() OVER same_key > 1
                    THEN first_value(w.fingerprint) OVER same_key END
            ) AS in_flight
        FROM unnest(write_groups, ranks, write_workspaces, write_keys, fingerprints, request_ids)
            AS w(g, rank, workspace, key, fingerprint, request_id)
        WHERE w.rank <= granted[w.g]
        WINDOW same_key AS (PARTITION BY w.workspace, w.key ROWS UNBOUNDED PRECEDING)
    ), issued AS (
        INSERT INTO tickets
        SELECT at + deadline_seconds * interval '1 second', workspace, key, fingerprint, request_id
        FROM writes WHERE receipt IS NULL AND in_flight IS NULL
    )
    SELECT array_agg(request_id), array_agg(receipt), array_agg(in_flight)
    INTO met_ids, met_receipts, met_fingerprints
    FROM writes WHERE receipt IS NOT NULL OR in_flight IS NOT NULL;
END $$;

---- Statistics

-- These tables grow fast, and no plan rests on their statistics. So ANALYZE reads a small sample,
-- and skips the payloads.
DO $$
DECLARE
    name regclass;
    field text;
BEGIN
    FOR name, field IN
        SELECT attrelid, attname FROM pg_attribute WHERE attnum > 0 AND attrelid = ANY (
            '{entries, states, unique_values, receipts, traces, tickets}'::regclass[])
    LOOP
        EXECUTE format('ALTER TABLE %s ALTER %I SET STATISTICS %s', name, field,
            CASE WHEN field IN ('data', 'personal', 'note', 'state', 'sealed') THEN 0 ELSE 5 END);
    END LOOP;
END $$;
