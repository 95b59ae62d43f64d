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
