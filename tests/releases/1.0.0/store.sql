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
ALTER TABLE ONLY public.entries ALTER COLUMN "position" SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN "time" SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN expires SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN workspace SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN "row" SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN version SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN type SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN record_id SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN request_id SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN token SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN operation SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN job SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN approval SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN keys SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN hash SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN data SET STATISTICS 0;
ALTER TABLE ONLY public.entries ALTER COLUMN personal SET STATISTICS 0;
ALTER TABLE ONLY public.entries ALTER COLUMN note SET STATISTICS 0;
ALTER TABLE ONLY public.entries ALTER COLUMN salt SET STATISTICS 5;
ALTER TABLE ONLY public.entries ALTER COLUMN erased_digest SET STATISTICS 5;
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
ALTER TABLE ONLY public.receipts ALTER COLUMN expires SET STATISTICS 5;
ALTER TABLE ONLY public.receipts ALTER COLUMN workspace SET STATISTICS 5;
ALTER TABLE ONLY public.receipts ALTER COLUMN key SET STATISTICS 5;
ALTER TABLE ONLY public.receipts ALTER COLUMN sealed SET STATISTICS 0;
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
ALTER TABLE ONLY public.states ALTER COLUMN workspace SET STATISTICS 5;
ALTER TABLE ONLY public.states ALTER COLUMN kind SET STATISTICS 5;
ALTER TABLE ONLY public.states ALTER COLUMN id SET STATISTICS 5;
ALTER TABLE ONLY public.states ALTER COLUMN state SET STATISTICS 0;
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
ALTER TABLE ONLY public.tickets ALTER COLUMN deadline SET STATISTICS 5;
ALTER TABLE ONLY public.tickets ALTER COLUMN workspace SET STATISTICS 5;
ALTER TABLE ONLY public.tickets ALTER COLUMN key SET STATISTICS 5;
ALTER TABLE ONLY public.tickets ALTER COLUMN fingerprint SET STATISTICS 5;
ALTER TABLE ONLY public.tickets ALTER COLUMN request_id SET STATISTICS 5;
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
ALTER TABLE ONLY public.traces ALTER COLUMN workspace SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN duration_ms SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN admit_ms SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN queue_ms SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN write_ms SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN status SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN request_id SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN token SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN operation SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN code SET STATISTICS 5;
ALTER TABLE ONLY public.traces ALTER COLUMN replay_of SET STATISTICS 5;
CREATE TABLE public.unique_values (
    workspace integer NOT NULL,
    digest bytea NOT NULL,
    kind text NOT NULL COLLATE pg_catalog."C",
    id text NOT NULL COLLATE pg_catalog."C"
);
ALTER TABLE ONLY public.unique_values ALTER COLUMN workspace SET STATISTICS 5;
ALTER TABLE ONLY public.unique_values ALTER COLUMN digest SET STATISTICS 5;
ALTER TABLE ONLY public.unique_values ALTER COLUMN kind SET STATISTICS 5;
ALTER TABLE ONLY public.unique_values ALTER COLUMN id SET STATISTICS 5;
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
INSERT INTO public.entries VALUES (1, '2027-01-04 15:52:55.874938+00', NULL, 1, 0, 1, 'workspace.set', '', '', '', 'create_workspace', '', '', '\x', '\x1d18809b449024d4a8a6983c424db31b3d577051aa1557fe3951c83c8a761d18', '{"plan":"bulk","region":"US","limits":{},"disabled":[],"suspended":false}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (2, '2027-01-04 15:52:55.881451+00', NULL, 1, 0, 1, 'token.created', '1a2e16757487feb531f0808dc2e', '', '', 'create_token', '', '', '\x', '\x23cef5b3e029acfeb6d6652cc1064bc639526633ed88c62ab7bfa5f8de48c31a', '{"name":"crm","scopes":["approvals:decide","audit:read","customers:read","customers:write","data:erase","events:read","leads:read","leads:write","passes:read","passes:write","purchases:read","purchases:write","system:operate"],"needsApproval":false,"expiresAt":null}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (3, '2027-01-04 15:52:55.902322+00', NULL, 1, 0, 1, 'token.created', '1a2e167575d736d15632b8adb11', '', '', 'create_token', '', '', '\x', '\x753fa9c662c5532cbfb78413577cc4fa4170934c8f86eaecd5c207446345a07e', '{"name":"1a2e167575d736d15632b8adb11","scopes":["audit:read","customers:read","customers:write","data:erase","events:read","leads:read","leads:write","passes:read","passes:write","purchases:read","purchases:write","system:operate"],"needsApproval":true,"expiresAt":null}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (4, '2027-01-04 15:52:55.937478+00', '2126-12-11 15:52:55.937478+00', 1, 0, 1, 'lead.created', '1a2e167577f30f05e7f3e0ab528', '1a2e167576152c0bca5e02c3f2e', '1a2e16757487feb531f0808dc2e', 'create_lead', '', '', '\x06dfea644191c139be571fbf7207c996', '\x0c28fdf43a9bf4758152ae95e845681b0e882822223f17e59537ebccafe1571c', '', '{"firstName":null,"lastName":null,"email":"ada@example.com","phone":"+14065550100","address":null,"servicesRequested":[],"customFields":{}}', '{"fingerprints":["20d7679a337e6176d4dd32d169824d79"]}', '\x0740ed3b2b076f952854326b3704ec20', '\x');
INSERT INTO public.entries VALUES (5, '2027-01-04 15:52:55.963289+00', '2126-12-11 15:52:55.963289+00', 1, 0, 1, 'request.refused', '1a2e167577f30f05e7f3e0ab528', '1a2e1675798256206ac11e85f44', '1a2e16757487feb531f0808dc2e', 'create_lead', '', '', '\x7b889916fdf4d9a522d3581ce8fff44b', '\xd4dd312bf9918ed4f029b9c0117591af1029fd701bc26c2096fac34f67c55a32', '{"code":"already_exists"}', '', '{"fingerprints":["68367272c5ed54a30f727d6559385438"],"status":409,"answer":"{\"code\":\"already_exists\",\"message\":\"This email belongs to the lead 1a2e167577f30f05e7f3e0ab528.\",\"strategy\":\"no_retry\",\"details\":{\"id\":\"1a2e167577f30f05e7f3e0ab528\",\"kind\":\"lead\"}}"}', '\x611c4bb615389e29fd67f7dc85b389d1', '\x');
INSERT INTO public.entries VALUES (6, '2027-01-04 15:52:55.972544+00', '2126-12-11 15:52:55.972544+00', 1, 0, 1, 'lead.updated', '1a2e167577f30f05e7f3e0ab528', '1a2e16757a155dad398923eb815', '1a2e16757487feb531f0808dc2e', 'update_lead', '', '', '\x4ebd2fcc7160ddd37337fc4e811f3376', '\xbaecae2bf2013616ce55a4afecfda6e97a46eff66eb925e96b066f38e0778583', '', '{"firstName":null,"lastName":null,"email":"ada@example.com","phone":"+14065550100","address":null,"servicesRequested":[],"customFields":{"note":"café"}}', '{"fingerprints":["08536b175d25464675eb7184dd486336"]}', '\x2cf11d228a571aaca52d18ce62227f31', '\x');
INSERT INTO public.entries VALUES (7, '2027-01-04 15:52:55.98406+00', '2126-12-11 15:52:55.98406+00', 1, 0, 1, 'approval.requested', '1a2e16757b148a1f4146e882f9a', '1a2e16757ab58b344164f769ba5', '1a2e167575d736d15632b8adb11', 'delete_lead', '', '', '\xb0bc1866f17b17420916f98c760e4b8f', '\xae6f5225d7fefd5fe75571fe683ed2135a2e5c2a0c034b232111e82494a019eb', '{"operation":"delete_lead","subjectId":"1a2e167577f30f05e7f3e0ab528","summary":"Delete lead 1a2e167577f30f05e7f3e0ab528","url":"http://127.0.0.1:28527/console#/approvals/1a2e16757b148a1f4146e882f9a","requestedBy":"1a2e167575d736d15632b8adb11","requestedByName":"1a2e167575d736d15632b8adb11","expiresAt":"2126-12-11T15:52:55.984060Z"}', '{"prepared":{"command":"{}","versions":null,"fingerprint":"5c2a346a6678e8cd51c10da49499a33c","permanentKeys":[]},"sameness":"1a2e167575d736d15632b8adb11/5c2a346a6678e8cd51c10da49499a33cb0bc1866f17b17420916f98c760e4b8f"}', '{"fingerprints":["5c2a346a6678e8cd51c10da49499a33c"],"status":202,"answer":"{\"approval\":{\"id\":\"1a2e16757b148a1f4146e882f9a\",\"state\":\"pending\",\"url\":\"http://127.0.0.1:28527/console#/approvals/1a2e16757b148a1f4146e882f9a\",\"summary\":\"Delete lead 1a2e167577f30f05e7f3e0ab528\",\"operation\":\"delete_lead\",\"recordId\":\"1a2e167577f30f05e7f3e0ab528\",\"arguments\":{},\"requestedBy\":\"1a2e167575d736d15632b8adb11\",\"requestedByName\":\"1a2e167575d736d15632b8adb11\",\"decidedBy\":null,\"createdAt\":\"2027-01-04T15:52:55.984060Z\",\"expiresAt\":\"2126-12-11T15:52:55.984060Z\"}}"}', '\x193e3b31b0f01445b20301f52a499eb6', '\x');
INSERT INTO public.entries VALUES (8, '2027-01-04 15:52:55.99405+00', '2126-12-11 15:52:55.99405+00', 1, 0, 1, 'lead.created', '1a2e16757b920da80eb63b47525', '1a2e16757b755d4924b963af2ef', '1a2e16757487feb531f0808dc2e', 'create_lead', '', '', '\x8d5b68722478356a1a7d9d123e394164', '\x311c805000122b861c1ba0b98af6c97f6031e1e36afecfb9525f91290f4e91ae', '', '{"firstName":null,"lastName":null,"email":"bo@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{}}', '{"fingerprints":["bde5dd88b453f0d640800719dc7de8aa"]}', '\xac4d5f9056e7bc687187215102e64745', '\x');
INSERT INTO public.entries VALUES (9, '2027-01-04 15:52:56.000265+00', '2126-12-11 15:52:56.000265+00', 1, 0, 1, 'customer.created', '1a2e16757c1725cdf6450b32c6e', '1a2e16757be63744087711b8c11', '1a2e16757487feb531f0808dc2e', 'convert_lead', '', '', '\xc8c7b9439a4cc81ea801032e349c5467', '\x6952bce734301a0ebce0a4f64f046be762198804220649919736b34ea85abf1d', '', '{"firstName":null,"lastName":null,"email":"bo@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{},"leadId":"1a2e16757b920da80eb63b47525"}', '{"fingerprints":["410c04f1850063c56eaa9a2c03b17b52"]}', '\x9daf7659619a3509b0c606dd2b22326d', '\x');
INSERT INTO public.entries VALUES (10, '2027-01-04 15:52:56.000265+00', NULL, 1, 0, 1, 'lead.converted', '1a2e16757b920da80eb63b47525', '1a2e16757be63744087711b8c11', '1a2e16757487feb531f0808dc2e', 'convert_lead', '', '', '\x', '\x2956285a6483bf4aa57e37c2c45d78386eda60b086d3e3a39326c3f58c32d154', '{"customerId":"1a2e16757c1725cdf6450b32c6e"}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (11, '2027-01-04 15:52:56.010193+00', '2126-12-11 15:52:56.010193+00', 1, 0, 1, 'lead.created', '1a2e16757c9226d42f2ced07f01', '1a2e16757c84512fd9e0b108ca2', '1a2e16757487feb531f0808dc2e', 'create_lead', '', '', '\x3f40eac162bf9a86b3a883010049faa2', '\xb919a9528096a2dde04a0cb893e8f7c9686dc87f4fe19bf1f3dcde16f662d6a1', '', '', '', '\x', '\xf33252b44924a897ef12b7f85ca6e057cf61f76cd07b954a3ac748e1f16d9d3a');
INSERT INTO public.entries VALUES (12, '2027-01-04 15:52:56.017018+00', '2126-12-11 15:52:56.017018+00', 1, 0, 1, 'record.erased', '1a2e16757c9226d42f2ced07f01', '1a2e16757ce4fc85079a71c6da6', '1a2e16757487feb531f0808dc2e', 'erase_lead', '', '', '\x757cc653f94ae53b69cb0d9c09e83bd5', '\x99cde82e1a0cb14455b318a0465c15e1b513201dda3b4766a2d30f1b7b1ad814', '{"kind":"lead","positions":[11],"identities":["ea1a11c431ccbc71a352b89f7502ec51"]}', '', '{"fingerprints":["e1f76d0a79b6614c6723bd50d99cbb5f"],"status":200,"answer":"{\"id\":\"1a2e16757c9226d42f2ced07f01\",\"erased\":true,\"records\":[\"1a2e16757c9226d42f2ced07f01\"],\"entries\":1}"}', '\x3f5ffa87adad4552c75791b51d8e0830', '\x');
INSERT INTO public.entries VALUES (13, '2027-01-04 15:52:56.034333+00', '2126-12-11 15:52:56.034333+00', 1, 0, 1, 'pass_type.set_up', '1a2e16757e027c0805c42dc854a', '1a2e16757de6bc1f0a591cb9a26', '1a2e16757487feb531f0808dc2e', 'set_up_pass', '', '', '\xd807e0f836c4fa26189466706b1b21d5', '\x6f18325522e9cd196467c2d3814f7c98c5013d5c599ef2057f9c6da2f7115eae', '{"name":"Gift","currency":"USD","minAmount":null,"maxAmount":null}', '', '{"fingerprints":["012e2bb57b78307e9a929829cc7d6439"]}', '\xf6b35d341d3d931f34ae392b2f6a7c1c', '\x');
INSERT INTO public.entries VALUES (14, '2027-01-04 15:52:56.046012+00', NULL, 1, 0, 1, 'pass.sold', '1a2e16757f43a6274b426b77fe6', '1a2e16757e633bf35de7730e147', '1a2e16757487feb531f0808dc2e', 'sell_prepaid_pass', '', '', '\xa695fd7c9169a44ad01ea896dfe07a72', '\xa2a01cabf548c7a7ce03d9d3b6569bf2d6e18d538300733b0fb528a1e39c4ede', '{"passTypeId":"1a2e16757e027c0805c42dc854a","customerId":"1a2e16757c1725cdf6450b32c6e","currency":"USD","amount":500}', '', '{"fingerprints":["dc2d6b8dfec8068d301db579ccd10a73"]}', '\x01327560043867787b118437c41bbdde', '\x');
INSERT INTO public.entries VALUES (15, '2027-01-04 15:52:56.079588+00', NULL, 1, 0, 1, 'spend.made', '1a2e167581022e5b8f600cc3540', '1a2e16757fb68572bde3cda895e', '1a2e16757487feb531f0808dc2e', 'spend_pass_money', '', '', '\x9def1141f231ba9e3936bd7207695e18', '\x715b60e7bc80c9bdf4cba86aaeeef3da8758d5be32dd3e95737f111741012687', '{"passId":"1a2e16757f43a6274b426b77fe6","currency":"USD","amount":120,"balance":380}', '', '{"fingerprints":["c883185ee73f39f3a80dfc6976ae8065"]}', '\x07eba512878d2b82eb6bd38c4a76d5c7', '\x');
INSERT INTO public.entries VALUES (16, '2027-01-04 15:52:56.079588+00', NULL, 1, 0, 1, 'pass.money_spent', '1a2e16757f43a6274b426b77fe6', '1a2e16757fb68572bde3cda895e', '1a2e16757487feb531f0808dc2e', 'spend_pass_money', '', '', '\x', '\xe85f61c4639439ee66c6757919d06b905c3af39dd6719195efd00cab14979b27', '{"spendId":"1a2e167581022e5b8f600cc3540","amount":120}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (17, '2027-01-04 15:52:56.087588+00', NULL, 1, 0, 1, 'reversal.made', '1a2e167581839d0b1ca74111a37', '1a2e167581416bb203e38baf52e', '1a2e16757487feb531f0808dc2e', 'reverse_pass_money_spend', '', '', '\xe0c1fa6b0e371e5bc523813e9573b0fb', '\x4ae1e35d1ce770bb22712c534f841d808b0c03263579420b0869b242074ea093', '{"passId":"1a2e16757f43a6274b426b77fe6","currency":"USD","amount":120,"balance":500,"spendId":"1a2e167581022e5b8f600cc3540"}', '{"reason":"a mistake"}', '{"fingerprints":["2f046ba670f8f83725af80ad392108ac"]}', '\x00c98781ae0cb5f50a728e538d31f2ad', '\x');
INSERT INTO public.entries VALUES (18, '2027-01-04 15:52:56.087588+00', NULL, 1, 0, 1, 'spend.reversed', '1a2e167581022e5b8f600cc3540', '1a2e167581416bb203e38baf52e', '1a2e16757487feb531f0808dc2e', 'reverse_pass_money_spend', '', '', '\x', '\x85e15f3688b75091fb7d825036f20945dc2db8ab134d0b2779675a92027a7773', '{"reversalId":"1a2e167581839d0b1ca74111a37"}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (19, '2027-01-04 15:52:56.087588+00', NULL, 1, 0, 1, 'pass.money_returned', '1a2e16757f43a6274b426b77fe6', '1a2e167581416bb203e38baf52e', '1a2e16757487feb531f0808dc2e', 'reverse_pass_money_spend', '', '', '\x', '\x9ce1423998d9dc802088d007f8bec3f7dbd5555e1866e29a0262a33d8a4e18c5', '{"reversalId":"1a2e167581839d0b1ca74111a37","amount":120}', '', '', '\x', '\x');
INSERT INTO public.entries VALUES (20, '2027-01-04 15:52:56.095353+00', '2126-12-11 15:52:56.095353+00', 1, 0, 1, 'purchase.recorded', '1a2e167581e70dafd8fd31598bc', '1a2e167581d12f36b7af9c7418d', '1a2e16757487feb531f0808dc2e', 'record_purchase', '', '', '\x5d0d6da7d2f9adac859301a6ae4fbf4dc19a6b015bc4940b039058ff515de388', '\x7bcaa611682a0992baab4b8e5fee94b1c7ca1f22ff5fc8c32bd9bf9e25d18c96', '{"amount":9,"currency":"USD","customerId":null}', '{"sourceReference":"r1"}', '{"fingerprints":["a3eaa8a4c7867bc56faf2e50124a7454","a3eaa8a4c7867bc56faf2e50124a7454"]}', '\x4a8fc278f50d43224069faf7d7b0453b', '\x');
INSERT INTO public.entries VALUES (21, '2027-01-04 15:52:56.109+00', NULL, 1, 0, 1, 'job.created', '1a2e167582e00577daa7ca4b260', '1a2e1675823221951f0be15907f', '1a2e16757487feb531f0808dc2e', 'create_job', '', '', '\x', '\xcc20b6985d1567a7af86834147b59f68d185ff30fad623d7d913bb8d5dcc1416', '{"operation":"create_lead","schedule":{"timeZone":null,"startAt":null,"finishBy":null,"perMinute":1,"hours":null,"days":null},"onDuplicate":"skip","undoes":null}', '', '{"status":202,"answer":"{\"id\":\"1a2e167582e00577daa7ca4b260\",\"name\":null,\"reference\":null,\"operation\":\"create_lead\",\"state\":\"reading\",\"reason\":null,\"counts\":{\"total\":0,\"applied\":0,\"duplicate\":0,\"failed\":0,\"pending\":0},\"eta\":null,\"limitedBy\":null,\"failures\":[],\"schedule\":{\"timeZone\":null,\"startAt\":null,\"finishBy\":null,\"perMinute\":1,\"hours\":null,\"days\":null},\"onDuplicate\":\"skip\",\"dryRun\":false,\"undoes\":null,\"undoneBy\":null,\"createdBy\":\"1a2e16757487feb531f0808dc2e\",\"runsAs\":\"1a2e16757487feb531f0808dc2e\",\"createdAt\":\"2027-01-04T15:52:56.109000Z\",\"endedAt\":null,\"file\":null,\"sample\":null}"}', '\x4cbcfb70f088e7e614202725a1fa4ff2', '\x');
INSERT INTO public.entries VALUES (22, '2027-01-04 15:52:56.273019+00', NULL, 1, 2, 1, 'lead.created', '1a2e16758d07ff0e99c82511bfa', '1a2e16758d56417037e0e230044', '1a2e16757487feb531f0808dc2e', 'create_lead', '1a2e167582e00577daa7ca4b260', '', '\x', '\x9dc7f96bf0cddeab910d7fdb8c640ed7bc1f7b684192979c59f061586831dcb1', '', '{"firstName":"Cy","lastName":null,"email":"cy@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{}}', '', '\x843ec57789de4751561bb95e7c298e72', '\x');
INSERT INTO public.entries VALUES (23, '2027-01-04 15:52:56.292446+00', NULL, 1, 0, 1, 'job.paused', '1a2e167582e00577daa7ca4b260', '1a2e16758e23af5d9d4fcbd2158', '1a2e16757487feb531f0808dc2e', 'pause_job', '', '', '\x', '\xd8b4ac802d572e403aec97199c66d6943de7b0de70b6dc62a37f9e3200d6fe37', '{"reason":"It was paused on request."}', '', '{"status":200,"answer":"{\"id\":\"1a2e167582e00577daa7ca4b260\",\"name\":null,\"reference\":null,\"operation\":\"create_lead\",\"state\":\"paused\",\"reason\":\"It was paused on request.\",\"counts\":{\"total\":5,\"applied\":1,\"duplicate\":0,\"failed\":0,\"pending\":4},\"eta\":null,\"limitedBy\":null,\"failures\":[],\"schedule\":{\"timeZone\":null,\"startAt\":null,\"finishBy\":null,\"perMinute\":1,\"hours\":null,\"days\":null},\"onDuplicate\":\"skip\",\"dryRun\":false,\"undoes\":null,\"undoneBy\":null,\"createdBy\":\"1a2e16757487feb531f0808dc2e\",\"runsAs\":\"1a2e16757487feb531f0808dc2e\",\"createdAt\":\"2027-01-04T15:52:56.109000Z\",\"endedAt\":null,\"file\":null,\"sample\":null}"}', '\x937b5d8bbe802e5069d5f78b021b42f2', '\x');
INSERT INTO public.former_values VALUES (1, '\xca7d619d3765b984d8131ccc169d5fcd', 'lead', '1a2e16757b920da80eb63b47525', false);
INSERT INTO public.former_values VALUES (1, '\xea1a11c431ccbc71a352b89f7502ec51', 'lead', '1a2e16757c9226d42f2ced07f01', true);
INSERT INTO public.heads VALUES (1, 23, '\xd8b4ac802d572e403aec97199c66d6943de7b0de70b6dc62a37f9e3200d6fe37', '2027-01-04 15:52:56.292446+00', true);
INSERT INTO public.installation VALUES ('3b525da29fba', '\xfb4840c575fd4e64671a8c7dcbb636c205674b7e2653a981e1c40dd4ce85a293aa65a9529da94fcdc113634f670b4a6d8556fa65f9b487d95e68e3177c', true);
INSERT INTO public.job_outcomes VALUES (1, 0, '1a2e167582e00577daa7ca4b260', '\x9296709e', '\x9197a76170706c696564bb316132653136373538643037666630653939633832353131626661bb316132653136373538643536343137303337653065323330303434c3a0a0a0');
INSERT INTO public.job_rows VALUES (1, 0, '1a2e167582e00577daa7ca4b260', '\x871cd6a0920bbe6af178edfc87314398', '\x95960292a24379ae6379406578616d706c652e636f6dc42b7b22656d61696c223a226379406578616d706c652e636f6d222c2266697273744e616d65223a224379227da0c0c0960392a3416461af616461406578616d706c652e636f6dc42d7b22656d61696c223a22616461406578616d706c652e636f6d222c2266697273744e616d65223a22416461227da0c0c0960492a4476f6e65b0676f6e65406578616d706c652e636f6dc42f7b22656d61696c223a22676f6e65406578616d706c652e636f6d222c2266697273744e616d65223a22476f6e65227da0c0c0960592a3426164ae6e6f7420616e2061646472657373c42c7b22656d61696c223a226e6f7420616e2061646472657373222c2266697273744e616d65223a22426164227da0c0c0960692a45a6fc3abaf7a6f65406578616d706c652e636f6dc42e7b22656d61696c223a227a6f65406578616d706c652e636f6d222c2266697273744e616d65223a225a6fc3ab227da0c0c0');
INSERT INTO public.jobs VALUES (1, '1a2e167582e00577daa7ca4b260', 'create_lead', 'leads:write', 'leads:read', '{"map":[],"encoding":null,"separator":null,"sheet":null,"headerRow":null,"decimal":null,"operation":"create_lead","name":null,"reference":null,"onDuplicate":"skip","dryRun":false,"rows":null,"file":"185ac051ee85cf120ce2856f758258d8078f37ee35e109154f902c9b139139d1"}', '{"timeZone":null,"startAt":null,"finishBy":null,"perMinute":1,"hours":null,"days":null}', false, '1a2e16757487feb531f0808dc2e', '1a2e16757487feb531f0808dc2e', '2027-01-04 15:52:56.109+00', '2027-01-04 15:53:56.273019+00', '2027-01-04 15:52:56.273019+00', '1a2e1675823221951f0be15907f', '', '', 'paused', 'It was paused on request.', NULL, 5, 1, 0, 0, 1, '[]', '{"format":"csv","encoding":"utf-8","separator":",","headerRow":1,"headers":["First Name","Email"],"fields":{"firstName":["First Name"],"email":["Email"]},"constants":{},"leftoverField":"customFields","leftovers":[],"ignored":[],"skipped":[],"skippedCount":0}', '{"due":"2027-01-04T15:53:56.273019Z","planned_per_second":null}', '', 0, 3, '1a2e16758321c6d6b054e9631aa', 0, false);
INSERT INTO public.migrations VALUES (1, '2027-01-04 15:52:55.398328+00');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:55.937478+00', 1, '\x06dfea644191c139be571fbf7207c996', '\x5af6aeaa94970b543533b70427f391de2c5ffc830da93dd101a09d835950d1caf9fc280bab59229f7ae5ebc3fa27c10c625c3b293f65e2b078974a7ef36f0156dc4d8006d6b921a9c50c5a636faafbcd23e265079e1db314113c2486034383af3e80024418a5e8b433b5bd73134e1177b18abadf1dc8f59548bf2c3a321cf04ab9ff4ef058aa3f88f3f65c770d0e1fc5fe0f12b3980b1837a28e59bcda945d73228e83e1a79292aa67f86aac6e2eb06c39dedaddac0071455ca5c88265a963f4ae2f23e406cd3c7bd78238423f10f51e2e34472f6a974751e62387f2603a3819e7a6e1a8f1e6310c36c743b20c467d226c577d4d58c8e8216925e5b04e3944d7ec325b9ec20757fb58c7299d72b9e5ffadf554750eda25361c32f55bf24325b911ffffefe469df33ab65e662b8940f018c379bce44143769ac754c547dee9a5eecc53c33f2dd1c7de993f8ad7bf288dda56e40a2530c2464bcf94530680a76200a5a');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:55.963289+00', 1, '\x7b889916fdf4d9a522d3581ce8fff44b', '\x1f1b8eac964e60453cd77ebd3e58fbac7fe61ba84a43044b0f438237f767fcd4e4ae1770f08e522037fbeed3bd3f2931a277970c32e84b54a8520d69715e07ed15fb6d2d98af51b67745f44c37e6387fa1a6951e3c2da7a48d58b505ea77c6510b92a52a004fc522eb8626e54a16b806aa2dcb0f66454ad9dfceb7971be0dc9655cce5dee43b47f1e9e684618428055c23f3ed318f73ae865ad3d8bb1b5516370756329455dc2a8e7625019f7358c54e2e89759d374d9ed79dd97d266cb9fbedd67206a910afce3b47e80ba96b08ac79cec4f787129efdb96efc07ceaa3debe0a2e3c8cb43a05c98871ff183af9e809a0cd779bcce36f1d3855c5aa518c1e035508022628608f7ab');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:55.972544+00', 1, '\x4ebd2fcc7160ddd37337fc4e811f3376', '\xb3749fa98ce5ae1abfbf3f481204da039f1ad429e4890e1c6fd4e44ba7d1c05ac1431ebdb382a3655b8f8aea07fbea56766c743ee1de5474dacf3a12b9a0e21584710c66d52b38d1bd2f12c550706368ca4b2c3d8132ea7ff62846afc002ba29aa7f9e8f08d31235b3a299a8599f95826c7631ebcf0b1b7c9b09b48a7dfe74dd8febf5c72bee20f98d484103d802fa3db0583c999851de62355933becd4aca9a0c8d96f566d8dcc0ecccd61f80eeaf6c1da7f7c5f95111464b34b523643bf86e05c22ad3be4f56ba265b9540b432f10c3e88e85ea80726d0fd163b3fae6557929a7a95cb7937b240349bf1b380dbaa1b8b2651f42e66e195c44395e1b1a4398c878d2ad49ef6507f919a64e5e53e3933351a17db845ea8764fef502545f505f39687067f0a5dc6eec6654aafbbed02bc09ce123cc60097612cea1b9a690cafd20591d931cf45d6a2447aa6e84af7b74d49d19e1a248823a2255ad1e18346e6753280c8b33657a507616d649b3016b81d');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:55.98406+00', 1, '\xb0bc1866f17b17420916f98c760e4b8f', '\xd9c35bc7759656c7edbfba4c96a87872bdab8ac0c6ad14f0260df4ece7528637d09e474afba78195f4862779ccdfe4b8c9648db92d935190cf4e4644fd9eec4aa7348684456acade2dc28b348965f9c6f2787cc6976ce05d0f369ba4739c7b862e7ac7f1935bb3a1f60e470ea4a830f3fecfbec4872446b3e842370dadc45c5eb6096825c83cfdcb3f6099a7f373e402cbb9956700b5976f4657cfa918ab8a5163e04bebccb68c16cc138a108b66493c73de000a6dba6e417e72c17ff51bc2ab71b3d994a22e7f18547a09eecec2daea763933265b6b9d8bb20dba09cd7071423aa0f4db4f7f93eae6f50227148735f3fab6e445845bcd3428b5726c3b402122bf27faad5a1e851a5fccbfd8010b4146e3bece32bda846ace6f00227cccea79d9c919a891eedfc8be94384fda10e2c29cb4255bcb4ca58dccdf1f3f236591dcb648d10486290201ac51eed0f8353d0efbf3fcd407a9b482fbd387de0280ecc3ce5025b689cd54300ca5d82ecb84feb4b749500be40e2414bc4ab92c5df215d9039bc2ce995b354fe4f7ab5819f9d21ce603c6d034735fe8c0afbf1f6b82e73cc3855307791ca9853dc621d6e3c19acad42a2c51464a22e16787bae64c96b4e915b1b7bae2a32d2272b578ac825faad00931a2fb798983f83e2abfc0831500f250d0d364297242f3dc71c43ad90478c0f734ab50853965450aa9183ff09e935146a89c993fc8d8c872630a6d89ef8595c54705148171aa25a7a3663f682a16b5407bf5d3296f1d64794519de8');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:55.99405+00', 1, '\x8d5b68722478356a1a7d9d123e394164', '\xca230c8fc0c084f74d3d58b46a0615a0e2727fddfadd667f5b8055d5bd80d8b30d63bd9bde9268032084c7e60a1fd0fce890eccc0fa2e3a7a05a7768f8f91c6a91b59b0566b5b40e0f1b274762e0cbfc3f8668ba5c7f5eb708d636ca1aa7f8d11da798e2adfee8e1e4721ea78dadcadc96b535126cb020b57e248df5fb65e2160e81220aab924a587587fa7e54fb2718c1deb731cedfc32baff9caeff28ff0477b3a56c72b6b7c0c3a3131dbf5bc919f9add4acd807b7963f0942c98f8845a843827da590bde93548ca6612d25838f099eb0786c2063dbe189995f4491e662c45bb64b01efc39a72e47bba2ca093b1ef379494fd115b5566a81ec75d12494d257c6e22ecfa90fb05e39a0aa2d12ce2a3a8a6ba159c026a32ad5c459aefeab1b1c2ce3721f0fa349f602ec7e451bc6a56acc871d773aa2e7bed21dfb11ae1c84a6ed235d5578796ba24bb67850847edcd44ee5a0a17d00c');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:56.000265+00', 1, '\xc8c7b9439a4cc81ea801032e349c5467', '\x1f76729bceffa26e367ace83b384273e6abe9436e87fa55efddba2e7ab3ebc98602a24f38f84eb129e9ef50f84a72eb48c295bbde9bfdeb743099756f0c9e84284948f926d8556dd8664237aad5d4a4efddeb83b7e2d135e13463832d97b4d9037bbd59b63d6c50ba29616ed83c305e44e3098bbbb611c3a0a6caa4f2eb280e4f8103e881861df97d1e14bbe4040bc9193366d14b7eb794d8e7350f688d59bcd61753957bbc80f2a931a9f116f6f7357e868159e313f27dc0905985c501af08d12c9e579b89c08ae008668c6c1e240454888d7c831c05c2e46858465ef6655ca549016fc52506f7c957aa52e52bb488635346d49c44df26dee5553239d620ad350646128bf78f1fdc8f8b4badda146c002ddacb23a5f1b14e233609c4b72634be0a8c4d0c00dd114cd5d39d76ffc518c7211bdab6a66bf67a9b3d64542d7e06f18352c62d285fd05a39adc09823a4348490c90e100588d6ba62b4bcf82e09fd6cebd6aa944f7f50493c74195e79a50819a98854c30d738cb67065aa8c76a');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:56.010193+00', 1, '\x3f40eac162bf9a86b3a883010049faa2', '\x');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:56.017018+00', 1, '\x757cc653f94ae53b69cb0d9c09e83bd5', '\xc52bedd95c19acddf6185889b7dff7a217ea0e6a141feeaf9651413c7672153cbd2e50bab8b0295bcecaca279022e7b2ea21002a54208cbe5297146c5f589d8aa096bb67d83eb0905da5108d56b2afaa778b25b2563f181cf0d37e319c734e96afe5fdcf1cbcf1c9f90770ebae37ceab31c572193d777d5841f0354e6dc0fd1c308ce4ff83d354a66ef8bfdb0e97d49cdae2e0b1b3c728afca73cf7c4b112440e4b72deb164a79e81c0133ceb74f9e48213ee2adddd91987a6650a');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:56.034333+00', 1, '\xd807e0f836c4fa26189466706b1b21d5', '\x65e7324626dd33fcf1621549ada51a171fa50a39970afff4984da091ba8feff4279725301392b2d1ded2ed16d88cb909bedcdee24b8d94c13207339c59121bae05c9be1ce03b1cf700235cc96f0fc1f0d7006fcc7ede890f8578720e5f3ef1deec87fb923f9e523ac529e067d82b8e458a6124daead56d042fc7646b1eebc6e20bb9083c58b054babd2f6c1a1d59b9151682900af457ba718e10c94f2100cf993b4a71a96089b8a213d81f196f58516d4b5c731f1b7acbefc930bd1e388d5b72c0339ba809efffa320775506dbefebfdd4af4fb914b5d8d534996eef632889c7dfb7eedecb093adb8f960f02a3b91834c190797fe682209a04920127f68e16db13959181d2005f61c58d23cb2058f3fc0e364c7831b278ae');
INSERT INTO public.receipts VALUES (NULL, 1, '\xa695fd7c9169a44ad01ea896dfe07a72', '\x05a3b6b1ec7c7b01903b9a33725599e246825bad33d0bf9b52957eadd29b686e9e91636a1fbd1e1c403c66d2e5e9295202041d42dd8d6bf2c0a2a9e51662fa4e5614f5bd7f1db22141d6c17a5e3a7d195ea980be1335c49c5f63d6ec7b38643a995b05cd00e74aa43aff5baa452bc01e787be90e632580645c6537a8a2b5c883e8e0229a366290e8d1445520143603d56ddb68afd80bb30bf359b322456eb999bea5944e61051d5f6d0367548cfc07df9f77445fe405569a777fd382d935588c17a0921dcc8464b52b28dc0bef45441753c11cd4073154efe1cf39561e8d959369b7fa154b999da2f0d782f350c044b4c117aa6e045690848b38fc8efdcce3ee175b25397774db0bea76908a18e9e7158804d6183cbd79b3aca641053de6754b39ccc122e33b3ad49c6c56b62720790bdcb5cf88f21caeff6450ea2edef264ba1226f90040ad1db5af402ca1859de4a5a3269b2dde821a9d1d6497d1b34c50db5ad8213b2e018028ac');
INSERT INTO public.receipts VALUES (NULL, 1, '\x9def1141f231ba9e3936bd7207695e18', '\x78e80d944f5da9c070b6886486e807771304a1a41db600697e78192f4af2d5f46096e0714f0da7eedda4da265b002172a0d8cbdb63d719585a3065fdfc391b7be7fd646e17d41a2eeed471172890395e3fb960c763fd9b152c11536581347fbb0da9ea67b09d014c3fee2023ce44f2ed32d9ea681df37fef2463d680220b42753322c675b70afe4110ded48c348bc58d9bcdb40b1ca38645bcf5335eef518a9a11e898a05c1171f7ad399a8168b14636d16a97af8bc565959cae26113fcb29c22015d424710c4dc6eba6714f9c6a112e340a0abd65c7200205aae979d8beffdda3d24266979ba3c1476e5e977149b669aebf5a78dd097b8f55c73f06083ad738caf867b6946ece85f4279029c1475fbf367c31da74ff19cc52b88946fdba63b8966f3473e3fe8741bf5a1c0dac002cf3009d72150081f58aef046d2c');
INSERT INTO public.receipts VALUES (NULL, 1, '\xe0c1fa6b0e371e5bc523813e9573b0fb', '\xe0ffc590692abcb6e5f91faefe8dd694f9e0d9937f6f1f09bf3c1b5a437a905a6b7b167a9a36215891f167fc3210c319c38f2895fcede3c5e5ae7ad1bcc06d5485867b1328dc1ff43846662702229d9ad1ed9e44613f787827491525169b1183cb3685182a71ed9401674529b08571caea1484f8adce85d8461d1136205745e8c9c49a53ff3d0f7fd7d86f170e4ac97e4ef8e3fe9eed8c0d64a2e26923990aa34fd9085ebd5db6610e9f9365a94820a5d673099d27f11373db810555770ff082eae9125da916f65fc35866880ac6b1d44c03897914e86f2ec8adc1b098c046a483a3d72490e3eb0984b95404581aa719a133603b464fecf2487912d478aeb91d4edfae9ab6366e26bf2f4a7695712ad964618948ca420655da78e27ca9963d92ca8d4ddaaa006b3e4053ca73cf3ac8caa08e1abafdc903b11254e645f908c239b43f3f43a2481a6836d1602e3a16bc66eb634f005922eaf089de2be16a941a0f5baaebf5f3475249');
INSERT INTO public.receipts VALUES ('2126-12-11 15:52:56.095353+00', 1, '\x5d0d6da7d2f9adac859301a6ae4fbf4d', '\xee089a5e1e68851bb5eb61e15ac5d0540781717764db6ebdf22c2f568db40416125a975a6165a6ed13913dc53d6cad0ba8b90bba5a9735742b9feceb36f790dde154a38e54c95e9311faab20829ddd3a06ff820ba5c83b1c15e0e114a7b4005bf36130a96afd3f683513df72fcd984fdda4457b3db087f377f9171ff883efa85219a5caabbb8d1656a7d9af99a916372e6ff90fd6397a11e629d5ab4492a5a569dace2cbd01f018c94adf23c2e8cb0dcfbb68dde40010bec6bb3fcc424358d18579baec7d7c7467a9dfe40d4cd369f4c509c94d9a3945802a50a241170efec3d873e24c965b5df8073233ac60ad7eaeb3a2b23c92765d5f4289954ddedae121433d00b216a269c01b7877fd1febb1b29c4addecc0ddc93416c961f89');
INSERT INTO public.receipts VALUES (NULL, 1, '\xc19a6b015bc4940b039058ff515de388', '\xf26a253b877f6cdc335b5625a578724d7dfe237ea716c8624d206205d3db41f3a4850de4efe6afd8e4c05dd5a3041deea57c442ee7208a006d49c8b005f4750c3c8ea517f4f972ee939681bcbd357b1d6d43cd16c5e9b55000e725696c0e9dedf5a8e4ecc1e99a4d40e07cd49c0d72498e2ff023200954781e33e217b5d3f83476b7af6b66ac7090048d15b855efcc3ba19317f913af18e2a2f98d83a83ada8ad75348b29e81dca130314909a9b9e6d754e3577a968210dba92bd2a56c4fcc693ca906794af7dcfd1d8b36e1b856f9d13377230fa172e48de249bbd4f778b5fafe3f02fb85ddb71bb83a1cb1a782137cda462f1ec18eec7bbc93f344d747eff6a4eb9ae12a7420311413136dc6800a7622d847681add17109a88f4d9');
INSERT INTO public.report_checkpoints VALUES (23, 1, 'pass_money_analytics.63a8ee9b');
INSERT INTO public.report_rows VALUES (1, 'pass_money_analytics.63a8ee9b', '2027-01-04', 'USD', '{"day":"2027-01-04","currency":"USD","sold":500,"spent":120,"reversed":120,"outstanding":500}');
INSERT INTO public.states VALUES (1, 'lead', '1a2e167577f30f05e7f3e0ab528', '{"id":"1a2e167577f30f05e7f3e0ab528","version":2,"createdAt":"2027-01-04T15:52:55.937478Z","updatedAt":"2027-01-04T15:52:55.972544Z","firstName":null,"lastName":null,"email":"ada@example.com","phone":"+14065550100","address":null,"servicesRequested":[],"customFields":{"note":"café"}}');
INSERT INTO public.states VALUES (1, 'approval', '1a2e16757b148a1f4146e882f9a', '{"id":"1a2e16757b148a1f4146e882f9a","version":1,"createdAt":"2027-01-04T15:52:55.984060Z","updatedAt":"2027-01-04T15:52:55.984060Z","operation":"delete_lead","subjectId":"1a2e167577f30f05e7f3e0ab528","summary":"Delete lead 1a2e167577f30f05e7f3e0ab528","url":"http://127.0.0.1:28527/console#/approvals/1a2e16757b148a1f4146e882f9a","requestedBy":"1a2e167575d736d15632b8adb11","requestedByName":"1a2e167575d736d15632b8adb11","expiresAt":"2126-12-11T15:52:55.984060Z","prepared":{"command":"{}","versions":null,"fingerprint":"5c2a346a6678e8cd51c10da49499a33c","permanentKeys":[]},"sameness":"1a2e167575d736d15632b8adb11/5c2a346a6678e8cd51c10da49499a33cb0bc1866f17b17420916f98c760e4b8f","state":"pending","decidedBy":null}');
INSERT INTO public.states VALUES (1, 'customer', '1a2e16757c1725cdf6450b32c6e', '{"id":"1a2e16757c1725cdf6450b32c6e","version":1,"createdAt":"2027-01-04T15:52:56.000265Z","updatedAt":"2027-01-04T15:52:56.000265Z","firstName":null,"lastName":null,"email":"bo@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{},"leadId":"1a2e16757b920da80eb63b47525"}');
INSERT INTO public.states VALUES (1, 'pass_type', '1a2e16757e027c0805c42dc854a', '{"id":"1a2e16757e027c0805c42dc854a","version":1,"createdAt":"2027-01-04T15:52:56.034333Z","updatedAt":"2027-01-04T15:52:56.034333Z","name":"Gift","currency":"USD","minAmount":null,"maxAmount":null}');
INSERT INTO public.states VALUES (1, 'spend', '1a2e167581022e5b8f600cc3540', '{"id":"1a2e167581022e5b8f600cc3540","version":2,"createdAt":"2027-01-04T15:52:56.079588Z","updatedAt":"2027-01-04T15:52:56.087588Z","passId":"1a2e16757f43a6274b426b77fe6","currency":"USD","amount":120,"balance":380,"reversalId":"1a2e167581839d0b1ca74111a37"}');
INSERT INTO public.states VALUES (1, 'pass', '1a2e16757f43a6274b426b77fe6', '{"id":"1a2e16757f43a6274b426b77fe6","version":3,"createdAt":"2027-01-04T15:52:56.046012Z","updatedAt":"2027-01-04T15:52:56.087588Z","passTypeId":"1a2e16757e027c0805c42dc854a","customerId":"1a2e16757c1725cdf6450b32c6e","currency":"USD","amount":500,"balance":500,"frozen":false}');
INSERT INTO public.states VALUES (1, 'reversal', '1a2e167581839d0b1ca74111a37', '{"id":"1a2e167581839d0b1ca74111a37","version":1,"createdAt":"2027-01-04T15:52:56.087588Z","updatedAt":"2027-01-04T15:52:56.087588Z","passId":"1a2e16757f43a6274b426b77fe6","currency":"USD","amount":120,"balance":500,"spendId":"1a2e167581022e5b8f600cc3540","reason":"a mistake"}');
INSERT INTO public.states VALUES (1, 'purchase', '1a2e167581e70dafd8fd31598bc', '{"id":"1a2e167581e70dafd8fd31598bc","version":1,"createdAt":"2027-01-04T15:52:56.095353Z","updatedAt":"2027-01-04T15:52:56.095353Z","amount":9,"currency":"USD","customerId":null,"sourceReference":"r1"}');
INSERT INTO public.states VALUES (1, 'lead', '1a2e16758d07ff0e99c82511bfa', '{"id":"1a2e16758d07ff0e99c82511bfa","version":1,"createdAt":"2027-01-04T15:52:56.273019Z","updatedAt":"2027-01-04T15:52:56.273019Z","firstName":"Cy","lastName":null,"email":"cy@example.com","phone":null,"address":null,"servicesRequested":[],"customFields":{}}');
INSERT INTO public.tokens VALUES ('1a2e16757487feb531f0808dc2e', 1, '\x37db78c3b8ff8dd65137a64c4e9b879d83fd805041dd543cc4892076a557a2dd', 'crm', '{approvals:decide,audit:read,customers:read,customers:write,data:erase,events:read,leads:read,leads:write,passes:read,passes:write,purchases:read,purchases:write,system:operate}', false, NULL, NULL, 1);
INSERT INTO public.tokens VALUES ('1a2e167575d736d15632b8adb11', 1, '\x3fba5b909891276ce3458d94c37de618a2c3f21726ed2864c1d343e1b98f3238', '1a2e167575d736d15632b8adb11', '{audit:read,customers:read,customers:write,data:erase,events:read,leads:read,leads:write,passes:read,passes:write,purchases:read,purchases:write,system:operate}', true, NULL, NULL, 1);
INSERT INTO public.unique_values VALUES (1, '\x1ab9f75d959d1b370c32e0354272f01f', 'lead', '1a2e167577f30f05e7f3e0ab528');
INSERT INTO public.unique_values VALUES (1, '\x5762faffcadd386bc6de86ddcb36424e', 'approval', '1a2e16757b148a1f4146e882f9a');
INSERT INTO public.unique_values VALUES (1, '\xca7d619d3765b984d8131ccc169d5fcd', 'customer', '1a2e16757c1725cdf6450b32c6e');
INSERT INTO public.unique_values VALUES (1, '\xf2917e00233aa57f97b76b429a29b9fd', 'lead', '1a2e16758d07ff0e99c82511bfa');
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
