-- name: fingerprint
-- Any change of a definition writes or deletes a row in one of these catalogs.
SELECT count(*) || ' ' || sum(hashtext(xmin::text)) FROM (
    SELECT xmin FROM pg_class UNION ALL SELECT xmin FROM pg_attribute WHERE attrelid >= 16384
    UNION ALL SELECT xmin FROM pg_attrdef UNION ALL SELECT xmin FROM pg_constraint UNION ALL SELECT xmin FROM pg_index
    UNION ALL SELECT xmin FROM pg_type UNION ALL SELECT xmin FROM pg_enum UNION ALL SELECT xmin FROM pg_proc
    UNION ALL SELECT xmin FROM pg_rewrite UNION ALL SELECT xmin FROM pg_trigger UNION ALL SELECT xmin FROM pg_policy
    UNION ALL SELECT xmin FROM pg_namespace UNION ALL SELECT xmin FROM pg_sequence UNION ALL SELECT xmin FROM pg_depend
    UNION ALL SELECT xmin FROM pg_extension UNION ALL SELECT xmin FROM pg_collation UNION ALL SELECT xmin FROM pg_operator
    UNION ALL SELECT xmin FROM pg_statistic_ext UNION ALL SELECT xmin FROM pg_ts_config UNION ALL SELECT xmin FROM pg_ts_dict
    UNION ALL SELECT xmin FROM pg_ts_config_map
) AS catalogs;

-- name: own_schemas
SELECT nspname FROM pg_namespace
WHERE nspname IN ('mq', 'gate') AND coalesce(obj_description(oid, 'pg_namespace'), '') LIKE 'gate: %';

-- name: closed_parts
-- Tables and partitions that pg_dump may not lock, each with its name as a pattern.
SELECT c.oid, format('"%%s"."%%s"', replace(n.nspname, '"', '""'), replace(c.relname, '"', '""')),
       c.relkind <> 'f' AND NOT (has_table_privilege(c.oid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE')),
       format('GRANT SELECT ON %%I.%%I TO %%I', n.nspname, c.relname, current_user)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid = ANY (%s::oid[]);

-- name: users_of
-- Every object that uses one of these, at any depth. A view stands for its rule.
WITH RECURSIVE users (oid) AS (
    SELECT unnest(%s::oid[])
    UNION
    SELECT coalesce(r.ev_class, d.objid) FROM users JOIN pg_depend d ON d.refobjid = users.oid
    LEFT JOIN pg_rewrite r ON (d.classid, d.objid) = ('pg_rewrite'::regclass, r.oid) AND r.ev_type = '1'
)
SELECT oid FROM users;

-- name: structure
-- What a migration leaves behind, in words that do not depend on the server's version.
SELECT format('%%s %%s %%s %%s', attrelid::regclass, attname, format_type(atttypid, atttypmod), attnotnull)
FROM pg_attribute WHERE attrelid = ANY (%(tables)s::oid[]) AND attnum > 0 AND NOT attisdropped
UNION ALL
SELECT format('%%s %%s %%s', conrelid::regclass, conname, contype)
FROM pg_constraint WHERE conrelid = ANY (%(tables)s::oid[]) AND contype <> 'n' AND conparentid = 0
UNION ALL
SELECT format('%%s %%s', indrelid::regclass, indexrelid::regclass) FROM pg_index WHERE indrelid = ANY (%(tables)s::oid[]) AND indisvalid
UNION ALL
SELECT format('%%s %%s', tgrelid::regclass, tgname) FROM pg_trigger WHERE tgrelid = ANY (%(tables)s::oid[]) AND NOT tgisinternal;

-- name: is_empty
SELECT NOT EXISTS (
    SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    WHERE c.relkind IN ('r', 'p', 'v', 'm', 'f') AND n.nspname <> 'information_schema' AND n.nspname NOT LIKE 'pg\_%'
      AND NOT (n.nspname IN ('mq', 'gate') AND coalesce(obj_description(n.oid, 'pg_namespace'), '') LIKE 'gate: %')
      AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = ('pg_class'::regclass, c.oid, 'e'))
);

-- name: followed_digest
SELECT digest FROM gate.definitions;

-- name: followed
SELECT items::text FROM gate.definitions;

-- name: follow
WITH old AS (DELETE FROM gate.definitions WHERE digest <> %(digest)s)
INSERT INTO gate.definitions VALUES (%(digest)s, %(items)s::jsonb) ON CONFLICT (digest) DO NOTHING;

-- name: missing_extensions
SELECT wanted FROM unnest(%s::text[]) AS wanted WHERE wanted NOT IN (SELECT name FROM pg_available_extensions);

-- name: relations
SELECT n.nspname, c.relname, c.oid FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.oid >= 16384;

-- name: attachments
-- What goes, or stands in the way, when relations are dropped, named as pg_dump names it, in the order to make it again.
WITH RECURSIVE readers (oid, depth) AS (
    SELECT unnest(%(dropped)s::oid[]), 0
    UNION
    SELECT r.ev_class, depth + 1 FROM readers
    JOIN pg_depend d ON (d.refclassid, d.refobjid, d.classid) = ('pg_class'::regclass, readers.oid, 'pg_rewrite'::regclass)
    JOIN pg_rewrite r ON r.oid = d.objid AND r.ev_class <> readers.oid AND r.ev_type = '1'
    WHERE depth < 100
), found (turn, host, kind, name, make, unmake) AS (
    SELECT max(depth), c.oid, kind, c.relname::text,
           format('CREATE %%s %%s %%s AS %%s %%s', kind, c.oid::regclass, 'WITH (' || array_to_string(c.reloptions, ', ') || ')',
                  rtrim(pg_get_viewdef(c.oid), ';'), CASE c.relkind WHEN 'm' THEN 'WITH NO DATA' END),
           format('DROP %%s %%s', kind, c.oid::regclass)
    FROM readers JOIN pg_class c USING (oid), LATERAL (SELECT CASE c.relkind WHEN 'm' THEN 'MATERIALIZED VIEW' ELSE 'VIEW' END) AS k (kind)
    WHERE depth > 0 GROUP BY c.oid, c.relname, c.relkind, c.reloptions, kind
    UNION ALL
    SELECT 101, indrelid, 'INDEX', x.relname, replace(pg_get_indexdef(x.oid), ' ON ONLY ', ' ON '), NULL
    FROM pg_index JOIN pg_class x ON x.oid = indexrelid
    WHERE indrelid IN (SELECT oid FROM readers) AND NOT x.relispartition
      AND NOT EXISTS (SELECT FROM pg_constraint WHERE conindid = x.oid AND contype <> 'f')
    UNION ALL
    SELECT CASE contype WHEN 'f' THEN 102 ELSE 101 END, conrelid, CASE contype WHEN 'f' THEN 'FK CONSTRAINT' ELSE 'CONSTRAINT' END,
           c.relname || ' ' || conname,
           format('ALTER TABLE %%s ADD CONSTRAINT %%I %%s', conrelid::regclass, conname, pg_get_constraintdef(k.oid)),
           CASE contype WHEN 'f' THEN format('ALTER TABLE %%s DROP CONSTRAINT %%I', conrelid::regclass, conname) END
    FROM pg_constraint k JOIN pg_class c ON c.oid = conrelid
    WHERE contype IN ('p', 'u', 'x', 'f') AND conparentid = 0
      AND (conrelid = ANY (%(dropped)s::oid[]) OR confrelid = ANY (%(altered)s::oid[]))
    UNION ALL
    SELECT 103, tgrelid, 'TRIGGER', c.relname || ' ' || tgname, pg_get_triggerdef(t.oid), NULL
    FROM pg_trigger t JOIN pg_class c ON c.oid = tgrelid
    WHERE tgrelid IN (SELECT oid FROM readers) AND NOT tgisinternal AND tgparentid = 0
)
SELECT kind, n.nspname, name, c.relname, host, make, unmake
FROM found JOIN pg_class c ON c.oid = host JOIN pg_namespace n ON n.oid = c.relnamespace ORDER BY turn;

-- name: privileges
-- Each object's owner, and what others may do to it, as the middle of a GRANT.
WITH objects (oid, kind, name, owner, acl, attname) AS (
    SELECT c.oid, CASE c.relkind WHEN 'S' THEN 'SEQUENCE' ELSE 'TABLE' END, c.oid::regclass::text, c.relowner, c.relacl, NULL::name
    FROM pg_class c WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'S') AND c.relpersistence <> 't'
    UNION ALL
    SELECT c.oid, 'TABLE', c.oid::regclass::text, c.relowner, attacl, attname
    FROM pg_attribute JOIN pg_class c ON c.oid = attrelid WHERE c.oid >= 16384 AND attacl IS NOT NULL AND NOT attisdropped
    UNION ALL
    SELECT oid, 'ROUTINE', oid::regprocedure::text, proowner, coalesce(proacl, acldefault('f', proowner)), NULL FROM pg_proc WHERE oid >= 16384
    UNION ALL
    SELECT oid, 'TYPE', oid::regtype::text, typowner, coalesce(typacl, acldefault('T', typowner)), NULL
    FROM pg_type WHERE oid >= 16384 AND typtype IN ('e', 'd', 'r')
    UNION ALL
    SELECT oid, 'SCHEMA', oid::regnamespace::text, nspowner, nspacl, NULL FROM pg_namespace WHERE nspname !~ '^pg_'
)
SELECT o.oid, kind, name, owner::regrole::text, attname, privilege_type,
       CASE grantee WHEN 0 THEN 'PUBLIC' ELSE grantee::regrole::text END, is_grantable
FROM objects o LEFT JOIN aclexplode(nullif(acl, '{}')) ON grantee <> owner;

-- name: extension_schema
SELECT quote_ident(extname), extnamespace::regnamespace::text FROM pg_extension WHERE extname = %s;
