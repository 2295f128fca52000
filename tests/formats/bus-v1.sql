SELECT pg_catalog.set_config('search_path', '', false);
SET check_function_bodies = false;
CREATE SCHEMA mq;
COMMENT ON SCHEMA mq IS 'gate: the mailbox';
CREATE FUNCTION mq.acknowledge(message bigint) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE was_reply boolean;
BEGIN
    UPDATE mq.messages m SET done_at = now() WHERE id = message AND done_at IS NULL AND mq.is_mine(m)
    RETURNING reader IS NOT NULL INTO was_reply;
    IF was_reply THEN
        NOTIFY gate_producers;  -- one may be waiting for room to send the next page
    END IF;
END
$$;
CREATE FUNCTION mq.acts_as(wanted text) RETURNS boolean
    LANGUAGE plpgsql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN pg_has_role(session_user, current_user, 'USAGE')
        OR EXISTS (SELECT FROM mq.members WHERE login = session_user AND side = wanted);
END
$$;
CREATE TABLE mq.messages (
    id bigint NOT NULL,
    created_at timestamp with time zone DEFAULT now() NOT NULL,
    sender name DEFAULT SESSION_USER NOT NULL,
    recipient text DEFAULT 'producer'::text NOT NULL,
    reply_address text DEFAULT 'consumer'::text NOT NULL,
    reply_to bigint,
    reader name,
    body jsonb NOT NULL,
    attempts integer DEFAULT 0 NOT NULL,
    max_attempts integer DEFAULT 5 NOT NULL,
    lease_until timestamp with time zone,
    expires_at timestamp with time zone,
    done_at timestamp with time zone,
    audited_at timestamp with time zone,
    CONSTRAINT messages_body_check CHECK ((jsonb_typeof(body) = 'object'::text))
);
ALTER TABLE ONLY mq.messages ALTER COLUMN body SET STORAGE EXTERNAL;
CREATE FUNCTION mq.claim(address text, lease interval) RETURNS SETOF mq.messages
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    RETURN QUERY UPDATE mq.messages SET attempts = attempts + 1, lease_until = now() + lease
    WHERE id = (
        SELECT id FROM mq.messages m
        WHERE recipient = address AND done_at IS NULL AND mq.state(m) = 'ready' AND mq.is_mine(m)
        ORDER BY id LIMIT 1 FOR UPDATE SKIP LOCKED
    ) RETURNING *;
END
$$;
CREATE FUNCTION mq.is_mine(m mq.messages) RETURNS boolean
    LANGUAGE sql STABLE
    AS $$
    SELECT coalesce(m.reader = session_user, mq.acts_as('producer'))
$$;
CREATE FUNCTION mq.record_audit(passed bigint[], failed bigint[]) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT mq.require('auditor');
    UPDATE mq.messages SET audited_at = now() WHERE id = ANY (passed) AND audited_at IS NULL;
    UPDATE mq.messages SET audited_at = NULL WHERE id = ANY (failed);
$$;
CREATE FUNCTION mq.renew(message bigint, lease interval) RETURNS void
    LANGUAGE sql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    UPDATE mq.messages m SET lease_until = now() + lease WHERE id = message AND attempts > 0 AND mq.is_mine(m)
$$;
CREATE FUNCTION mq.reply(request bigint, content jsonb, lifetime interval) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE sent bigint;
BEGIN
    PERFORM mq.require('producer');
    INSERT INTO mq.messages (recipient, reply_address, reply_to, reader, body, expires_at)
    SELECT reply_address, recipient, id, sender, content, now() + lifetime
    FROM mq.messages WHERE id = request AND reader IS NULL RETURNING id INTO sent;
    IF sent IS NULL THEN
        RAISE 'there is no request % to reply to', request USING ERRCODE = 'GT001';
    END IF;
    NOTIFY gate_consumers;
    RETURN sent;
END
$$;
CREATE FUNCTION mq.request(address text, answer_to text, content jsonb, lifetime interval) RETURNS bigint
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE sent bigint;
BEGIN
    PERFORM mq.require('consumer');
    IF pg_column_size(content) > 1048576 OR length(address) > 200 OR length(answer_to) > 200 THEN
        RAISE 'a request may hold 1 MiB, and an address 200 characters' USING ERRCODE = 'GT001';
    END IF;
    INSERT INTO mq.messages (recipient, reply_address, body, expires_at)
    VALUES (address, answer_to, content, now() + lifetime) RETURNING id INTO sent;
    NOTIFY gate_producers;
    RETURN sent;
END
$$;
CREATE FUNCTION mq.require(wanted text) RETURNS void
    LANGUAGE plpgsql STABLE
    AS $$
BEGIN
    IF NOT mq.acts_as(wanted) THEN
        RAISE 'role % is no % on this bus. Its owner can run: gate bus init --% %',
            session_user, wanted, wanted, session_user USING ERRCODE = 'GT001';
    END IF;
END
$$;
CREATE FUNCTION mq.state(m mq.messages) RETURNS text
    LANGUAGE sql STABLE
    AS $$
    SELECT CASE
        WHEN m.done_at IS NOT NULL THEN 'done'
        WHEN m.lease_until > now() THEN 'leased'
        WHEN m.attempts >= m.max_attempts OR m.expires_at <= now() THEN 'dead'
        ELSE 'ready'
    END
$$;
CREATE TABLE mq.members (
    login name NOT NULL,
    side text NOT NULL,
    CONSTRAINT members_side_check CHECK ((side = ANY (ARRAY['producer'::text, 'consumer'::text, 'auditor'::text])))
);
ALTER TABLE mq.messages ALTER COLUMN id ADD GENERATED BY DEFAULT AS IDENTITY (
    SEQUENCE NAME mq.messages_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE mq.prunes (
    pruned_at timestamp with time zone DEFAULT now() NOT NULL,
    pruned_by name DEFAULT SESSION_USER NOT NULL,
    messages bigint NOT NULL,
    first_id bigint NOT NULL,
    last_id bigint NOT NULL
);
CREATE TABLE mq.version (
    version integer NOT NULL
);
INSERT INTO mq.members VALUES ('masker', 'producer');
INSERT INTO mq.members VALUES ('tester', 'consumer');
INSERT INTO mq.messages VALUES (3, '2026-12-26 07:28:55.860188+00', 'tester', 'round-blkecolabeemdnih', 'sync-ccmnemaidbnmheng', NULL, NULL, '{"v": 1, "kind": "read", "check": [], "whole": ["people"], "changes": []}', 1, 5, '2026-12-26 07:29:05.861344+00', '2026-12-26 07:29:25.860188+00', '2026-12-26 07:28:55.881399+00', NULL);
INSERT INTO mq.messages VALUES (1, '2026-12-26 07:28:55.769385+00', 'tester', 'producer', 'sync-ccmnemaidbnmheng', NULL, NULL, '{"v": 1, "kind": "open", "cursors": {}, "entities": null}', 1, 5, '2026-12-26 07:29:05.771518+00', '2026-12-26 07:29:25.769385+00', '2026-12-26 07:28:55.850818+00', NULL);
INSERT INTO mq.messages VALUES (4, '2026-12-26 07:28:55.875695+00', 'masker', 'sync-ccmnemaidbnmheng', 'round-blkecolabeemdnih', 3, 'tester', '{"v": 1, "key": ["id"], "kind": "rows", "more": false, "rows": ["1\tOsric\t1622 Heronfell Way\t1964-09-24\ttok_dlwfblzrnmlkfw@example.com\t~HFSNAaYzOO\t4218915\t3337\t4111 **** **** 1111\tCall [PII:name]\t\\N\tfree\tdesk 9\t{\"kin\": [{\"who\": \"O***\"}]}", "2\tOsric\t2984 Aspencroft Court\t1998-12-29\ttok_faoqhnxbrqtjhh@example.com\t~mbObVpLfMj\t6787025\t7532\t4111 **** **** 1111\tCall [PII:name]\t\\N\tfree\tdesk 9\t{\"kin\": [{\"who\": \"O***\"}]}"], "after": null, "entity": "people", "source": [], "columns": ["id", "first_name", "street", "dob", "email", "login", "ssn", "pin", "card", "note", "secret", "tier", "help_line", "profile"], "families": ["integer", "text", "text", "date", "text", "text", "integer", "integer", "text", "text", "text", "text", "text", "json"]}', 1, 5, '2026-12-26 07:29:05.87741+00', '2026-12-26 08:28:55.875695+00', '2026-12-26 07:28:55.879037+00', NULL);
INSERT INTO mq.messages VALUES (5, '2026-12-26 07:28:55.878286+00', 'masker', 'sync-ccmnemaidbnmheng', 'round-blkecolabeemdnih', 3, 'tester', '{"v": 1, "key": ["id"], "kind": "rows", "more": false, "rows": ["3\tOsric\t4983 Coppergarth Road\t1987-09-20\ttok_tmchaevidnyevt@example.com\t~crMlHIsmsx\t5410840\t9230\t4111 **** **** 1111\tCall [PII:name]\t\\N\tfree\tdesk 9\t{\"kin\": [{\"who\": \"O***\"}]}", "4\tOsric\t4051 Gorsemere Drive\t1970-10-25\ttok_jyihvtuflfwess@example.com\t~AHpohugfVL\t5867412\t9950\t4111 **** **** 1111\tCall [PII:name]\t\\N\tfree\tdesk 9\t{\"kin\": [{\"who\": \"O***\"}]}"], "after": null, "entity": "people", "source": [], "columns": ["id", "first_name", "street", "dob", "email", "login", "ssn", "pin", "card", "note", "secret", "tier", "help_line", "profile"], "families": ["integer", "text", "text", "date", "text", "text", "integer", "integer", "text", "text", "text", "text", "text", "json"]}', 1, 5, '2026-12-26 07:29:05.881961+00', '2026-12-26 08:28:55.878286+00', '2026-12-26 07:28:55.883465+00', NULL);
INSERT INTO mq.messages VALUES (6, '2026-12-26 07:28:55.880267+00', 'masker', 'sync-ccmnemaidbnmheng', 'round-blkecolabeemdnih', 3, 'tester', '{"v": 1, "kind": "done", "sent": {"people": 4}, "key_sums": {}, "row_sums": {}, "bucket_sums": []}', 1, 5, '2026-12-26 07:29:05.885488+00', '2026-12-26 08:28:55.880267+00', '2026-12-26 07:28:55.886163+00', NULL);
INSERT INTO mq.messages VALUES (7, '2026-12-26 07:28:55.892964+00', 'tester', 'round-blkecolabeemdnih', 'sync-ccmnemaidbnmheng', NULL, NULL, '{"v": 1, "kind": "close"}', 1, 5, '2026-12-26 07:29:05.893838+00', '2026-12-26 07:29:25.892964+00', '2026-12-26 07:28:55.895543+00', NULL);
INSERT INTO mq.messages VALUES (2, '2026-12-26 07:28:55.84963+00', 'masker', 'sync-ccmnemaidbnmheng', 'producer', 1, 'tester', '{"v": 1, "kind": "opened", "offers": [{"key": ["id"], "mode": "whole", "large": false, "cursor": "a-gggggggggggggidf-eldpepfjfnkfgopo-nmhbbblcigfjdjpa", "entity": "people", "columns": {"id": "integer", "dob": "date", "pin": "integer", "ssn": "bigint", "card": "text", "note": "text", "tier": "text", "email": "text", "login": "text", "secret": "text", "street": "text", "profile": "jsonb", "help_line": "text", "first_name": "text"}, "not_null": ["id"], "generated": []}], "source": ["kkmmlnlbbadofdim", "fgfoghaiamdmelnb"], "address": "round-blkecolabeemdnih"}', 1, 5, '2026-12-26 07:29:05.851055+00', '2026-12-26 07:29:05.84963+00', '2026-12-26 07:28:55.894365+00', NULL);
INSERT INTO mq.messages VALUES (13, '2026-12-26 07:28:56.047494+00', 'masker', 'sync-djhggohfdoggpamo', 'round-lebankinaglbeken', 12, 'tester', '{"v": 1, "kind": "done", "sent": {}, "key_sums": {}, "row_sums": {}, "bucket_sums": ["akochllkdgmlkjdj"]}', 1, 5, '2026-12-26 07:29:06.048411+00', '2026-12-26 08:28:56.047494+00', '2026-12-26 07:28:56.048995+00', NULL);
INSERT INTO mq.messages VALUES (8, '2026-12-26 07:28:56.001388+00', 'tester', 'producer', 'sync-djhggohfdoggpamo', NULL, NULL, '{"v": 1, "kind": "open", "cursors": {"people": "a-gggggggggggggidf-eldpepfjfnkfgopo-nmhbbblcigfjdjpa"}, "entities": null}', 1, 5, '2026-12-26 07:29:06.003384+00', '2026-12-26 07:29:26.001388+00', '2026-12-26 07:28:56.029701+00', NULL);
INSERT INTO mq.messages VALUES (10, '2026-12-26 07:28:56.033258+00', 'tester', 'round-lebankinaglbeken', 'sync-djhggohfdoggpamo', NULL, NULL, '{"v": 1, "kind": "read", "check": [], "whole": [], "changes": ["people"]}', 1, 5, '2026-12-26 07:29:06.033946+00', '2026-12-26 07:29:26.033258+00', '2026-12-26 07:28:56.040849+00', NULL);
INSERT INTO mq.messages VALUES (11, '2026-12-26 07:28:56.039693+00', 'masker', 'sync-djhggohfdoggpamo', 'round-lebankinaglbeken', 10, 'tester', '{"v": 1, "kind": "done", "sent": {"people": 0}, "key_sums": {"people": "akochllkdgmlkjdj"}, "row_sums": {}, "bucket_sums": []}', 1, 5, '2026-12-26 07:29:06.040416+00', '2026-12-26 08:28:56.039693+00', '2026-12-26 07:28:56.041247+00', NULL);
INSERT INTO mq.messages VALUES (17, '2026-12-26 07:28:56.063805+00', 'tester', 'round-lebankinaglbeken', 'sync-djhggohfdoggpamo', NULL, NULL, '{"v": 1, "kind": "close"}', 1, 5, '2026-12-26 07:29:06.0648+00', '2026-12-26 07:29:26.063805+00', '2026-12-26 07:28:56.065753+00', NULL);
INSERT INTO mq.messages VALUES (12, '2026-12-26 07:28:56.042757+00', 'tester', 'round-lebankinaglbeken', 'sync-djhggohfdoggpamo', NULL, NULL, '{"v": 1, "kind": "sum", "entity": "people", "buckets": 1}', 1, 5, '2026-12-26 07:29:06.043743+00', '2026-12-26 07:29:26.042757+00', '2026-12-26 07:28:56.048305+00', NULL);
INSERT INTO mq.messages VALUES (14, '2026-12-26 07:28:56.049557+00', 'tester', 'round-lebankinaglbeken', 'sync-djhggohfdoggpamo', NULL, NULL, '{"v": 1, "kind": "list", "entity": "people", "wanted": [0], "buckets": 1}', 1, 5, '2026-12-26 07:29:06.049945+00', '2026-12-26 07:29:26.049557+00', '2026-12-26 07:28:56.053637+00', NULL);
INSERT INTO mq.messages VALUES (15, '2026-12-26 07:28:56.052138+00', 'masker', 'sync-djhggohfdoggpamo', 'round-lebankinaglbeken', 14, 'tester', '{"v": 1, "kind": "keys", "hashes": ["kdgfmpckoenjhnkm", "jipfidkfkjpedcfm", "ikddnekgfeljkfpn"]}', 1, 5, '2026-12-26 07:29:06.053353+00', '2026-12-26 08:28:56.052138+00', '2026-12-26 07:28:56.054075+00', NULL);
INSERT INTO mq.messages VALUES (16, '2026-12-26 07:28:56.052912+00', 'masker', 'sync-djhggohfdoggpamo', 'round-lebankinaglbeken', 14, 'tester', '{"v": 1, "kind": "done", "sent": {}, "key_sums": {}, "row_sums": {}, "bucket_sums": []}', 1, 5, '2026-12-26 07:29:06.056297+00', '2026-12-26 08:28:56.052912+00', '2026-12-26 07:28:56.056682+00', NULL);
INSERT INTO mq.messages VALUES (9, '2026-12-26 07:28:56.028774+00', 'masker', 'sync-djhggohfdoggpamo', 'producer', 8, 'tester', '{"v": 1, "kind": "opened", "offers": [{"key": ["id"], "mode": "changes", "large": false, "cursor": "a-gggggggggggggifn-eldpepfjfnkfgopo-nmhbbblcigfjdjpa", "entity": "people", "columns": {"id": "integer", "dob": "date", "pin": "integer", "ssn": "bigint", "card": "text", "note": "text", "tier": "text", "email": "text", "login": "text", "secret": "text", "street": "text", "profile": "jsonb", "help_line": "text", "first_name": "text"}, "not_null": ["id"], "generated": []}], "source": ["kkmmlnlbbadofdim", "fgfoghaiamdmelnb"], "address": "round-lebankinaglbeken"}', 1, 5, '2026-12-26 07:29:06.030267+00', '2026-12-26 07:29:06.028774+00', '2026-12-26 07:28:56.064477+00', NULL);
INSERT INTO mq.messages VALUES (18, '2026-12-26 07:28:56.129799+00', 'postgres', 'producer', 'consumer', NULL, NULL, '{"v": 1, "kind": "note", "text": "hello"}', 1, 5, '2026-12-26 07:29:06.143156+00', NULL, '2026-12-26 07:28:56.14693+00', NULL);
INSERT INTO mq.messages VALUES (19, '2026-12-26 07:28:56.145941+00', 'masker', 'consumer', 'producer', 18, 'postgres', '{"v": 1, "code": "bad_request", "kind": "error", "message": "a producer takes requests of kind query and open, not note."}', 1, 5, '2026-12-26 07:29:06.147508+00', '2026-12-26 08:28:56.145941+00', '2026-12-26 07:28:56.148696+00', NULL);
INSERT INTO mq.messages VALUES (20, '2026-12-26 07:28:56.14929+00', 'postgres', 'producer', 'consumer', NULL, NULL, '{"v": 1, "kind": "query", "after": null, "limit": 2, "where": {}, "entity": "people"}', 1, 5, '2026-12-26 07:29:06.149675+00', NULL, '2026-12-26 07:28:56.188177+00', NULL);
INSERT INTO mq.messages VALUES (21, '2026-12-26 07:28:56.186332+00', 'masker', 'consumer', 'producer', 20, 'postgres', '{"v": 1, "key": ["id"], "kind": "rows", "more": true, "rows": ["1\tOsric\t1622 Heronfell Way\t1964-09-24\ttok_dlwfblzrnmlkfw@example.com\t~HFSNAaYzOO\t4218915\t3337\t4111 **** **** 1111\tCall [PII:name]\t\\N\tfree\tdesk 9\t{\"kin\": [{\"who\": \"O***\"}]}", "2\tOsric\t2984 Aspencroft Court\t1998-12-29\ttok_faoqhnxbrqtjhh@example.com\t~mbObVpLfMj\t6787025\t7532\t4111 **** **** 1111\tCall [PII:name]\t\\N\tfree\tdesk 9\t{\"kin\": [{\"who\": \"O***\"}]}"], "after": "2", "entity": "people", "source": ["kkmmlnlbbadofdim", "fgfoghaiamdmelnb"], "columns": ["id", "first_name", "street", "dob", "email", "login", "ssn", "pin", "card", "note", "secret", "tier", "help_line", "profile"], "families": ["integer", "text", "text", "date", "text", "text", "integer", "integer", "text", "text", "text", "text", "text", "json"]}', 1, 5, '2026-12-26 07:29:06.18739+00', NULL, '2026-12-26 07:28:56.188923+00', NULL);
INSERT INTO mq.messages VALUES (22, '2026-12-26 07:28:56.240901+00', 'postgres', 'producer', 'consumer', NULL, NULL, '{"v": 1, "kind": "query", "after": null, "limit": 1, "where": {}, "entity": "people"}', 0, 5, NULL, NULL, NULL, NULL);
INSERT INTO mq.version VALUES (1);
SELECT pg_catalog.setval('mq.messages_id_seq', 22, true);
ALTER TABLE ONLY mq.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (login);
ALTER TABLE ONLY mq.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
CREATE INDEX messages_unread ON mq.messages USING btree (reply_to) WHERE (done_at IS NULL);
CREATE INDEX messages_waiting ON mq.messages USING btree (recipient, id) WHERE (done_at IS NULL);
ALTER TABLE mq.messages ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_messages ON mq.messages FOR SELECT USING (((sender = SESSION_USER) OR (reader = SESSION_USER) OR ((reader IS NULL) AND ( SELECT mq.acts_as('producer'::text) AS acts_as)) OR ( SELECT mq.acts_as('auditor'::text) AS acts_as)));
