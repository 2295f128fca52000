-- name: begin
-- The wait is well under the second after which Postgres looks for a deadlock.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET LOCAL lock_timeout = '300ms';

-- name: limit_time
-- The server ends an abandoned snapshot even if the producer hangs. Unlike a SELECT, this takes no snapshot.
SET LOCAL statement_timeout = {ms}; SET LOCAL idle_in_transaction_session_timeout = {ms};

-- name: snapshot
-- A standby's snapshot does not list the transactions that are running.
SELECT pg_snapshot_xmin(now)::text::bigint, pg_snapshot_xmax(now)::text::bigint,
       CASE WHEN NOT pg_is_in_recovery() OR pg_snapshot_xmin(now) = pg_snapshot_xmax(now)
            THEN ARRAY(SELECT pg_snapshot_xip(now)::text::bigint ORDER BY 1) END,
       CASE WHEN %s AND NOT pg_is_in_recovery() THEN (pg_current_wal_insert_lsn() - '0/0')::bigint END
FROM pg_current_snapshot() AS now;

-- name: roles
-- The roles whose rights this one has.
SELECT array_agg(oid ORDER BY oid) FROM pg_roles WHERE pg_has_role(oid, 'USAGE');

-- name: reach
-- Whether these names may mean something that changes by itself, and whether one may mean the user's own code.
WITH functions AS (
    SELECT oid >= 16384 AS is_added, provolatile, prolang > 13 AS has_body FROM pg_proc
    WHERE proname = ANY (%(names)s::name[]) OR oid IN (SELECT oprcode FROM pg_operator WHERE oprname = ANY (%(names)s::name[]))
)
SELECT EXISTS (SELECT FROM functions WHERE provolatile = 'v' OR (is_added AND provolatile = 's'))
       OR (%(reads)s AND EXISTS (
           SELECT FROM pg_class WHERE relname = ANY (%(names)s::name[]) AND oid >= 16384
           AND (relkind IN ('v', 'f', 'S') OR (relhassubclass AND EXISTS (SELECT FROM pg_foreign_table))))),
       EXISTS (SELECT FROM functions WHERE is_added AND has_body);

-- name: inner_types
-- For each table, the enum labels and composite fields at any depth of its columns' types.
WITH RECURSIVE used (relation, type) AS (
    SELECT attrelid, atttypid FROM pg_attribute WHERE attrelid = ANY (%s::oid[]) AND attnum > 0 AND atttypid >= 16384
    UNION
    SELECT relation, refobjid
    FROM used JOIN pg_type t ON t.oid = used.type
    JOIN pg_depend ON refclassid = 'pg_type'::regclass
     AND (classid, objid) IN (('pg_type'::regclass, t.oid), ('pg_class'::regclass, t.typrelid))
)
SELECT relation, array_agg(fact ORDER BY fact COLLATE "C")
FROM used JOIN pg_type t ON t.oid = used.type, LATERAL (
    SELECT format('%%s %%s', oid, enumlabel) FROM pg_enum WHERE enumtypid = t.oid
    UNION ALL
    SELECT format('%%s %%s %%s', attrelid, attnum, atttypid) FROM pg_attribute WHERE attrelid = t.typrelid AND attnum > 0
) AS facts (fact)
GROUP BY relation;

-- name: changed
-- Every transaction that was still open at the last snapshot, savepoints included, has an id of at least its xmin.
-- age() survives transaction id wraparound; a plain comparison does not.
age(xmin) BETWEEN 0 AND age({xid}::xid);

-- name: untracked
-- Tables that show rows whose changes xmin does not tell: those of a foreign table, or of another storage engine.
WITH RECURSIVE tree (root, relation) AS (
    SELECT oid, oid FROM unnest(%s::oid[]) AS oid
    UNION
    SELECT root, inhrelid FROM tree JOIN pg_inherits ON inhparent = relation
)
SELECT root, CASE c.relkind WHEN 'f' THEN format('the foreign table %%s', c.oid::regclass)
                            ELSE format('%%s, which is stored by %%s', c.oid::regclass, am.amname) END
FROM tree JOIN pg_class c ON c.oid = relation LEFT JOIN pg_am am ON am.oid = c.relam
WHERE c.relkind = 'f' OR (c.relkind = 'r' AND am.amhandler <> 'heap_tableam_handler'::regproc)
ORDER BY 1, 2;
