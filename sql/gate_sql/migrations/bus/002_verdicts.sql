-- Under a publication FOR ALL TABLES, a table without a key refuses updates.
ALTER TABLE mq.version ADD PRIMARY KEY (version);
ALTER TABLE mq.prunes ADD id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY;

-- Which audit passed the message: its revision, and the policy's digest if it read the source.
ALTER TABLE mq.messages ADD audited_with text;

-- No member is granted these two. They would tell a consumer which of its values are real.
CREATE TABLE mq.flags (
    message bigint PRIMARY KEY REFERENCES mq.messages ON DELETE CASCADE,
    with_source boolean NOT NULL,
    places text[] NOT NULL
);

CREATE TABLE mq.leak_prunes (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    removed_at timestamptz NOT NULL DEFAULT now(),
    removed_by name NOT NULL DEFAULT session_user,
    messages bigint[] NOT NULL,
    places text[] NOT NULL
);

CREATE FUNCTION mq.removed_leaks() RETURNS SETOF mq.leak_prunes
LANGUAGE sql STABLE SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
    SELECT mq.require('auditor');
    SELECT * FROM mq.leak_prunes;
$$;

-- `flagged` gives the places of each message with a finding. An audit without the source sees less, and takes
-- real-looking stand-ins for leaks, so it never overrules one with the source.
CREATE FUNCTION mq.record_verdicts(passed bigint[], flagged jsonb, mark text, read_source boolean) RETURNS void
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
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

-- Only the owner sets the retention. On a bus that is already in use, everything stays until the owner does.
CREATE TABLE mq.settings (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    retention interval,
    expired_at timestamptz NOT NULL DEFAULT now()
);
GRANT SELECT ON mq.settings TO PUBLIC;  -- that is, to the members, who alone may use the schema
INSERT INTO mq.settings (retention) SELECT CASE WHEN NOT EXISTS (SELECT FROM mq.messages) THEN interval '7 days' END;

-- A routine message steers a round. It holds no row, no definition and no text of a person's or an agent's.
ALTER TABLE mq.messages ADD is_routine boolean NOT NULL DEFAULT false;

-- The traffic that fills the bus also empties it, so no sweeper has to be running. Each call does a bounded share.
CREATE FUNCTION mq.expire() RETURNS trigger
LANGUAGE plpgsql SECURITY DEFINER SET search_path = pg_catalog, pg_temp AS $$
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
CREATE TRIGGER expire BEFORE INSERT ON mq.messages FOR EACH ROW EXECUTE FUNCTION mq.expire();
