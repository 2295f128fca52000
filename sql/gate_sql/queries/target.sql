-- name: lock
SELECT pg_advisory_xact_lock(hashtext('gate sync'));

-- name: may_keep_state
SELECT CASE WHEN to_regnamespace('gate') IS NULL AND NOT has_database_privilege(current_database(), 'CREATE')
    THEN format('GRANT CREATE ON DATABASE %I TO %I', current_database(), current_user)
    WHEN NOT has_database_privilege(current_database(), 'TEMPORARY')
    THEN format('GRANT TEMPORARY ON DATABASE %I TO %I', current_database(), current_user)
    WHEN NOT has_schema_privilege(to_regnamespace('gate'), 'USAGE')
    THEN format('GRANT USAGE ON SCHEMA gate TO %1$I; GRANT ALL ON ALL TABLES IN SCHEMA gate TO %1$I', current_user) END;

-- name: cursors
SELECT entity, cursor FROM gate.cursors;

-- name: save_cursors
INSERT INTO gate.cursors (entity, cursor) SELECT * FROM unnest(%s::text[], %s::text[])
ON CONFLICT (entity) DO UPDATE SET cursor = excluded.cursor, synced_at = now();

-- name: last_round
SELECT offered, standing FROM gate.rounds WHERE scope = %s;

-- name: save_round
INSERT INTO gate.rounds VALUES (%(scope)s, %(offered)s, %(standing)s)
ON CONFLICT (scope) DO UPDATE SET offered = excluded.offered, standing = excluded.standing;

-- name: advance_round
UPDATE gate.rounds SET standing = %(standing)s WHERE scope = %(scope)s;

-- name: forget_cursor
DELETE FROM gate.cursors WHERE entity = %s;

-- name: triggers
-- This and the next two give: what it is, whether this role may alter it, how to turn it off and how back on.
WITH firing AS (
    SELECT 'TRIGGER' AS kind, tgname AS name, tgrelid AS relation, tgenabled AS mode FROM pg_trigger WHERE NOT tgisinternal
    UNION ALL
    SELECT 'RULE', rulename, ev_class, ev_enabled FROM pg_rewrite
)
SELECT format('%%s %%I on %%s', lower(kind), name, relation::regclass), pg_has_role(c.relowner, 'USAGE'),
       format('ALTER TABLE ONLY %%s DISABLE %%s %%I', relation::regclass, kind, name),
       format('ALTER TABLE ONLY %%s ENABLE %%s %%s %%I', relation::regclass,
              CASE mode WHEN 'A' THEN 'ALWAYS' WHEN 'R' THEN 'REPLICA' END, kind, name)
FROM firing JOIN pg_class c ON c.oid = relation
WHERE relation = ANY (%(parts)s::oid[])
  AND mode IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END::"char");

-- name: foreign_keys
SELECT format('foreign key %%I on %%s', conname, conrelid::regclass), pg_has_role(c.relowner, 'USAGE'),
       format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
       format('ALTER TABLE %%1$s ADD CONSTRAINT %%2$I %%3$s; COMMENT ON CONSTRAINT %%2$I ON %%1$s IS %%4$L',
              conrelid::regclass, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))
FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
WHERE contype = 'f' AND conparentid = 0 AND ARRAY[conrelid, confrelid] && %(parts)s::oid[];

-- name: indexes
-- Only those that their definition alone brings back exactly, and that nothing else depends on.
SELECT i.indexrelid::regclass::text, true,
       CASE WHEN k.oid IS NULL THEN format('DROP INDEX %%s', i.indexrelid::regclass)
            ELSE format('ALTER TABLE %%s DROP CONSTRAINT %%I', i.indrelid::regclass, k.conname) END,
       CASE WHEN k.oid IS NULL THEN pg_get_indexdef(i.indexrelid)
            ELSE format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', i.indrelid::regclass, k.conname, pg_get_constraintdef(k.oid)) END
FROM pg_index i
JOIN pg_class x ON x.oid = i.indexrelid
LEFT JOIN pg_constraint k ON k.conindid = i.indexrelid AND k.contype <> 'f'
WHERE i.indrelid = ANY (%(parts)s::oid[]) AND pg_has_role(x.relowner, 'USAGE') AND has_schema_privilege(x.relnamespace, 'CREATE')
  AND x.relkind = 'i' AND NOT x.relispartition AND x.reltablespace = 0 AND x.reloptions IS NULL
  AND i.indisvalid AND NOT i.indisclustered AND NOT i.indisreplident
  AND NOT EXISTS (SELECT FROM pg_description WHERE objoid IN (x.oid, k.oid))
  AND NOT EXISTS (SELECT FROM pg_depend WHERE refobjid IN (x.oid, k.oid) AND deptype = 'n');

-- name: orphan_checks
-- Replica mode accepts orphans, so each foreign key gets the end of a query for them.
-- The parent's collation says what is equal. A temporal key's period must be covered by its parents' periods.
SELECT k.conname, k.conrelid::regclass::text, k.confrelid::regclass::text,
       format('FROM %%s %%s c WHERE %%s AND NOT EXISTS (SELECT FROM %%s %%s p WHERE %%s %%s)',
              CASE c.relkind WHEN 'r' THEN 'ONLY' END, k.conrelid::regclass, pairs.filled,
              CASE p.relkind WHEN 'r' THEN 'ONLY' END, k.confrelid::regclass, pairs.equal,
              CASE WHEN to_jsonb(k) ->> 'conperiod' = 'true' THEN pairs.covered END),
       k.conrelid, k.confrelid, pairs.equal, pairs.referenced
FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_class p ON p.oid = k.confrelid,
LATERAL (
    SELECT string_agg(format('c.%%I IS NOT NULL', ca.attname), ' AND ') AS filled, array_agg(pa.attname::text) AS referenced,
           string_agg(format('p.%%I OPERATOR(%%s.%%s) c.%%I %%s', pa.attname, o.oprnamespace::regnamespace, o.oprname, ca.attname,
                             'COLLATE ' || nullif(nullif(pa.attcollation, ca.attcollation), 0)::regcollation), ' AND ') AS equal,
           min(format('HAVING c.%%I OPERATOR(pg_catalog.<@) pg_catalog.range_agg(p.%%I)', ca.attname, pa.attname))
               FILTER (WHERE place = cardinality(k.conkey)) AS covered
    FROM unnest(k.conkey, k.confkey, k.conpfeqop) WITH ORDINALITY AS pair (child, parent, operator, place)
    JOIN pg_attribute ca ON (ca.attrelid, ca.attnum) = (k.conrelid, pair.child)
    JOIN pg_attribute pa ON (pa.attrelid, pa.attnum) = (k.confrelid, pair.parent)
    JOIN pg_operator o ON o.oid = pair.operator
) AS pairs
WHERE k.contype = 'f' AND k.conparentid = 0 AND k.convalidated AND ARRAY[k.conrelid, k.confrelid] && %(parts)s::oid[];

-- name: materialized_views
SELECT oid, oid::regclass::text, relispopulated,
       CASE WHEN NOT pg_has_role(relowner, 'USAGE') THEN format('GRANT %s TO %I', relowner::regrole, current_user) END
FROM pg_class WHERE relkind = 'm' ORDER BY 2;

-- name: table_checks
-- A CHECK, or a NOT NULL that is NOT VALID, with how to take it off and put it back. An inherited one goes at its root.
WITH RECURSIVE lineage (relation) AS (
    SELECT unnest(%(parts)s::oid[]) UNION SELECT inhparent FROM pg_inherits JOIN lineage ON inhrelid = relation
)
SELECT k.oid, format('constraint %%I on %%s', conname, conrelid::regclass), convalidated,
       format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
       format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(k.oid)),
       format('COMMENT ON CONSTRAINT %%I ON %%s IS %%L', conname, conrelid::regclass, obj_description(k.oid, 'pg_constraint'))
FROM lineage JOIN pg_constraint k ON conrelid = relation JOIN pg_class c ON c.oid = conrelid
WHERE (contype = 'c' OR (contype = 'n' AND NOT convalidated)) AND coninhcount = 0 AND pg_has_role(c.relowner, 'USAGE');

-- name: domain_checks
-- As in `table_checks`, for the given types.
SELECT k.oid, format('constraint %%I on domain %%s', conname, contypid::regtype), convalidated,
       format('ALTER DOMAIN %%s DROP CONSTRAINT %%I', contypid::regtype, conname),
       format('ALTER DOMAIN %%s ADD CONSTRAINT %%I %%s', contypid::regtype, conname, pg_get_constraintdef(k.oid)),
       format('COMMENT ON CONSTRAINT %%I ON DOMAIN %%s IS %%L', conname, contypid::regtype, obj_description(k.oid, 'pg_constraint'))
FROM pg_constraint k JOIN pg_type t ON t.oid = contypid
WHERE contype = 'c' AND contypid = ANY (%(types)s::oid[]) AND pg_has_role(t.typowner, 'USAGE');

-- name: cloned_triggers
-- As in `triggers`. Before Postgres 15 only a superuser can turn off a partition's clone, so its original goes instead.
SELECT format('trigger %%I on %%s', t.tgname, t.tgrelid::regclass), pg_has_role(c.relowner, 'USAGE'),
       format('DROP TRIGGER %%I ON %%s', t.tgname, t.tgrelid::regclass),
       concat_ws('; ', pg_get_triggerdef(t.oid), family.modes,
                 format('COMMENT ON TRIGGER %%I ON %%s IS %%L', t.tgname, t.tgrelid::regclass, obj_description(t.oid, 'pg_trigger')))
FROM pg_trigger t JOIN pg_class c ON c.oid = t.tgrelid, LATERAL (
    SELECT bool_or(tgisinternal AND tgenabled IN ('A', CASE current_setting('session_replication_role') WHEN 'replica' THEN 'R' ELSE 'O' END::"char")) AS fires,
           string_agg(format('ALTER TABLE ONLY %%s %%s TRIGGER %%I', tgrelid::regclass,
                             CASE tgenabled WHEN 'A' THEN 'ENABLE ALWAYS' WHEN 'R' THEN 'ENABLE REPLICA' ELSE 'DISABLE' END, tgname), '; ')
               FILTER (WHERE tgenabled <> 'O') AS modes
    FROM pg_partition_tree(t.tgrelid) JOIN pg_trigger ON tgrelid = relid AND tgname = t.tgname
) AS family
WHERE t.tgrelid = ANY (%(parts)s::oid[]) AND c.relkind = 'p' AND NOT t.tgisinternal AND family.fires;

-- name: replica_identities
-- As in `triggers`. A published table refuses a DELETE unless it can say which row went.
SELECT format('the publication of %%s', c.oid::regclass), pg_has_role(c.relowner, 'USAGE'),
       format('ALTER TABLE %%s REPLICA IDENTITY FULL', c.oid::regclass),
       format('ALTER TABLE %%s REPLICA IDENTITY %%s', c.oid::regclass, CASE c.relreplident WHEN 'n' THEN 'NOTHING' ELSE 'DEFAULT' END)
FROM pg_class c
WHERE c.oid = ANY (%(parts)s::oid[]) AND c.relkind = 'r' AND c.relreplident <> 'f'
  AND (c.relreplident = 'n' OR NOT EXISTS (
      SELECT FROM pg_index WHERE indrelid = c.oid AND indimmediate AND CASE c.relreplident WHEN 'd' THEN indisprimary ELSE indisreplident END))
  AND EXISTS (SELECT FROM pg_publication JOIN pg_publication_tables USING (pubname)
              JOIN pg_namespace n ON nspname = schemaname JOIN pg_class p ON (p.relnamespace, p.relname) = (n.oid, tablename)
              WHERE pubdelete AND p.oid = ANY (%(parts)s::oid[]));
