-- name: require
SELECT mq.require(%s);

-- name: request
SELECT mq.request(%s, %s, %s::jsonb, make_interval(secs => %s));

-- name: reply
SELECT mq.reply(%s, %s::jsonb, make_interval(secs => %s));

-- name: reply_with_rows
-- The same message as from `reply`. Cutting lines is quicker than writing them as JSON and parsing that.
SELECT mq.reply(%s, jsonb_set(%s::jsonb, '{rows}', to_jsonb(string_to_array(%b, E'\n'))), make_interval(secs => %s));

-- name: claim_with_rows
-- A large page's rows come as lines, apart from its body. OFFSET 0 has the body fetched only once.
SELECT id, reply_to, attempts, (CASE WHEN is_apart THEN body || '{"rows": []}' ELSE body END)::text,
       (SELECT string_agg(line, E'\n') FROM (SELECT jsonb_array_elements_text(body -> 'rows') WHERE is_apart) AS page (line))
FROM (SELECT id, reply_to, attempts, body #> '{}' AS body FROM mq.claim(%s, make_interval(secs => %s)) OFFSET 0) AS claimed,
     LATERAL (SELECT pg_column_size(body) > %s AND body @> '{"kind": "rows", "rows": []}' AS is_apart) AS form;

-- name: claim
SELECT id, reply_to, attempts, body::text FROM mq.claim(%s, make_interval(secs => %s));

-- name: fetch
SELECT id, reply_to, attempts, body::text FROM mq.messages m WHERE id = %s AND attempts > 0 AND mq.is_mine(m);

-- name: renew
SELECT mq.renew(%s, make_interval(secs => %s));

-- name: acknowledge
SELECT mq.acknowledge(%s);

-- name: state
SELECT mq.state(m) FROM mq.messages m WHERE id = %s;

-- name: unread
SELECT count(*) FROM mq.messages WHERE reply_to = %s AND done_at IS NULL;

-- name: role_exists
SELECT EXISTS (SELECT FROM pg_roles WHERE rolname = %s);

-- name: add_member
INSERT INTO mq.members VALUES (%s, %s) ON CONFLICT (login) DO UPDATE SET side = excluded.side;

-- name: grant_member
GRANT USAGE ON SCHEMA mq TO {login};
GRANT SELECT ON mq.messages, mq.version, mq.prunes TO {login};

-- name: retention
SELECT extract(epoch FROM retention)::bigint FROM mq.settings;

-- name: set_retention
UPDATE mq.settings SET retention = make_interval(secs => nullif(%s::float8, 'infinity'));

-- name: counts
SELECT mq.state(m), count(*) FROM mq.messages m GROUP BY 1;

-- name: backlog
SELECT recipient, count(*), extract(epoch FROM now() - min(created_at))::int
FROM mq.messages m WHERE mq.state(m) IN ('ready', 'leased') GROUP BY 1 ORDER BY 1;

-- name: dead
SELECT id, recipient, attempts, CASE WHEN attempts >= max_attempts THEN 'out of attempts' ELSE 'expired' END
FROM mq.messages m WHERE mq.state(m) = 'dead' ORDER BY id DESC LIMIT 20;

-- name: size
SELECT pg_total_relation_size('mq.messages');

-- name: prune
WITH gone AS (
    DELETE FROM mq.messages m
    WHERE audited_at IS NOT NULL AND mq.state(m) IN ('done', 'dead') AND created_at <= now() - make_interval(secs => %s)
    RETURNING id
), record AS (
    INSERT INTO mq.prunes (messages, first_id, last_id) SELECT count(*), min(id), max(id) FROM gone HAVING count(*) > 0
)
SELECT count(*) FROM gone;

-- name: kept
SELECT count(*) FILTER (WHERE audited_at IS NULL), count(*) FROM mq.messages;

-- name: prune_leaks
WITH gone AS (
    DELETE FROM mq.messages USING mq.flags
    WHERE message = id AND created_at <= now() - make_interval(secs => %s) RETURNING id, places
)
INSERT INTO mq.leak_prunes (messages, places)
SELECT array_agg(id ORDER BY id), ARRAY(SELECT DISTINCT unnest(places) FROM gone ORDER BY 1)
FROM gone HAVING count(*) > 0
RETURNING cardinality(messages), places;
