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
    audited_with text,
    is_routine boolean DEFAULT false NOT NULL,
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
CREATE FUNCTION mq.expire() RETURNS trigger
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
DECLARE
    share CONSTANT int := 500;
    cutoff timestamptz;
    expired bigint;
BEGIN
    NEW.is_routine := coalesce(NEW.body ->> 'kind', '') IN (
        'open', 'opened', 'remind', 'read', 'sum', 'list', 'keys', 'fetch', 'describe', 'done', 'close', 'error');
    SELECT now() - retention INTO cutoff FROM mq.settings
    WHERE NEW.reader IS NULL AND retention IS NOT NULL AND expired_at <= now() - least(retention / 10, '1 minute')
    FOR UPDATE SKIP LOCKED;
    IF NOT FOUND THEN
        RETURN NEW;
    END IF;
    WITH gone AS (
        DELETE FROM mq.messages WHERE id = ANY (ARRAY(
            SELECT id FROM mq.messages m
            WHERE created_at <= cutoff AND mq.state(m) IN ('done', 'dead')
              AND (audited_at IS NOT NULL OR (is_routine AND id NOT IN (SELECT message FROM mq.flags)))
            LIMIT share FOR UPDATE SKIP LOCKED
        )) RETURNING id, audited_at
    ), record AS (
        INSERT INTO mq.prunes (pruned_by, messages, first_id, last_id)
        SELECT 'the retention', count(*), min(id), max(id) FROM gone WHERE audited_at IS NOT NULL HAVING count(*) > 0
    )
    SELECT count(*) INTO expired FROM gone;
    UPDATE mq.settings SET expired_at = now() WHERE expired < share;
    RETURN NEW;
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
CREATE FUNCTION mq.record_verdicts(passed bigint[], flagged jsonb, mark text, read_source boolean) RETURNS void
    LANGUAGE plpgsql SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
BEGIN
    PERFORM mq.require('auditor');
    PERFORM pg_advisory_xact_lock(hashtext('gate verdicts'));
    DELETE FROM mq.flags WHERE message = ANY (passed) AND (read_source OR NOT with_source);
    UPDATE mq.messages SET audited_at = coalesce(audited_at, now()), audited_with = mark
    WHERE id = ANY (passed) AND id NOT IN (SELECT message FROM mq.flags)
      AND NOT coalesce(starts_with(audited_with, mark), false);
    WITH failed AS (
        UPDATE mq.messages SET audited_at = NULL, audited_with = NULL
        WHERE id IN (SELECT jsonb_object_keys(flagged)::bigint)
          AND (read_source OR NOT coalesce(starts_with(audited_with, mark) AND audited_with <> mark, false))
        RETURNING id
    )
    INSERT INTO mq.flags AS old
    SELECT id, read_source, ARRAY(SELECT jsonb_array_elements_text(flagged -> id::text)) FROM failed
    ON CONFLICT (message) DO UPDATE SET with_source = excluded.with_source, places = excluded.places
    WHERE read_source OR NOT old.with_source;
END
$$;
CREATE TABLE mq.leak_prunes (
    id bigint NOT NULL,
    removed_at timestamp with time zone DEFAULT now() NOT NULL,
    removed_by name DEFAULT SESSION_USER NOT NULL,
    messages bigint[] NOT NULL,
    places text[] NOT NULL
);
CREATE FUNCTION mq.removed_leaks() RETURNS SETOF mq.leak_prunes
    LANGUAGE sql STABLE SECURITY DEFINER
    SET search_path TO 'pg_catalog', 'pg_temp'
    AS $$
    SELECT mq.require('auditor');
    SELECT * FROM mq.leak_prunes;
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
CREATE TABLE mq.flags (
    message bigint NOT NULL,
    with_source boolean NOT NULL,
    places text[] NOT NULL
);
ALTER TABLE mq.leak_prunes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mq.leak_prunes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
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
    last_id bigint NOT NULL,
    id bigint NOT NULL
);
ALTER TABLE mq.prunes ALTER COLUMN id ADD GENERATED ALWAYS AS IDENTITY (
    SEQUENCE NAME mq.prunes_id_seq
    START WITH 1
    INCREMENT BY 1
    NO MINVALUE
    NO MAXVALUE
    CACHE 1
);
CREATE TABLE mq.settings (
    is_only_row boolean DEFAULT true NOT NULL,
    retention interval,
    expired_at timestamp with time zone DEFAULT now() NOT NULL,
    CONSTRAINT settings_is_only_row_check CHECK (is_only_row)
);
CREATE TABLE mq.version (
    version integer NOT NULL
);
INSERT INTO mq.flags VALUES (9, false, '{"body.text (email)"}');
INSERT INTO mq.leak_prunes OVERRIDING SYSTEM VALUE VALUES (1, '2026-12-26 12:05:44.881231+00', 'postgres', '{5}', '{"uploads.path (full name)"}');
INSERT INTO mq.messages VALUES (8, '2026-12-26 12:05:45.248604+00', 'postgres', 'producer', 'consumer', NULL, NULL, '{"v": 1, "kind": "note", "text": "hello"}', 0, 5, NULL, NULL, NULL, '2026-12-26 12:05:46.812608+00', '2:', false);
INSERT INTO mq.messages VALUES (9, '2026-12-26 12:05:45.248604+00', 'postgres', 'producer', 'consumer', NULL, NULL, '{"v": 1, "kind": "note", "text": "to dana@corp.example"}', 0, 5, NULL, NULL, NULL, NULL, NULL, false);
INSERT INTO mq.prunes OVERRIDING SYSTEM VALUE VALUES ('2026-12-26 12:05:43.690526+00', 'postgres', 6, 1, 7, 1);
INSERT INTO mq.settings VALUES (true, NULL, '2026-12-29 03:27:44.223887+00');
INSERT INTO mq.version VALUES (2);
SELECT pg_catalog.setval('mq.leak_prunes_id_seq', 1, true);
SELECT pg_catalog.setval('mq.messages_id_seq', 9, true);
SELECT pg_catalog.setval('mq.prunes_id_seq', 1, true);
ALTER TABLE ONLY mq.flags
    ADD CONSTRAINT flags_pkey PRIMARY KEY (message);
ALTER TABLE ONLY mq.leak_prunes
    ADD CONSTRAINT leak_prunes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mq.members
    ADD CONSTRAINT members_pkey PRIMARY KEY (login);
ALTER TABLE ONLY mq.messages
    ADD CONSTRAINT messages_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mq.prunes
    ADD CONSTRAINT prunes_pkey PRIMARY KEY (id);
ALTER TABLE ONLY mq.settings
    ADD CONSTRAINT settings_pkey PRIMARY KEY (is_only_row);
ALTER TABLE ONLY mq.version
    ADD CONSTRAINT version_pkey PRIMARY KEY (version);
CREATE INDEX messages_unread ON mq.messages USING btree (reply_to) WHERE (done_at IS NULL);
CREATE INDEX messages_waiting ON mq.messages USING btree (recipient, id) WHERE (done_at IS NULL);
CREATE TRIGGER expire BEFORE INSERT ON mq.messages FOR EACH ROW EXECUTE FUNCTION mq.expire();
ALTER TABLE ONLY mq.flags
    ADD CONSTRAINT flags_message_fkey FOREIGN KEY (message) REFERENCES mq.messages(id) ON DELETE CASCADE;
ALTER TABLE mq.messages ENABLE ROW LEVEL SECURITY;
CREATE POLICY own_messages ON mq.messages FOR SELECT USING (((sender = SESSION_USER) OR (reader = SESSION_USER) OR ((reader IS NULL) AND ( SELECT mq.acts_as('producer'::text) AS acts_as)) OR ( SELECT mq.acts_as('auditor'::text) AS acts_as)));
