-- name: begin
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: is_document
-- It begins with [ or {{. No pattern is used, since some collations refuse them.
ascii(ltrim({}::text, E' \t\r\n')) IN (91, 123)

-- name: materialized_views
SELECT c.oid, n.nspname, c.relname, pg_relation_size(c.oid),
       array_agg(a.attname::text ORDER BY a.attnum), array_agg(t.typname::text ORDER BY a.attnum)
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace
JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0
JOIN pg_type t ON t.oid = a.atttypid
WHERE c.relkind = 'm' AND c.relispopulated
GROUP BY c.oid, n.nspname, c.relname;

-- name: sql_words
SELECT array_agg(DISTINCT part) FROM (
    SELECT word FROM pg_get_keywords()
    UNION ALL SELECT typname FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace
    UNION ALL SELECT proname FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
    UNION ALL SELECT amname FROM pg_am
    UNION ALL SELECT lanname FROM pg_language
) AS names, regexp_split_to_table(word, '[^a-z]+') AS part;

-- name: sizes
SELECT id, pg_column_size(body), NULL FROM mq.messages WHERE id >= %s AND id < %s ORDER BY id;

-- name: sizes_and_marks
SELECT id, pg_column_size(body), audited_with FROM mq.messages WHERE id >= %s AND id < %s ORDER BY id;

-- name: bodies
SELECT id, body::text FROM mq.messages WHERE id = ANY (%s::bigint[]);

-- name: pruned
SELECT coalesce(sum(messages), 0)::bigint, max(pruned_at)::text FROM mq.prunes;

-- name: removed_leaks
SELECT date_trunc('second', removed_at)::text, removed_by::text, cardinality(messages), places
FROM mq.removed_leaks() ORDER BY id;

-- name: record
SELECT mq.record_audit(%s::bigint[], %s::bigint[]);

-- name: record_verdicts
SELECT mq.record_verdicts(%s::bigint[], %s, %s, %s);
