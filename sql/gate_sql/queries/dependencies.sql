-- Objects from oid 16384 on are the database's own, not Postgres's.

-- name: objects
-- Relations by their relkind, and functions. `body` is that of a function which Postgres keeps as mere text.
SELECT oid, relkind::text, relname::text, oid::regclass::text, NULL
FROM pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p', 'v', 'm', 'f', 'S') AND relpersistence <> 't'
UNION ALL
SELECT p.oid, CASE WHEN p.probin LIKE '%dblink' THEN 'dblink' ELSE 'function' END, p.proname::text, p.oid::regproc::text,
       CASE WHEN l.lanname NOT IN ('c', 'internal') THEN p.prosrc END
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang WHERE p.oid >= 16384;

-- name: uses
-- A view stands for its rule, and a composite type for its fields. Reading a table reads its children.
SELECT coalesce(r.ev_class, c.reltype, d.objid), d.refobjid
FROM pg_depend d
LEFT JOIN pg_rewrite r ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid) AND r.ev_type = '1'
LEFT JOIN pg_class c ON (d.classid, d.objid) = ('pg_class'::regclass, c.oid) AND c.relkind = 'c'
WHERE d.objid >= 16384 AND d.refobjid >= 16384
  AND d.refclassid IN ('pg_class'::regclass, 'pg_proc'::regclass, 'pg_operator'::regclass, 'pg_type'::regclass)
  AND CASE d.refclassid WHEN 'pg_type'::regclass THEN d.classid = 'pg_type'::regclass OR c.oid IS NOT NULL
      WHEN 'pg_class'::regclass THEN d.deptype = 'n' AND d.classid NOT IN ('pg_class'::regclass, 'pg_constraint'::regclass)
      ELSE true END
UNION
SELECT inhparent, inhrelid FROM pg_inherits;

-- name: on_write
-- What is worked out when a row is written to a table: its CHECKs, indexes, generated columns and types.
WITH types AS (SELECT attrelid, atttypid FROM pg_attribute WHERE attrelid = ANY (%(parts)s::oid[]) AND atttypid >= 16384)
SELECT conrelid, oid FROM pg_constraint WHERE conrelid = ANY (%(parts)s::oid[]) AND contype = 'c'
UNION ALL
SELECT indrelid, indexrelid FROM pg_index WHERE indrelid = ANY (%(parts)s::oid[]) AND (indexprs IS NOT NULL OR indpred IS NOT NULL)
UNION ALL
SELECT adrelid, d.oid FROM pg_attrdef d JOIN pg_attribute ON (attrelid, attnum) = (adrelid, adnum)
WHERE adrelid = ANY (%(parts)s::oid[]) AND attgenerated <> ''
UNION ALL
SELECT * FROM types
UNION ALL
SELECT attrelid, oid FROM types JOIN pg_constraint ON contypid = atttypid;

-- name: subscriptions
-- Postgres 13 shows a subscription's oid only in the statistics.
SELECT srrelid, subname
FROM pg_subscription_rel JOIN pg_stat_subscription ON subid = srsubid JOIN pg_subscription USING (subname) WHERE subenabled;

-- name: foreign_tables_used
SELECT c.oid::regclass::text FROM pg_locks l JOIN pg_class c ON c.oid = l.relation
WHERE l.pid = pg_backend_pid() AND c.relkind = 'f';
