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

-- name: triggers
-- Each of the next three gives: what it is, whether this role may alter it, how to turn it off and how back on.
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
-- Replica mode accepts orphans, so each foreign key gets a query that looks for one.
SELECT k.conname, k.conrelid::regclass::text, k.confrelid::regclass::text,
       format('SELECT EXISTS (SELECT FROM %%s %%s c WHERE %%s AND NOT EXISTS (SELECT FROM %%s %%s p WHERE %%s))',
              CASE c.relkind WHEN 'r' THEN 'ONLY' END, k.conrelid::regclass, pairs.filled,
              CASE p.relkind WHEN 'r' THEN 'ONLY' END, k.confrelid::regclass, pairs.equal)
FROM pg_constraint k JOIN pg_class c ON c.oid = k.conrelid JOIN pg_class p ON p.oid = k.confrelid,
LATERAL (
    SELECT string_agg(format('c.%%I IS NOT NULL', ca.attname), ' AND ') AS filled,
           string_agg(format('p.%%I OPERATOR(%%s.%%s) c.%%I', pa.attname, o.oprnamespace::regnamespace, o.oprname, ca.attname), ' AND ') AS equal
    FROM unnest(k.conkey, k.confkey, k.conpfeqop) AS pair (child, parent, operator)
    JOIN pg_attribute ca ON (ca.attrelid, ca.attnum) = (k.conrelid, pair.child)
    JOIN pg_attribute pa ON (pa.attrelid, pa.attnum) = (k.confrelid, pair.parent)
    JOIN pg_operator o ON o.oid = pair.operator
) AS pairs
WHERE k.contype = 'f' AND k.conparentid = 0 AND k.convalidated AND ARRAY[k.conrelid, k.confrelid] && %(parts)s::oid[];

-- name: sequences
-- Through defaults as well: pg_get_serial_sequence() misses a sequence that no column owns.
WITH feeds AS (
    SELECT d.refobjid AS sequence, a.adrelid AS relation, a.adnum AS attnum
    FROM pg_attrdef a JOIN pg_depend d ON (d.classid, d.objid) = ('pg_attrdef'::regclass, a.oid)
    UNION
    SELECT objid, refobjid, refobjsubid FROM pg_depend WHERE classid = 'pg_class'::regclass AND deptype = 'i'
)
SELECT has_sequence_privilege(s.seqrelid, 'UPDATE') AND has_sequence_privilege(s.seqrelid, 'SELECT'),
       format('GRANT SELECT, UPDATE ON SEQUENCE %%s TO %%I', s.seqrelid::regclass, current_user),
       format('SELECT setval(%%1$s::oid::regclass, last::bigint) FROM (SELECT %%2$s(%%3$I) AS last FROM %%4$s WHERE %%3$I BETWEEN %%5$s AND %%6$s) t, %%7$s s'
              ' WHERE last %%8$s s.last_value OR (last = s.last_value AND NOT s.is_called)',
              s.seqrelid, CASE WHEN s.seqincrement > 0 THEN 'max' ELSE 'min' END, a.attname, relation::regclass,
              s.seqmin, s.seqmax, s.seqrelid::regclass, CASE WHEN s.seqincrement > 0 THEN '>' ELSE '<' END)
FROM feeds
JOIN pg_sequence s ON s.seqrelid = feeds.sequence
JOIN pg_attribute a ON (a.attrelid, a.attnum) = (relation, feeds.attnum)
JOIN pg_type t ON t.oid = a.atttypid
WHERE relation = ANY (%(tables)s::oid[]) AND t.typcategory = 'N';

-- name: materialized_views
-- Those that read a changed table, through any number of views, each after the ones that it reads.
WITH RECURSIVE reads AS (
    SELECT oid AS relation, 0 AS depth FROM unnest(%(parts)s::oid[]) AS oid
    UNION
    SELECT r.ev_class, depth + 1
    FROM reads
    JOIN pg_depend d ON (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, relation, 'pg_rewrite'::regclass)
    JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> relation AND r.ev_type = '1'
    WHERE depth < 100
)
SELECT pg_has_role(c.relowner, 'USAGE'), format('GRANT %%s TO %%I', c.relowner::regrole, current_user),
       format('REFRESH MATERIALIZED VIEW %%s', c.oid::regclass)
FROM reads JOIN pg_class c ON c.oid = relation
WHERE c.relkind = 'm'
GROUP BY c.oid, c.relowner ORDER BY max(depth);

-- name: unvalidated_checks
-- As in `triggers`. The source may hold old rows that a NOT VALID check would refuse as new ones.
SELECT conname::text, true, format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname),
       format('ALTER TABLE %%1$s ADD CONSTRAINT %%2$I %%3$s; COMMENT ON CONSTRAINT %%2$I ON %%1$s IS %%4$L',
              conrelid::regclass, conname, pg_get_constraintdef(k.oid), obj_description(k.oid, 'pg_constraint'))
FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
WHERE contype = 'c' AND NOT convalidated AND coninhcount = 0 AND conrelid = ANY (%(parts)s::oid[])
  AND pg_has_role(c.relowner, 'USAGE');
