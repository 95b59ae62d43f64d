SET statement_timeout = 0;
SET lock_timeout = 0;
SET idle_in_transaction_session_timeout = 0;
SET client_encoding = 'UTF8';
SET standard_conforming_strings = on;
SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
SET xmloption = content;
SET client_min_messages = warning;
SET row_security = off;
CREATE TYPE public.new_entry AS (
	workspace integer,
	"position" bigint,
	"time" text,
	type text,
	version smallint,
	hash text,
	record_id text,
	request_id text,
	token text,
	operation text,
	job text,
	"row" integer,
	approval text,
	keys text,
	expires text,
	data text,
	personal text,
	note text,
	salt text,
	erased_digest text
);
CREATE FUNCTION public.admit(workspaces integer[], ids text[], sizes bigint[], wanted integer[], members integer[], token_ids text[], revisions integer[], deadline_seconds double precision, write_groups integer[], ranks integer[], write_workspaces integer[], write_keys bytea[], fingerprints bytea[], request_ids text[], OUT current boolean[], OUT granted integer[], OUT rooms bigint[], OUT resets integer[], OUT met_ids text[], OUT met_receipts bytea[], OUT met_fingerprints bytea[]) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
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
CREATE FUNCTION public.allow_only_erasure() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.count_hits(ids text[], hits bigint[]) RETURNS void
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.mark_unprojected() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.restart_reports() RETURNS trigger
    LANGUAGE plpgsql
    AS $$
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
CREATE FUNCTION public.take_hits(workspaces integer[], ids text[], sizes bigint[], wanted integer[], members integer[], OUT granted integer[], OUT rooms bigint[], OUT resets integer[]) RETURNS record
    LANGUAGE plpgsql
    SET enable_seqscan TO 'off'
    SET plan_cache_mode TO 'force_generic_plan'
    SET jit TO 'off'
    AS $$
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
SET default_tablespace = '';
SET default_table_access_method = heap;
CREATE UNLOGGED TABLE public.windows (
    id text NOT NULL COLLATE pg_catalog."C",
    ends double precision[] NOT NULL,
    totals bigint[] NOT NULL
)
WITH (fillfactor='25');
CREATE FUNCTION public.window_reset(w public.windows, at double precision, size bigint) RETURNS integer
    LANGUAGE sql IMMUTABLE
    RETURN LEAST((60)::double precision, ceil((((60)::double precision - at) + (w).ends[(1 + GREATEST(width_bucket((at - (60)::double precision), (w).ends), width_bucket(((w).totals[cardinality((w).totals)] - size), (w).totals)))])));
CREATE FUNCTION public.window_used(w public.windows, at double precision) RETURNS bigint
    LANGUAGE sql IMMUTABLE
    RETURN COALESCE(((w).totals[cardinality((w).totals)] - (w).totals[width_bucket((at - (60)::double precision), (w).ends)]), (0)::bigint);
CREATE TABLE public.activity (
    minute timestamp with time zone NOT NULL,
    requests bigint NOT NULL,
    workspace integer NOT NULL,
    sort text NOT NULL
);
CREATE TABLE public.entries (
    "position" bigint NOT NULL,
    "time" timestamp with time zone NOT NULL,
    expires timestamp with time zone,
    workspace integer NOT NULL,
    "row" integer NOT NULL,
    version smallint NOT NULL,
    type text NOT NULL COLLATE pg_catalog."C",
    record_id text NOT NULL COLLATE pg_catalog."C",
    request_id text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL COLLATE pg_catalog."C",
    job text NOT NULL COLLATE pg_catalog."C",
    approval text NOT NULL COLLATE pg_catalog."C",
    keys bytea NOT NULL,
    hash bytea NOT NULL,
    data text NOT NULL,
    personal text NOT NULL,
    note text NOT NULL,
    salt bytea NOT NULL,
    erased_digest bytea NOT NULL
);
CREATE TABLE public.former_values (
    workspace integer NOT NULL,
    digest bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    erased boolean NOT NULL
);
CREATE TABLE public.heads (
    workspace integer NOT NULL,
    "position" bigint DEFAULT 0 NOT NULL,
    hash bytea DEFAULT decode(repeat('0'::text, 64), 'hex'::text) NOT NULL,
    "time" timestamp with time zone DEFAULT clock_timestamp() NOT NULL,
    projected boolean DEFAULT true NOT NULL
)
WITH (fillfactor='20');
CREATE TABLE public.installation (
    id text NOT NULL,
    wrapped_key bytea NOT NULL,
    only_row boolean DEFAULT true NOT NULL,
    CONSTRAINT installation_only_row_check CHECK (only_row)
);
CREATE TABLE public.job_outcomes (
    workspace integer NOT NULL,
    first integer NOT NULL,
    job text NOT NULL COLLATE pg_catalog."C",
    marks bytea NOT NULL,
    packed bytea NOT NULL
);
ALTER TABLE ONLY public.job_outcomes ALTER COLUMN marks SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.job_outcomes ALTER COLUMN packed SET STORAGE EXTERNAL;
CREATE TABLE public.job_rows (
    workspace integer NOT NULL,
    first integer NOT NULL,
    job text NOT NULL COLLATE pg_catalog."C",
    marks bytea NOT NULL,
    packed bytea NOT NULL
);
ALTER TABLE ONLY public.job_rows ALTER COLUMN marks SET STORAGE EXTERNAL;
ALTER TABLE ONLY public.job_rows ALTER COLUMN packed SET STORAGE EXTERNAL;
CREATE TABLE public.jobs (
    workspace integer NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    scope text NOT NULL,
    read_scope text NOT NULL,
    options text NOT NULL,
    schedule text NOT NULL,
    dry_run boolean NOT NULL,
    created_by text NOT NULL,
    token text NOT NULL,
    created_at timestamp with time zone NOT NULL,
    due timestamp with time zone NOT NULL,
    served_at timestamp with time zone NOT NULL,
    upload text NOT NULL,
    undoes text NOT NULL,
    undone_by text NOT NULL,
    state text NOT NULL,
    reason text NOT NULL,
    ended_at timestamp with time zone,
    total integer,
    applied integer NOT NULL,
    duplicate integer NOT NULL,
    failed integer NOT NULL,
    created integer NOT NULL,
    failures text NOT NULL,
    report text NOT NULL,
    pace text NOT NULL,
    waits_for text NOT NULL,
    rows_per_second double precision NOT NULL,
    revision integer NOT NULL,
    reader text NOT NULL,
    crashes integer NOT NULL,
    littered boolean NOT NULL
)
WITH (fillfactor='50');
CREATE TABLE public.migrations (
    version integer NOT NULL,
    applied_at timestamp with time zone DEFAULT now() NOT NULL
);
CREATE TABLE public.receipts (
    expires timestamp with time zone,
    workspace integer NOT NULL,
    key bytea NOT NULL,
    sealed bytea NOT NULL
);
ALTER TABLE ONLY public.receipts ALTER COLUMN sealed SET STORAGE EXTERNAL;
CREATE TABLE public.report_checkpoints (
    "position" bigint NOT NULL,
    workspace integer NOT NULL,
    report text NOT NULL COLLATE pg_catalog."C"
)
WITH (fillfactor='50');
CREATE TABLE public.report_rows (
    workspace integer NOT NULL,
    report text NOT NULL COLLATE pg_catalog."C",
    day text NOT NULL COLLATE pg_catalog."C",
    grouped text NOT NULL COLLATE pg_catalog."C",
    state text
);
CREATE UNLOGGED TABLE public.seats (
    seat integer NOT NULL,
    holder text NOT NULL,
    held_until timestamp with time zone NOT NULL
);
CREATE TABLE public.states (
    workspace integer NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C",
    state text NOT NULL
);
CREATE TABLE public.tasks (
    name text NOT NULL,
    runner text NOT NULL,
    held_until timestamp with time zone NOT NULL,
    last_run_at timestamp with time zone,
    rows bigint,
    failed boolean DEFAULT false NOT NULL
);
CREATE UNLOGGED TABLE public.tickets (
    deadline timestamp with time zone NOT NULL,
    workspace integer NOT NULL,
    key bytea NOT NULL,
    fingerprint bytea NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C"
)
WITH (autovacuum_vacuum_cost_delay='0', vacuum_truncate='false');
CREATE TABLE public.tokens (
    id text NOT NULL COLLATE pg_catalog."C",
    workspace integer NOT NULL,
    digest bytea NOT NULL,
    name text NOT NULL,
    scopes text[] NOT NULL,
    needs_approval boolean NOT NULL,
    expires_at timestamp with time zone,
    revoked_at timestamp with time zone,
    revision integer DEFAULT 1 NOT NULL
);
CREATE TABLE public.traces (
    workspace integer NOT NULL,
    duration_ms real NOT NULL,
    admit_ms real NOT NULL,
    queue_ms real NOT NULL,
    write_ms real NOT NULL,
    status smallint NOT NULL,
    request_id text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL COLLATE pg_catalog."C",
    operation text NOT NULL,
    code text NOT NULL,
    replay_of text NOT NULL
);
CREATE TABLE public.unique_values (
    workspace integer NOT NULL,
    digest bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
CREATE TABLE public.upload_erasures (
    workspace integer NOT NULL,
    upload text NOT NULL COLLATE pg_catalog."C",
    sealed bytea NOT NULL
);
CREATE TABLE public.upload_parts (
    workspace integer NOT NULL,
    upload text NOT NULL COLLATE pg_catalog."C",
    start bigint NOT NULL,
    sealed bytea NOT NULL
);
ALTER TABLE ONLY public.upload_parts ALTER COLUMN sealed SET STORAGE EXTERNAL;
CREATE TABLE public.uploads (
    workspace integer NOT NULL,
    id text NOT NULL COLLATE pg_catalog."C",
    token text NOT NULL,
    held boolean NOT NULL,
    sha256 text DEFAULT ''::text NOT NULL,
    bytes bigint DEFAULT 0 NOT NULL,
    expires timestamp with time zone
);
CREATE TABLE public.workspaces (
    id integer NOT NULL,
    name text NOT NULL COLLATE pg_catalog."C",
    plan text NOT NULL,
    region text DEFAULT 'US'::text NOT NULL,
    limits jsonb DEFAULT '{}'::jsonb NOT NULL,
    disabled text[] DEFAULT '{}'::text[] NOT NULL,
    suspended boolean DEFAULT false NOT NULL
);
ALTER TABLE public.workspaces ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME public.workspaces_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
INSERT INTO public.entries VALUES (1, '2027-01-04 14:41:53.555379+00', NULL, 1, 0, 1, 'workspace.set', '', '', '', 'create_workspace', '', '', '\x', '\xc5fbe0b18c5cc3b09881eec6485e2f52f976105356edf468e77953408803c643', '{"plan":"bulk","region":"US","limits":{},"disabled":[],"suspended":false}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (2, '2027-01-04 14:41:53.562692+00', NULL, 1, 0, 1, 'token.created', '1a2e1264d995dcbb18a9a0e29ea', '', '', 'create_token', '', '', '\x', '\xb050bcf8ba6c590097cd9411eb0ce668b5c8a0dec94f0c23b754161648a26484', '{"name":"crm","scopes":["approvals:decide","audit:read","customers:read","customers:write","data:erase","events:read","leads:read","leads:write","passes:read","passes:write","purchases:read","purchases:write","system:operate"],"needsApproval":false,"expiresAt":null}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (3, '2027-01-04 14:41:53.598882+00', NULL, 1, 0, 1, 'token.created', '1a2e1264dbd25df2b74948c8193', '', '', 'create_token', '', '', '\x', '\xda1e820a0903250dda2be4ad3ca62b1341495073259fcac4620eccd993bb4ff8', '{"name":"1a2e1264dbd25df2b74948c8193","scopes":["audit:read","customers:read","customers:write","data:erase","events:read","leads:read","leads:write","passes:read","passes:write","purchases:read","purchases:write","system:operate"],"needsApproval":true,"expiresAt":null}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (4, '2027-01-04 14:41:53.642496+00', '2126-12-11 14:41:53.642496+00', 1, 0, 1, 'lead.created', '1a2e1264df24b86370c98b3f759', '1a2e1264dc55a228a3e244c79f5', '1a2e1264d995dcbb18a9a0e29ea', 'create_lead', '', '', '\x28e82b624ebe5a2e253196e56f64e6f9', '\x17423447cd803a4bbdbc5cbe57c923c1b5c4895b4bbd7a39dadf61b4ece00b58', '', '{"firstName":null,"lastName":null,"email":"ada@example.com","phone":"+14065550100","address":null,"servicesRequested":[],"customFields":{}}', '{"fingerprints":["0a376d500e7326fc77931333e5762717"]}', '\x3e029436a4374131187f5b513d7439ed', '\x');
INSERT INTO public.entries VALUES (5, '2027-01-04 14:41:53.671266+00', '2126-12-11 14:41:53.671266+00', 1, 0, 1, 'request.refused', '1a2e1264df24b86370c98b3f759', '1a2e1264e036163514bce76980c', '1a2e1264d995dcbb18a9a0e29ea', 'create_lead', '', '', '\x6cbf1061c8e8ecc0f0095c62f4c540c3', '\xb1d147d1e3babf5698565df9a6f4af20d71897a060cb76d0656fd5dede3130f5', '{"code":"already_exists"}', '', '{"fingerprints":["d6514e57438484f2c112b20c6df577d1"],"status":409,"answer":"{\"code\":\"already_exists\",\"message\":\"This email belongs to the lead 1a2e1264df24b86370c98b3f759.\",\"strategy\":\"no_retry\",\"details\":{\"id\":\"1a2e1264df24b86370c98b3f759\",\"kind\":\"lead\"}}"}', '\x8872032d5e6d33fc5c1f699eebcd2dc0', '\x');
INSERT INTO public.entries VALUES (6, '2027-01-04 14:41:53.6891+00', '2126-12-11 14:41:53.6891+00', 1, 0, 1, 'lead.updated', '1a2e1264df24b86370c98b3f759', '1a2e1264e133a44bbbc3c532af4', '1a2e1264d995dcbb18a9a0e29ea', 'update_lead', '', '', '\xa953edfb7d07bd788f755bc416d0183e', '\x795df7ed690430965d970a2f9810a1995827e548cd6673160ac6b8d3a2981421', '', '{"firstName":null,"lastName":null,"email":"ada@example.com","phone":"+14065550100","address":null,"servicesRequested":[],"customFields":{"note":"café"}}', '{"fingerprints":["3bc6047c3c3a2bf3a524240f4baa988d"]}', '\x5353f153042773000bec6b69d75b19aa', '\x');
INSERT INTO public.entries VALUES (7, '2027-01-04 14:41:53.701007+00', '2126-12-11 14:41:53.701007+00', 1, 0, 1, 'approval.requested', '1a2e1264e266a2e5551d8b94bd7', '1a2e1264e215e04d70f063f9199', '1a2e1264dbd25df2b74948c8193', 'delete_lead', '', '', '\x5a5e541365c0edde8482db46adaff10f', '\x40ad8850d0c3794f1a2c2557967894b3f1180bc62eacf9147abf8a0e7e8a66a1', '{"operation":"delete_lead","subjectId":"1a2e1264df24b86370c98b3f759","summary":"Delete lead 1a2e1264df24b86370c98b3f759","url":"http://127.0.0.1:29067/console#/approvals/1a2e1264e266a2e5551d8b94bd7","requestedBy":"1a2e1264dbd25df2b74948c8193","requestedByName":"1a2e1264dbd25df2b74948c8193","expiresAt":"2126-12-11T14:41:53.701007Z"}', '{"prepared":{"command":"{}","versions":null,"fingerprint":"9555ab221af098a26899488b4d896bb1","permanentKeys":[]},"sameness":"1a2e1264dbd25df2b74948c8193/9555ab221af098a26899488b4d896bb15a5e541365c0edde8482db46adaff10f"}', '{"fingerprints":["9555ab221af098a26899488b4d896bb1"],"status":202,"answer":"{\"approval\":{\"id\":\"1a2e1264e266a2e5551d8b94bd7\",\"state\":\"pending\",\"url\":\"http://127.0.0.1:29067/console#/approvals/1a2e1264e266a2e5551d8b94bd7\",\"summary\":\"Delete lead 1a2e1264df24b86370c98b3f759\",\"operation\":\"delete_lead\",\"recordId\":\"1a2e1264df24b86370c98b3f759\",\"arguments\":{},\"requestedBy\":\"1a2e1264dbd25df2b74948c8193\",\"requestedByName\":\"1a2e1264dbd25df2b74948c8193\",\"decidedBy\":null,\"createdAt\":\"2027-01-04T14:41:53.701007Z\",\"expiresAt\":\"2126-12-11T14:41:53.701007Z\"}}"}', '\x2129d9bbd0d032b89636ab5a7106dc6f', '\x');
INSERT INTO public.entries VALUES (8, '2027-01-04 14:41:53.713961+00', '2126-12-11 14:41:53.713961+00', 1, 0, 1, 'lead.created', '1a2e1264e325fd624e4531b505d', '1a2e1264e2f6dfd41586ffc7a3f', '1a2e1264d995dcbb18a9a0e29ea', 'create_lead', '', '', '\xf42d6d0b0960226bf6f095730c1988fb', '\xff5261b590f9b86d83e0aea9d340a75e14c4cd6dd43abfa50b4b4cb899c7c335', '', '{"firstName":null,"lastName":null,"email":"bo@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{}}', '{"fingerprints":["ec6b45e922af550aa4fa11abc545ac72"]}', '\x0444629b19b83e0cb3ac88e58e6f3b28', '\x');
INSERT INTO public.entries VALUES (9, '2027-01-04 14:41:53.723143+00', '2126-12-11 14:41:53.723143+00', 1, 0, 1, 'customer.created', '1a2e1264e3c20494656918c9207', '1a2e1264e3849375f5c392084b4', '1a2e1264d995dcbb18a9a0e29ea', 'convert_lead', '', '', '\xa003c27b1d6d90ad9017eb1939e29646', '\x5b97eed995af8fda4921862efaa2dba97c1cd106f79117629e8a2ce9dc15997e', '', '{"firstName":null,"lastName":null,"email":"bo@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{},"leadId":"1a2e1264e325fd624e4531b505d"}', '{"fingerprints":["f90b661722d35de1eae862affcae29b8"]}', '\xde181d7dcf6a4e5208c6717fc54b206c', '\x');
INSERT INTO public.entries VALUES (10, '2027-01-04 14:41:53.723143+00', NULL, 1, 0, 1, 'lead.converted', '1a2e1264e325fd624e4531b505d', '1a2e1264e3849375f5c392084b4', '1a2e1264d995dcbb18a9a0e29ea', 'convert_lead', '', '', '\x', '\x88283cd0bdbc9bad415d26c1f761a4a8463678fef48b2e5acf9cf0d57122be16', '{"customerId":"1a2e1264e3c20494656918c9207"}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (11, '2027-01-04 14:41:53.741658+00', '2126-12-11 14:41:53.741658+00', 1, 0, 1, 'lead.created', '1a2e1264e4e79e4eceb47b0a4c3', '1a2e1264e475c99d961a872e1e9', '1a2e1264d995dcbb18a9a0e29ea', 'create_lead', '', '', '\x405d444d95b31e591164a1e751cafd49', '\xabe912b70855d7238b9ccdc0a4c5072467b470263a713dc710293ec9c0e8e5b3', '', '', '', '\x', '\x36979fdb45f443a6e649772e8b59e20559cd877837bda3e333375d76a23f29c0');
INSERT INTO public.entries VALUES (12, '2027-01-04 14:41:53.753905+00', '2126-12-11 14:41:53.753905+00', 1, 0, 1, 'record.erased', '1a2e1264e4e79e4eceb47b0a4c3', '1a2e1264e557a33afee2f2ff016', '1a2e1264d995dcbb18a9a0e29ea', 'erase_lead', '', '', '\xe8caa0baf6dc8b92ce636647c107f995', '\xcbddfaacbd0cb68a77f86b16b404f6de71bbd9ad20e8291f4b26bbfe588e3b71', '{"kind":"lead","positions":[11],"identities":["e2df3ac83e55107e244d4e82af13b4f6"]}', '', '{"fingerprints":["3534cacc8d19421e35c294f118a834b5"],"status":200,"answer":"{\"id\":\"1a2e1264e4e79e4eceb47b0a4c3\",\"erased\":true,\"records\":[\"1a2e1264e4e79e4eceb47b0a4c3\"],\"entries\":1}"}', '\x9f1841f03a17c3636a8a4ed50a3ffadc', '\x');
INSERT INTO public.entries VALUES (13, '2027-01-04 14:41:53.777274+00', '2126-12-11 14:41:53.777274+00', 1, 0, 1, 'pass_type.set_up', '1a2e1264e77096cd7949d7be3b2', '1a2e1264e6c370ecd0b6df9b33b', '1a2e1264d995dcbb18a9a0e29ea', 'set_up_pass', '', '', '\x14c454903509d3b15b02a62ad80c6f63', '\xf343d9f2ca5dd8767a64c72fbeabd2bb91efafb6f0283f58fda61d9443ef68c7', '{"name":"Gift","currency":"USD","minAmount":null,"maxAmount":null}', '', '{"fingerprints":["83655b247d6555494cf265d0ddc8bdae"]}', '\x10f4512b0e2665cbd2e52e95443bfed8', '\x');
INSERT INTO public.entries VALUES (14, '2027-01-04 14:41:53.795472+00', NULL, 1, 0, 1, 'pass.sold', '1a2e1264e850028ef2517b5e8ef', '1a2e1264e806331e220fc325b03', '1a2e1264d995dcbb18a9a0e29ea', 'sell_prepaid_pass', '', '', '\x5ab0e05bca330d69577a47f164968345', '\x404243ba75bcd6ec4f8c59ac27fa705c602507ba2ccfb2b311c4bde21b174c0c', '{"passTypeId":"1a2e1264e77096cd7949d7be3b2","customerId":"1a2e1264e3c20494656918c9207","currency":"USD","amount":500}', '', '{"fingerprints":["ccb546a2306481c23ce9d31e69cc8f14"]}', '\x1272fc804a90efa1db8a214e7458d873', '\x');
INSERT INTO public.entries VALUES (15, '2027-01-04 14:41:53.806015+00', NULL, 1, 0, 1, 'spend.made', '1a2e1264e8f4a481784964d593f', '1a2e1264e8a31d091a9f703bcaa', '1a2e1264d995dcbb18a9a0e29ea', 'spend_pass_money', '', '', '\xe43ef2046f244a1715bde8d53de27677', '\x8c29be44a1b294ac0b6af743542181c2edc367a17e1509d1e115749292c211e8', '{"passId":"1a2e1264e850028ef2517b5e8ef","currency":"USD","amount":120,"balance":380}', '', '{"fingerprints":["fd481d6546f65265bd70364dc2cb1a05"]}', '\xd6bb3ee749fe5ce06666cbfe8659cf92', '\x');
INSERT INTO public.entries VALUES (16, '2027-01-04 14:41:53.806015+00', NULL, 1, 0, 1, 'pass.money_spent', '1a2e1264e850028ef2517b5e8ef', '1a2e1264e8a31d091a9f703bcaa', '1a2e1264d995dcbb18a9a0e29ea', 'spend_pass_money', '', '', '\x', '\xf95e3ff1a3c4606d423f8a7e7e361183d41fbaf84750c1d9dc870c14fcde43ca', '{"spendId":"1a2e1264e8f4a481784964d593f","amount":120}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (17, '2027-01-04 14:41:53.816872+00', NULL, 1, 0, 1, 'reversal.made', '1a2e1264e99350699f7591f0adc', '1a2e1264e956e8d2011d90b8ede', '1a2e1264d995dcbb18a9a0e29ea', 'reverse_pass_money_spend', '', '', '\x9f68d6e6c765dac9a01d2b613cff45a8', '\xebf6fc9672e19288cb933d3db8cd73ffae2cb702577d73d4a61ff3644258a3ed', '{"passId":"1a2e1264e850028ef2517b5e8ef","currency":"USD","amount":120,"balance":500,"spendId":"1a2e1264e8f4a481784964d593f"}', '{"reason":"a mistake"}', '{"fingerprints":["6ee3913c97a075ba110f0b955e207187"]}', '\x177d0edb25d61df483c849ade99b4672', '\x');
INSERT INTO public.entries VALUES (18, '2027-01-04 14:41:53.816872+00', NULL, 1, 0, 1, 'spend.reversed', '1a2e1264e8f4a481784964d593f', '1a2e1264e956e8d2011d90b8ede', '1a2e1264d995dcbb18a9a0e29ea', 'reverse_pass_money_spend', '', '', '\x', '\x78d75072827a1053219cb94f4c1972130411535549f6d8810a0b75c9c6c35263', '{"reversalId":"1a2e1264e99350699f7591f0adc"}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (19, '2027-01-04 14:41:53.816872+00', NULL, 1, 0, 1, 'pass.money_returned', '1a2e1264e850028ef2517b5e8ef', '1a2e1264e956e8d2011d90b8ede', '1a2e1264d995dcbb18a9a0e29ea', 'reverse_pass_money_spend', '', '', '\x', '\xb1c26a0c2ad8d5c017b5abec0dc47b40e2464b9ad913c7bffdeb6350757010ff', '{"reversalId":"1a2e1264e99350699f7591f0adc","amount":120}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (20, '2027-01-04 14:41:53.8272+00', '2126-12-11 14:41:53.8272+00', 1, 0, 1, 'purchase.recorded', '1a2e1264ea347b5af9ee3a0ac0d', '1a2e1264e9f25b25ffb1caf97f5', '1a2e1264d995dcbb18a9a0e29ea', 'record_purchase', '', '', '\xd5875a9c25b3492dac2e457c7eecd8b58a5c2256ac0b7903969877e50311f59a', '\x9b5bbf5a8a8e553a368d3cf675c8acd9d1398caa9c5d0ec84f9d60c2ae723ea9', '{"amount":9,"currency":"USD","customerId":null}', '{"sourceReference":"r1"}', '{"fingerprints":["ba085713512979d4ac9b4627d3582fc0","ba085713512979d4ac9b4627d3582fc0"]}', '\x62d092c0ed461470864a7c4a952a5abc', '\x');
INSERT INTO public.entries VALUES (21, '2027-01-04 14:41:53.851701+00', NULL, 1, 0, 1, 'job.created', '1a2e1264ebe4eef89abaa1d36ac', '1a2e1264ea918cfde44d6e7516d', '1a2e1264d995dcbb18a9a0e29ea', 'create_job', '', '', '\x', '\x6668f3abc5aa54092e7cf4b4d746685b4da557f7c3e0ced45e493e4f00b98e7b', '{"operation":"create_lead","schedule":{"timeZone":null,"startAt":null,"finishBy":null,"perMinute":1,"hours":null,"days":null},"onDuplicate":"skip","undoes":null}', '', '{"status":202,"answer":"{\"id\":\"1a2e1264ebe4eef89abaa1d36ac\",\"name\":null,\"reference\":null,\"operation\":\"create_lead\",\"state\":\"reading\",\"reason\":null,\"counts\":{\"total\":0,\"applied\":0,\"duplicate\":0,\"failed\":0,\"pending\":0},\"eta\":null,\"limitedBy\":null,\"failures\":[],\"schedule\":{\"timeZone\":null,\"startAt\":null,\"finishBy\":null,\"perMinute\":1,\"hours\":null,\"days\":null},\"onDuplicate\":\"skip\",\"dryRun\":false,\"undoes\":null,\"undoneBy\":null,\"createdBy\":\"1a2e1264d995dcbb18a9a0e29ea\",\"runsAs\":\"1a2e1264d995dcbb18a9a0e29ea\",\"createdAt\":\"2027-01-04T14:41:53.851701Z\",\"endedAt\":null,\"file\":null,\"sample\":null}"}', '\x20793c6d3e939777fee5d62ca16224a8', '\x');
INSERT INTO public.entries VALUES (22, '2027-01-04 14:41:54.020073+00', NULL, 1, 2, 1, 'lead.created', '1a2e1264f630f0b33da02a49195', '1a2e1264f6628cb0fe589d6625f', '1a2e1264d995dcbb18a9a0e29ea', 'create_lead', '1a2e1264ebe4eef89abaa1d36ac', '', '\x', '\x9c0bb1ea5d73db2dc046481cd36a84fe58f9006580004b513d64c4c7d42226dc', '', '{"firstName":"Cy","lastName":null,"email":"cy@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{}}', '', '\x1c9c6c3fc1096a3dff52d8fd12b230ef', '\x');
INSERT INTO public.entries VALUES (23, '2027-01-04 14:41:54.048563+00', NULL, 1, 0, 1, 'job.paused', '1a2e1264ebe4eef89abaa1d36ac', '1a2e1264f7d44e155e6f7d2d4da', '1a2e1264d995dcbb18a9a0e29ea', 'pause_job', '', '', '\x', '\x7f3b9477861e0d191789b8cbe731c69f584fc484d244ac3e8a3b06f63d723af5', '{"reason":"It was paused on request."}', '', '{"status":200,"answer":"{\"id\":\"1a2e1264ebe4eef89abaa1d36ac\",\"name\":null,\"reference\":null,\"operation\":\"create_lead\",\"state\":\"paused\",\"reason\":\"It was paused on request.\",\"counts\":{\"total\":5,\"applied\":1,\"duplicate\":0,\"failed\":0,\"pending\":4},\"eta\":null,\"limitedBy\":null,\"failures\":[],\"schedule\":{\"timeZone\":null,\"startAt\":null,\"finishBy\":null,\"perMinute\":1,\"hours\":null,\"days\":null},\"onDuplicate\":\"skip\",\"dryRun\":false,\"undoes\":null,\"undoneBy\":null,\"createdBy\":\"1a2e1264d995dcbb18a9a0e29ea\",\"runsAs\":\"1a2e1264d995dcbb18a9a0e29ea\",\"createdAt\":\"2027-01-04T14:41:53.851701Z\",\"endedAt\":null,\"file\":null,\"sample\":null}"}', '\x7d1a9258b2891b7b4697ae4580a3143c', '\x');
INSERT INTO public.former_values VALUES (1, '\x64f1d1a58e4c914553df83f88e2b5cfc', 'lead', '1a2e1264e325fd624e4531b505d', false);
INSERT INTO public.former_values VALUES (1, '\xe2df3ac83e55107e244d4e82af13b4f6', 'lead', '1a2e1264e4e79e4eceb47b0a4c3', true);
INSERT INTO public.heads VALUES (1, 23, '\x7f3b9477861e0d191789b8cbe731c69f584fc484d244ac3e8a3b06f63d723af5', '2027-01-04 14:41:54.048563+00', true);
INSERT INTO public.installation VALUES ('3b241cbc7b87', '\xe5ab89f1e40857a23d88ea0d8b74aae6093f6b16d6b5e27c417417b03995b540d774e0791d86e008cd874d273066fe50648bfbddea669f74f3591884a4', true);
INSERT INTO public.job_outcomes VALUES (1, 0, '1a2e1264ebe4eef89abaa1d36ac', '\x52bf4cab', '\x9197a76170706c696564bb316132653132363466363330663062333364613032613439313935bb316132653132363466363632386362306665353839643636323566c3a0a0a0');
INSERT INTO public.job_rows VALUES (1, 0, '1a2e1264ebe4eef89abaa1d36ac', '\x871cd6a0920bbe6af178edfc87314398', '\x95960292a24379ae6379406578616d706c652e636f6dc42b7b22656d61696c223a226379406578616d706c652e636f6d222c2266697273744e616d65223a224379227da0c0c0960392a3416461af616461406578616d706c652e636f6dc42d7b22656d61696c223a22616461406578616d706c652e636f6d222c2266697273744e616d65223a22416461227da0c0c0960492a4476f6e65b0676f6e65406578616d706c652e636f6dc42f7b22656d61696c223a22676f6e65406578616d706c652e636f6d222c2266697273744e616d65223a22476f6e65227da0c0c0960592a3426164ae6e6f7420616e2061646472657373c42c7b22656d61696c223a226e6f7420616e2061646472657373222c2266697273744e616d65223a22426164227da0c0c0960692a45a6fc3abaf7a6f65406578616d706c652e636f6dc42e7b22656d61696c223a227a6f65406578616d706c652e636f6d222c2266697273744e616d65223a225a6fc3ab227da0c0c0');
INSERT INTO public.jobs VALUES (1, '1a2e1264ebe4eef89abaa1d36ac', 'create_lead', 'leads:write', 'leads:read', '{"map":[],"encoding":null,"separator":null,"sheet":null,"headerRow":null,"decimal":null,"operation":"create_lead","name":null,"reference":null,"onDuplicate":"skip","dryRun":false,"rows":null,"file":"185ac051ee85cf120ce2856f758258d8078f37ee35e109154f902c9b139139d1"}', '{"timeZone":null,"startAt":null,"finishBy":null,"perMinute":1,"hours":null,"days":null}', false, '1a2e1264d995dcbb18a9a0e29ea', '1a2e1264d995dcbb18a9a0e29ea', '2027-01-04 14:41:53.851701+00', '2027-01-04 14:42:54.020073+00', '2027-01-04 14:41:54.020073+00', '1a2e1264ea918cfde44d6e7516d', '', '', 'paused', 'It was paused on request.', NULL, 5, 1, 0, 0, 1, '[]', '{"format":"csv","encoding":"utf-8","separator":",","headerRow":1,"headers":["First Name","Email"],"fields":{"firstName":["First Name"],"email":["Email"]},"constants":{},"leftoverField":"customFields","leftovers":[],"ignored":[],"skipped":[],"skippedCount":0}', '{"due":"2027-01-04T14:42:54.020073Z","planned_per_second":null}', '', 0, 3, '1a2e1264ec53f81d6289b4e854d', 0, false);
INSERT INTO public.migrations VALUES (1, '2027-01-04 14:41:53.086774+00');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.642496+00', 1, '\x28e82b624ebe5a2e253196e56f64e6f9', '\x1b6ba0568f6d38b528a1499c22f6782a99ac7baffa71ffedff40d9c9a3118966bcf157783f1426e842da36a66730bc4981e22614d3f94613ea7d9bad48a201d034501c12440b8fbcd61b286da175d552e322d939c70b31b7aa9c30514819be92196ec9a503946c85e1232713aeca7a1789407eb9cac901cecae191a18cc63604a29bdec541bf077d59cee510c9fdc21a886f1f303f2c925e122f5fb65251c024b6b9284f197098b88ca599c1f26488535db40e5ceb514c8a14be9ed2767ccbbac6a8581caae76d84437b2c9b366076c51609fbec24bed96d06ea4dd2edbd947cb7ff95ffd42166415a8e40d56bdf3fe3b2bc21990dc84b7de00e38508cc39e423254de9587bab016f6b8e0f41110d853c40ff49f0315f3757af4c8a2209d63d7307dd4ca94e8b46e537a9f673bde8f218318db1adfa3231f654e340592af3e8f2a8fe585f6a091296de581f361377c1a29e77ac9b9ae18da5a14211a64df0b371a6e');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.671266+00', 1, '\x6cbf1061c8e8ecc0f0095c62f4c540c3', '\xf9a8523adca54c449615d8d92ac2ad8671e1af9fc97cdd5804a997f98a14e124cf0a09d4e8ae67a8ff0d01ab08ae7677415fb1de649dc35e0d7cd8704c6e67746c2de849e745a29854347acfc02c928e8689cb3348234e81237e381374c4f74194892264ab3ff2fc524a27b268c678af3f7a231420024efdcc388a8cf770866de4ae5a91c2e95e3599b1e5652409ca42655ebddaa359042bf1dfdcdc7b535a86221faa90602c8177d4834c8dbd0e7590916221876868bc74fa7bdfd96c1eebd1fec0d12cc69c70e3b961ab5e0a82455b5ae201a8a7f631ed84b45dc12cc410a05127e44dc83323f3f88411026249a73b564109eae12c56225e5ee6e60e716f7bb9caf3652f8059e2');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.6891+00', 1, '\xa953edfb7d07bd788f755bc416d0183e', '\x57a14f2eba997980565846b8a1ad0b904fd74d39f07e76d0cbf36fa2d860ac975d91bf3de92446bd7e43f6136348a0f0b4ca3dcd38b53981ba16f3205af17bc669edc9288460cab48bd4058bec49e0dacac80fd863ff41c58acc3407e6b4264815c8843ac6764be142402dd8b0c7b7996cd053e46133fa25a2b597fb7a04fc33e32240244d0453b8819469739b95b407edcf7496020be8528d299a8a8ac266afac7104dc63eb10ff67a56d3013bd7f54d2a96f824bfe61db71bcb90a443c1b214d1106f85a61b8c3f599ee331a93c39c6a88d77895d2abce3a46ddf24c4c600efc26ca05142fcd8d84ab6ddbfc92523f0a14b9dddefeb665c84f8b11d1ed9d0e921bbed7cb7cf637c977309d42722fc3a639e8f3fc4c654176bf50fcdc097f98870301c21ed04ffb52454cf5a6ed3acb1001292cf7bce3377c8d5f31c58b76abb6fbeb7cae10f5a208120e744508d893b2e0d587e1de8f23b331838ad5267a8aa3c63f0768d9d2e98ff890a6e07ea46e');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.701007+00', 1, '\x5a5e541365c0edde8482db46adaff10f', '\xc30d482f0e660a388758196e1a29324288497b3abc5de676c98c86cd32ad135db0684a24b733447d38f9f8abc4e8604ee26c6670da79140fe6c5bfc12f3637c780e75a5291ba44f10e0cb20d039cba15ff86075f3cac152769cec501c11046ff06b92c98ee7088187ba163d7f8a96cdf391dd2c40a9ac2e962b085dbee43f790e5067e8336b54cb88fa24d5bd03148b8f019f16deab36aa12ec83c94e3ebe3ec787e01d432a97a617836d806a2eb3826cbcddb75838adc445f1698118cbf01bcee1dcdbfe68d2705df1916fd9a71d8cbf63a26301a95a522e7c63e441b574be39565286b70cfdc3e7a8d42d8f2949333bcd916d82af417270dd8903489aa7556795599e02089f8be9defbe8e8553435058ad37568591d0fc8ddae21d6e463b8fbed86da6415e33d23252ed09345edd487e2018e5581eeac303ea7baaa0a13043c163482e434cd5679e583d3bece9112123fc62b9680b4a779619fd865421ac7b844a311b75293d272430d1ae6b1225f6dc4000fb20843fba60a51206c1bd3b4dee0d69819ab19dc94a8380d4371138b96f018c2ec24a5b0db6b44677e5ac3923dd65b9219f0427e8a66599bf6b8f8ab420fa3eaf7571bc7f8ada07fd188e2d01e70e6d16ee9a873a15b6df5fb7ec3edf9353d90ec4bb77ec83ba4ac6c5c9380738d857c4acd097b44acc034d0117eb76754a04dd5030bbbfb364e90cb8e3f38625916835bd21ae68c09b5ee8c2c717ebc70989e9d8b6a03bde367a3bdbdca225e571d68203574054622d6cc5');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.713961+00', 1, '\xf42d6d0b0960226bf6f095730c1988fb', '\x70254f77157518f0434656cf29fa632a5192ea0269efa6928d4ef6d8f551b233fa912ea108b31b97fa208eaeb8169555a4a4c04e3d7cdefbe52b6943d2055ed8dd51bcd1f9515a22893a192074e8a11f3f4087ad0f4b70d7d6284d5e75a35c81dc25a137e263aa36fdd1393daf291b9541ec89cd27fcb67442fdac9c6dfc2286bbe0743927f8ae332e6dd77da4803ecfa6d464fddaf24a3ed7a879937d132002aaa49beecacc0a9db65cd7c9886b78ccbdb97b808766b833d9354088ccea0ba3a392599f73c8a8af809fd1e3fc8ad4bab6587207f1f00d4a016e18425f1e06c7c2984adfa0425a6573717765e95a51767b8186f7cf1f1d369eef99a30a9c3fa74baffe44e1b9fc744e198bc21aef986abfa1dde3050015287dbcc213415ec71f254777034f87cf7547c81d5c552220155bc88810564f32bff0ab76655d68a8dba8144dc7cd253b09c24e0dda25810d9311ef96450a6f78');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.723143+00', 1, '\xa003c27b1d6d90ad9017eb1939e29646', '\x65263a126c6b3434f40d3343b2814acfaea51edab7ab702b6297246a230d208af90edbf8b3c86632f27ddc393ce0ae4f0a9e43f9cc23d7d96e861c5b91cbccadd89994086c5c8777f579feb30af56ead30852f4f363619e3f001f1bfa8864837d766cc72bc5b54498242dd457b1a33b403a70a5775f9d8216ec353837c43f9b38f681ea9e97ecb8e329ea829045d9e44efbeb9badc1de432960337595fc4907753c9aedafe668e012f0f1d488a8aaa01d052f6542a8ef647e92b533f0a9023257bf7d6d17283aa811ee84b3a9cad9968e0ccd6fb87fa3e106a1b3ae993ef4703d257450f343dc8044df2eb9661cb0cb42ea8b53fe8bd5a8c82cd1e966d3cb328a57f31925e2d314f8c9e03c6c1af4782ed0196552c41ebe72ea110103edf2901ae43cdc022757ce0f79ea7bcd620e1b681100aed7116029c968903f3ee31b2d020138c0a5b7caac351e542b1a015868e6a7567dac0d73b868c034c775cf04c78040924cf5ed4f910c63dade32dd3a033458ac89172469d7d73d60f3aba82');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.741658+00', 1, '\x405d444d95b31e591164a1e751cafd49', '\x');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.753905+00', 1, '\xe8caa0baf6dc8b92ce636647c107f995', '\xe93bb3da02ea1d20dd9c321c1e5081a944dfda66d2bee75924c777e45eced1cfea9effb1c008b1c67d45ca10d269a7f2ec45ed3d6a458b84a7031f422d296358bcf3f7b44a7a440e411bcc10253d8e63d86c59580a6aa0d6b2e2e9570e7298f07902932399f32e76b87d867c75875d6d6af6fac645dd17b76ae519d70f005caff4ccd187baede39fa3fa5e6a02f994250edb9b78d8473c363a801d58564586ae2ea839896c9f72d4fb848eedcb371fda6f50a7c334800c45f63560');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.777274+00', 1, '\x14c454903509d3b15b02a62ad80c6f63', '\xf18d9511df60fde5d9f0cb820d0759d0f9e19f571ed3c1ff0f288d391607caf9b955400ca889a3032b1da0de5c6dd28bab8ed926ff3adc71875a619dce165dce7e07d70908efb365b36eea4284d7e2a23c7a5fe8a9e7c4c40f3aa5a88a9213c71f5bed54cf40ee781d04fa46db578e79fe0032f76013fd1908c5657166344fd62a9a5063863ad0b2a7f0ebf45883169f3e283b9defc72f49b05fe11f27b60760e6e526b3f7dcdd1283911a9d9d251ba3f8df65a559511c76c06bf2bf8dbfeee062fed949e971fe54f49048b4b806043a4a080a19cdaf1befc4049226582bab82d6d0477110503ec532cce4c132cf7e81a176f5379e5e39174426be4b66069eba681491772a73601f62689913847b5b74b0e9d18815996505');
INSERT INTO public.receipts VALUES (NULL, 1, '\x5ab0e05bca330d69577a47f164968345', '\x8e280e635fd7114bf0f3b20d251a101c79fb271b745429f8e7c7c7401a1a0b25b87de16eb946092e4eb10043db93ea5cf0eeb7fd8c0c0ebabaafac823a70d8f5932ce695f13d8fac75dd6ab2f4ce05c0a63c4c33e6631b59ef93e107d4e8ed814f2958e74b94a29c1875cbda5c43960c4e9b0d0321ea3e704b691bb0359bdf0cbb63b9d6f0da8baa005794d78dd3a4cfa4dfed3b3b046574f7fe899014b67b1bd3cec5f312626d5d6702e3fb8178b18d95706311b99cd85baad4ad654876fe1103d62246def74e0b01d41bf3e71600daee19ac67fee2133532c124acb14a54644032ef0e592ff139eb31ff4ecdbcd8e1dcd243d7d3b200de513015084db040ebd7aa5d191bf73f38e1de2882e9f61c9d8c700c0d7c2a01414c6afc25402c83dd000d86dbfbc99f5588989bbcd45fd230a07d1dd8b2ce968a54fe5b2f7fb3ed076dc9083963d93904b197f629bfc6b6bcdaa1830aa44a2213090e5c58f16ce6df88468613b6ab936879');
INSERT INTO public.receipts VALUES (NULL, 1, '\xe43ef2046f244a1715bde8d53de27677', '\x79320f32a0eb0c197dd1fe846af19f470bd9706ad7b347b4a8b3040160d64c3db924b082b51c15f13ff4b86905136fe56ea84d9a7025d4642fa0ba18e8d4bc3811ab2bc37450acf21d9254e054cd0c98338567c9ac1fcc787ac58081a644a51cdc2c5699d678fe115f29681f54384312a7ab109a7e14ef74e74ab5bcd491aa784478a3afff44505c454b1df61d64ac1865e4cc5d17d1d7b0d9d5531dee80d39679102d5871bb92366a7142d3dac32357e01467cd33af0cb8f088e0eecdab1b351c6fc4db96e5035d355dde8ec24c4aeee6a00cc2eda0de42c56929535576d16fa413f5e8a31b38188c79fa39871fe49882a1dd19a7d041b2e50b5ab52ab82228d26cd969761211b9ea8a4e14894e5d660aadbc37315643b0ce3fcf2fadffa94f455f32269056d4d178b4188e4b8df7b60f0c40d856780bb19ea92afd');
INSERT INTO public.receipts VALUES (NULL, 1, '\x9f68d6e6c765dac9a01d2b613cff45a8', '\x107c242dc26b18a93e3e2447ec20a587eee13564a664c7809ba389ce1f72e2da1063a3aaa3980ca24a9bcb86237f7c075b8e3d485726cc9883ab470c6d495bf83367b3ce61368b58b451726494eb380e4f03a4692dab4f40bbd1e462eecfbe6798f3e678e78f9c6e7abce242ef6c60bc6636e83b4b8cead2aa8b09bbb754ac3dffe6e7db17631777788a86cece4af1148d679e763fafe53f949632ec7bbb7c7a59a63f3873f60290c3c6fb71c3fc6b0922c9152f5569f17b45dad69c98b94a59b2a7b57cae2a935cffe6e5fd1abb4eb16e38f68b49b87c9c0a5daaa10c1b346c8e3b93c515e42ff299935577ca69b0a5d742979e2b5587f0423d478a973d66100b4f7a01d20055b50cd6a8e63282a5938f1fa1f28dca4a79b9ea38fd24def975d8ff7283d77efd7af279cc07385c4d2d6f3686e8b240cdb78e2036d68e469baa9c338a503907c9b4dfc29e1a6a316161e396bf768f66f2c18db10f2c829e9e9bf05517eab120c142');
INSERT INTO public.receipts VALUES ('2126-12-11 14:41:53.8272+00', 1, '\xd5875a9c25b3492dac2e457c7eecd8b5', '\x8a078649870f2cf7df3668c33027052e31fe1524f39359e28307fe3f4e93e4017aee31cbeca058bb98c185611955e62244b312084c88560f3b0e910332063c8c25e176609197bf326b70bb579c674ce3ba8babd0524cfc349aa4e7b6a11d2b3f948fd9d4e56b7a1e2a32fbec634c920cf5614538eb72e3800844b5ce6c40dda5211a3a513105f50eb9b5d10108d0163791cc2beaa3bc41e0dc17f07d668a1100b302aca41420069a97df640bdc597a7673774ef1fbdd019744e699f2c6f25ebd43578db1e7c26ec92ef6753ef36e2bd27cb35e3cad0d25f4ee882ecf8c7158398354eee77aebcc97bc099aa9c03fb1346640f36a9b1a1639a8ca4411bcfa8179ca5ed0c458b3e449b6ce9f9b2758433cf9c940fb6e0ff1a51ca26206');
INSERT INTO public.receipts VALUES (NULL, 1, '\x8a5c2256ac0b7903969877e50311f59a', '\x27a65cb278b24189e1c8963497bd33ea7644a303a02347e5ddd8471261456fa1d725c53e9feee4c6cc9744a80c1895823fd67435d686b4604a13b7619a1ee2b23e7415b0734bee6c906ef1d58abb99fa4a060c9dad90c9666c497dcb289a9eca38a5066d293fe0686c6d0706fb01b330189ee88f52fdb663db1176d26cd8636c671ce0437f58ee009b33cbec777836e4088cf46e0fe1dc47ac8150ba31cc01a18633a2b8dab0617aaf633b33e8795723e9e17dd38dcccfd22a6044371aeed42b9f39d128cf7aeb68353513bb9eb2b8bd1fcbb31f4184349c8169ecb2aa3a931f8293a4a8a3aba0a6ccb293640237c59b978cad22f87d97981061d82b776dfa072c8e7e076bf0840373ad5630637913b97620b5f35a1a48c165158c05');
INSERT INTO public.report_checkpoints VALUES (23, 1, 'pass_money_analytics.63a8ee9b');
INSERT INTO public.report_rows VALUES (1, 'pass_money_analytics.63a8ee9b', '2027-01-04', 'USD', '{"day":"2027-01-04","currency":"USD","sold":500,"spent":120,"reversed":120,"outstanding":500}');
INSERT INTO public.states VALUES (1, 'lead', '1a2e1264df24b86370c98b3f759', '{"id":"1a2e1264df24b86370c98b3f759","version":2,"createdAt":"2027-01-04T14:41:53.642496Z","updatedAt":"2027-01-04T14:41:53.689100Z","firstName":null,"lastName":null,"email":"ada@example.com","phone":"+14065550100","address":null,"servicesRequested":[],"customFields":{"note":"café"}}');
INSERT INTO public.states VALUES (1, 'approval', '1a2e1264e266a2e5551d8b94bd7', '{"id":"1a2e1264e266a2e5551d8b94bd7","version":1,"createdAt":"2027-01-04T14:41:53.701007Z","updatedAt":"2027-01-04T14:41:53.701007Z","operation":"delete_lead","subjectId":"1a2e1264df24b86370c98b3f759","summary":"Delete lead 1a2e1264df24b86370c98b3f759","url":"http://127.0.0.1:29067/console#/approvals/1a2e1264e266a2e5551d8b94bd7","requestedBy":"1a2e1264dbd25df2b74948c8193","requestedByName":"1a2e1264dbd25df2b74948c8193","expiresAt":"2126-12-11T14:41:53.701007Z","prepared":{"command":"{}","versions":null,"fingerprint":"9555ab221af098a26899488b4d896bb1","permanentKeys":[]},"sameness":"1a2e1264dbd25df2b74948c8193/9555ab221af098a26899488b4d896bb15a5e541365c0edde8482db46adaff10f","state":"pending","decidedBy":null}');
INSERT INTO public.states VALUES (1, 'customer', '1a2e1264e3c20494656918c9207', '{"id":"1a2e1264e3c20494656918c9207","version":1,"createdAt":"2027-01-04T14:41:53.723143Z","updatedAt":"2027-01-04T14:41:53.723143Z","firstName":null,"lastName":null,"email":"bo@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{},"leadId":"1a2e1264e325fd624e4531b505d"}');
INSERT INTO public.states VALUES (1, 'pass_type', '1a2e1264e77096cd7949d7be3b2', '{"id":"1a2e1264e77096cd7949d7be3b2","version":1,"createdAt":"2027-01-04T14:41:53.777274Z","updatedAt":"2027-01-04T14:41:53.777274Z","name":"Gift","currency":"USD","minAmount":null,"maxAmount":null}');
INSERT INTO public.states VALUES (1, 'spend', '1a2e1264e8f4a481784964d593f', '{"id":"1a2e1264e8f4a481784964d593f","version":2,"createdAt":"2027-01-04T14:41:53.806015Z","updatedAt":"2027-01-04T14:41:53.816872Z","passId":"1a2e1264e850028ef2517b5e8ef","currency":"USD","amount":120,"balance":380,"reversalId":"1a2e1264e99350699f7591f0adc"}');
INSERT INTO public.states VALUES (1, 'pass', '1a2e1264e850028ef2517b5e8ef', '{"id":"1a2e1264e850028ef2517b5e8ef","version":3,"createdAt":"2027-01-04T14:41:53.795472Z","updatedAt":"2027-01-04T14:41:53.816872Z","passTypeId":"1a2e1264e77096cd7949d7be3b2","customerId":"1a2e1264e3c20494656918c9207","currency":"USD","amount":500,"balance":500,"frozen":false}');
INSERT INTO public.states VALUES (1, 'reversal', '1a2e1264e99350699f7591f0adc', '{"id":"1a2e1264e99350699f7591f0adc","version":1,"createdAt":"2027-01-04T14:41:53.816872Z","updatedAt":"2027-01-04T14:41:53.816872Z","passId":"1a2e1264e850028ef2517b5e8ef","currency":"USD","amount":120,"balance":500,"spendId":"1a2e1264e8f4a481784964d593f","reason":"a mistake"}');
INSERT INTO public.states VALUES (1, 'purchase', '1a2e1264ea347b5af9ee3a0ac0d', '{"id":"1a2e1264ea347b5af9ee3a0ac0d","version":1,"createdAt":"2027-01-04T14:41:53.827200Z","updatedAt":"2027-01-04T14:41:53.827200Z","amount":9,"currency":"USD","customerId":null,"sourceReference":"r1"}');
INSERT INTO public.states VALUES (1, 'lead', '1a2e1264f630f0b33da02a49195', '{"id":"1a2e1264f630f0b33da02a49195","version":1,"createdAt":"2027-01-04T14:41:54.020073Z","updatedAt":"2027-01-04T14:41:54.020073Z","firstName":"Cy","lastName":null,"email":"cy@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{}}');
INSERT INTO public.tokens VALUES ('1a2e1264d995dcbb18a9a0e29ea', 1, '\x7edf9bf4991b9436a0848e5d904b9d133a864f54c5f4f12137f3369ad2e58dd0', 'crm', '{approvals:decide,audit:read,customers:read,customers:write,data:erase,events:read,leads:read,leads:write,passes:read,passes:write,purchases:read,purchases:write,system:operate}', false, NULL, NULL, 1);
INSERT INTO public.tokens VALUES ('1a2e1264dbd25df2b74948c8193', 1, '\xd184df6316cf17c9ec56bbbe5753f061f0c1c0999a8c77adeda442e90246b12b', '1a2e1264dbd25df2b74948c8193', '{audit:read,customers:read,customers:write,data:erase,events:read,leads:read,leads:write,passes:read,passes:write,purchases:read,purchases:write,system:operate}', true, NULL, NULL, 1);
INSERT INTO public.unique_values VALUES (1, '\x4c2e44e4cc2a94d3a3455ad867714702', 'lead', '1a2e1264df24b86370c98b3f759');
INSERT INTO public.unique_values VALUES (1, '\x6b3241a5c943a9c16547c3987d9fa4c4', 'approval', '1a2e1264e266a2e5551d8b94bd7');
INSERT INTO public.unique_values VALUES (1, '\x64f1d1a58e4c914553df83f88e2b5cfc', 'customer', '1a2e1264e3c20494656918c9207');
INSERT INTO public.unique_values VALUES (1, '\x5dd317cb3636eb8bcc098202e9b56282', 'lead', '1a2e1264f630f0b33da02a49195');
INSERT INTO public.workspaces OVERRIDING SYSTEM VALUE VALUES (1, 'acme', 'bulk', 'US', '{}', '{}', false);
SELECT pg_catalog.setval('public.workspaces_id_seq', 1, true);
ALTER TABLE ONLY public.activity
    ADD CONSTRAINT activity_pkey PRIMARY KEY (workspace, minute, sort);
ALTER TABLE ONLY public.entries
    ADD CONSTRAINT entries_pkey PRIMARY KEY (workspace, "position");
ALTER TABLE ONLY public.former_values
    ADD CONSTRAINT former_values_pkey PRIMARY KEY (workspace, digest, id);
ALTER TABLE ONLY public.heads
    ADD CONSTRAINT heads_pkey PRIMARY KEY (workspace);
ALTER TABLE ONLY public.installation
    ADD CONSTRAINT installation_pkey PRIMARY KEY (only_row);
ALTER TABLE ONLY public.job_outcomes
    ADD CONSTRAINT job_outcomes_pkey PRIMARY KEY (workspace, job, first);
ALTER TABLE ONLY public.job_rows
    ADD CONSTRAINT job_rows_pkey PRIMARY KEY (workspace, job, first);
ALTER TABLE ONLY public.jobs
    ADD CONSTRAINT jobs_pkey PRIMARY KEY (workspace, id);
ALTER TABLE ONLY public.migrations
    ADD CONSTRAINT migrations_pkey PRIMARY KEY (version);
ALTER TABLE ONLY public.receipts
    ADD CONSTRAINT receipts_pkey PRIMARY KEY (workspace, key);
ALTER TABLE ONLY public.report_checkpoints
    ADD CONSTRAINT report_checkpoints_pkey PRIMARY KEY (workspace, report);
ALTER TABLE ONLY public.report_rows
    ADD CONSTRAINT report_rows_pkey PRIMARY KEY (workspace, report, day, grouped);
ALTER TABLE ONLY public.seats
    ADD CONSTRAINT seats_pkey PRIMARY KEY (seat);
ALTER TABLE ONLY public.states
    ADD CONSTRAINT states_pkey PRIMARY KEY (workspace, kind, id);
ALTER TABLE ONLY public.tasks
    ADD CONSTRAINT tasks_pkey PRIMARY KEY (name);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_digest_key UNIQUE (digest);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.traces
    ADD CONSTRAINT traces_pkey PRIMARY KEY (request_id);
ALTER TABLE ONLY public.unique_values
    ADD CONSTRAINT unique_values_pkey PRIMARY KEY (workspace, digest);
ALTER TABLE ONLY public.upload_parts
    ADD CONSTRAINT upload_parts_pkey PRIMARY KEY (workspace, upload, start);
ALTER TABLE ONLY public.uploads
    ADD CONSTRAINT uploads_pkey PRIMARY KEY (workspace, id);
ALTER TABLE ONLY public.windows
    ADD CONSTRAINT windows_pkey PRIMARY KEY (id);
ALTER TABLE ONLY public.workspaces
    ADD CONSTRAINT workspaces_name_key UNIQUE (name);
ALTER TABLE ONLY public.workspaces
    ADD CONSTRAINT workspaces_pkey PRIMARY KEY (id);
CREATE INDEX entries_of_record ON public.entries USING btree (workspace, record_id, "position");
CREATE INDEX entries_of_request ON public.entries USING btree (workspace, request_id);
CREATE INDEX jobs_littered ON public.jobs USING btree (workspace) WHERE littered;
CREATE INDEX jobs_unfinished ON public.jobs USING btree (workspace) WHERE (ended_at IS NULL);
CREATE INDEX receipts_by_expiry ON public.receipts USING btree (expires) WHERE (expires IS NOT NULL);
CREATE INDEX report_rows_of_group ON public.report_rows USING btree (workspace, report, grouped, day);
CREATE INDEX tickets_workspace_key_idx ON public.tickets USING btree (workspace, key);
CREATE INDEX tokens_workspace_idx ON public.tokens USING btree (workspace);
CREATE INDEX upload_erasures_workspace_upload_idx ON public.upload_erasures USING btree (workspace, upload);
CREATE TRIGGER deleted AFTER DELETE ON public.former_values REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER deleted AFTER DELETE ON public.receipts REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER deleted AFTER DELETE ON public.report_rows REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.restart_reports();
CREATE TRIGGER deleted AFTER DELETE ON public.states REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER deleted AFTER DELETE ON public.unique_values REFERENCING OLD TABLE AS removed FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER moved BEFORE UPDATE ON public.report_checkpoints FOR EACH ROW EXECUTE FUNCTION public.restart_reports();
CREATE TRIGGER no_removal BEFORE DELETE OR TRUNCATE ON public.entries FOR EACH STATEMENT EXECUTE FUNCTION public.allow_only_erasure();
CREATE TRIGGER only_erasure BEFORE UPDATE ON public.entries FOR EACH ROW EXECUTE FUNCTION public.allow_only_erasure();
CREATE TRIGGER truncated AFTER TRUNCATE ON public.former_values FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER truncated AFTER TRUNCATE ON public.receipts FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER truncated AFTER TRUNCATE ON public.report_rows FOR EACH STATEMENT EXECUTE FUNCTION public.restart_reports();
CREATE TRIGGER truncated AFTER TRUNCATE ON public.states FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
CREATE TRIGGER truncated AFTER TRUNCATE ON public.unique_values FOR EACH STATEMENT EXECUTE FUNCTION public.mark_unprojected();
ALTER TABLE ONLY public.heads
    ADD CONSTRAINT heads_workspace_fkey FOREIGN KEY (workspace) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.tokens
    ADD CONSTRAINT tokens_workspace_fkey FOREIGN KEY (workspace) REFERENCES public.workspaces(id);
ALTER TABLE ONLY public.upload_erasures
    ADD CONSTRAINT upload_erasures_workspace_upload_fkey FOREIGN KEY (workspace, upload) REFERENCES public.uploads(workspace, id) ON DELETE CASCADE;
ALTER TABLE ONLY public.upload_parts
    ADD CONSTRAINT upload_parts_workspace_upload_fkey FOREIGN KEY (workspace, upload) REFERENCES public.uploads(workspace, id);
