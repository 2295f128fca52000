-- name: begin
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: limit_time
-- The server ends an abandoned snapshot even if the producer hangs.
SELECT set_config('statement_timeout', %(ms)s, true), set_config('idle_in_transaction_session_timeout', %(ms)s, true);

-- name: snapshot
SELECT pg_snapshot_xmin(now)::text::bigint, pg_snapshot_xmax(now)::text::bigint FROM pg_current_snapshot() AS now;

-- name: changed
-- Every transaction that was still open at the last snapshot, savepoints included, has an id of at least its xmin.
-- age() survives transaction id wraparound; a plain comparison does not.
WHERE age(xmin) BETWEEN 0 AND age({xid}::xid);

-- name: conditions
-- What else a masked row must satisfy, beside its CHECKs: a partition takes it, and its generated columns compute.
SELECT 'the partition bounds', string_agg(format('(%%s)', coalesce(pg_get_partition_constraintdef(relid), 'true')), ' OR ')
FROM pg_partition_tree(%(table)s::oid) WHERE isleaf AND level > 0 HAVING count(*) > 0
UNION ALL
SELECT 'generated column ' || attname, format('ROW((%%s)::%%s)::text IS NOT NULL', pg_get_expr(adbin, adrelid), format_type(atttypid, atttypmod))
FROM pg_attrdef JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum) WHERE adrelid = %(table)s AND attgenerated <> '';

-- name: domain_checks
SELECT pg_get_constraintdef(oid) FROM pg_constraint WHERE contypid = to_regtype(%s);
