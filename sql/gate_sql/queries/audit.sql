-- name: plain_audit
-- The query that a reviewer can run by hand, with the ids in place of count(*).
SELECT id FROM mq.messages WHERE body::text ~ '[0-9]{3}-[0-9]{2}-[0-9]{4}' OR body::text ~ '[0-9]{16}';

-- name: bodies
SELECT id, body::text FROM mq.messages;

-- name: pruned
SELECT coalesce(sum(messages), 0)::bigint, max(pruned_at)::text FROM mq.prunes;

-- name: record
SELECT mq.record_audit(%s::bigint[], %s::bigint[]);
