-- The tables of the FastAPI service and of the tuned one.

CREATE TABLE tokens (
    id integer GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    digest bytea NOT NULL UNIQUE,
    workspace integer NOT NULL
);

CREATE TABLE receipts (
    token integer NOT NULL,
    key text NOT NULL,
    fingerprint bytea NOT NULL,
    status smallint NOT NULL,
    answer text NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now(),
    PRIMARY KEY (token, key)
);

CREATE TABLE leads (
    id uuid PRIMARY KEY,
    workspace integer NOT NULL,
    identity text NOT NULL,
    data jsonb NOT NULL,
    UNIQUE (workspace, identity)
);

CREATE TABLE events (
    position bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    workspace integer NOT NULL,
    lead uuid NOT NULL,
    type text NOT NULL,
    data jsonb NOT NULL,
    created_at timestamptz NOT NULL DEFAULT now()
);
