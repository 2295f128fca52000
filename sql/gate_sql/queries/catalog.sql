-- pg_catalog throughout: information_schema hides constraints from a role that has only SELECT.

-- name: tables
-- A partition is read through its root. An inheritance child is a table of its own.
SELECT c.oid, n.nspname, c.relname, c.relkind = 'p', tree.parts, tree.bytes,
       has_schema_privilege(n.oid, 'USAGE') AND has_table_privilege(c.oid, 'SELECT')
FROM pg_class c
JOIN pg_namespace n ON n.oid = c.relnamespace,
LATERAL (
    SELECT array_agg(p.oid ORDER BY p.oid) AS parts, coalesce(sum(pg_relation_size(p.oid)), 0)::bigint AS bytes
    FROM (SELECT relid::oid FROM pg_partition_tree(c.oid) UNION SELECT c.oid) AS p (oid)
) AS tree
WHERE c.relkind IN ('r', 'p') AND NOT c.relispartition AND c.relpersistence <> 't'
  AND n.nspname <> 'information_schema' AND n.nspname NOT LIKE 'pg\_%'
  AND NOT (n.nspname IN ('mq', 'gate') AND coalesce(obj_description(n.oid, 'pg_namespace'), '') LIKE 'gate: %')
  AND NOT EXISTS (SELECT FROM pg_depend d WHERE (d.classid, d.objid, d.deptype) = ('pg_class'::regclass, c.oid, 'e'))
ORDER BY n.nspname, c.relname;

-- name: partitions
SELECT c.oid, n.nspname, c.relname,
       ARRAY(SELECT wanted FROM unnest(ARRAY['SELECT', 'DELETE']) AS wanted
             WHERE has_table_privilege(c.oid, wanted) AND has_schema_privilege(n.oid, 'USAGE') AND NOT c.relrowsecurity)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = ANY (%s::oid[]) AND c.relispartition AND c.relkind <> 'p'
ORDER BY n.nspname, c.relname;

-- name: columns
WITH RECURSIVE layer AS (
    SELECT attrelid, attnum, atttypid AS type, atttypmod AS modifier, false AS is_array, attnotnull AND NOT EXISTS (
        SELECT FROM pg_constraint WHERE (conrelid, conkey[1], contype) = (attrelid, attnum, 'n') AND NOT convalidated
    ) AS not_null
    FROM pg_attribute WHERE attrelid = ANY (%s::oid[]) AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attrelid, attnum, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
           greatest(modifier, t.typtypmod), is_array OR t.typtype <> 'd', not_null OR (t.typnotnull AND NOT is_array)
    FROM layer JOIN pg_type t ON t.oid = layer.type WHERE t.typtype = 'd' OR t.typcategory = 'A'
)
SELECT a.attrelid, a.attname, format_type(a.atttypid, a.atttypmod),
       CASE t.typtype WHEN 'c' THEN 'composite' WHEN 'r' THEN 'range' WHEN 'm' THEN 'range' ELSE t.typname END,
       CASE WHEN t.typname IN ('varchar', 'bpchar') AND modifier > 4 THEN modifier - 4 END,
       is_array, not_null, a.attgenerated <> '',
       ARRAY(SELECT enumlabel::text FROM pg_enum WHERE enumtypid = t.oid ORDER BY enumsortorder), a.attnum,
       coalesce((SELECT oid::regcollation::text FROM pg_collation WHERE oid = a.attcollation AND NOT collisdeterministic), ''),
       -- The modifier holds the precision, and in its last 11 bits a scale that may be negative.
       CASE WHEN t.typname = 'numeric' AND modifier > 4 THEN ((modifier - 4) >> 16) - ((((modifier - 4) & 2047) # 1024) - 1024) END
FROM layer JOIN pg_attribute a USING (attrelid, attnum) JOIN pg_type t ON t.oid = layer.type
WHERE t.typtype <> 'd' AND t.typcategory <> 'A'
ORDER BY a.attrelid, a.attnum;

-- name: unique_indexes
-- Best key first. An index on an expression names its columns only in the expression's node tree.
SELECT i.indrelid,
       i.indisunique AND i.indisvalid AND i.indpred IS NULL AND i.indexprs IS NULL,
       ARRAY(SELECT attname::text FROM unnest(i.indkey[0:i.indnkeyatts - 1]) WITH ORDINALITY AS k (attnum, place)
             JOIN pg_attribute a ON (a.attrelid, a.attnum) = (i.indrelid, k.attnum) ORDER BY place),
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = i.indrelid AND i.indexprs::text LIKE '%%:varattno ' || attnum || ' %%'),
       pg_get_indexdef(i.indexrelid) LIKE '%% NULLS NOT DISTINCT%%'
FROM pg_index i
WHERE i.indrelid = ANY (%s::oid[]) AND (i.indisunique OR i.indisexclusion)
ORDER BY i.indisprimary DESC, i.indnkeyatts, i.indexrelid::regclass::text;

-- name: constraints
SELECT c.conrelid, c.conname, c.confrelid, pg_get_expr(c.conbin, c.conrelid),
       ARRAY(SELECT attname::text FROM unnest(c.conkey) WITH ORDINALITY AS k (attnum, place)
             JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.conrelid, k.attnum) ORDER BY place),
       ARRAY(SELECT attname::text FROM unnest(c.confkey) WITH ORDINALITY AS k (attnum, place)
             JOIN pg_attribute a ON (a.attrelid, a.attnum) = (c.confrelid, k.attnum) ORDER BY place)
FROM pg_constraint c
WHERE c.conrelid = ANY (%s::oid[]) AND (c.contype = 'f' OR (c.contype = 'c' AND c.convalidated)) AND c.conparentid = 0
ORDER BY c.conname;

-- name: access
-- The statement that would give this role what it lacks on each table.
SELECT c.oid, CASE
    WHEN NOT has_schema_privilege(n.oid, 'USAGE')
        THEN format('GRANT USAGE ON SCHEMA %%I TO %%I; ', n.nspname, current_user) ELSE '' END
    || format('GRANT %%s ON %%I.%%I TO %%I', array_to_string(%(privileges)s::text[], ', '), n.nspname, c.relname, current_user)
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = ANY (%(tables)s::oid[]) AND NOT (
    has_schema_privilege(n.oid, 'USAGE')
    AND (SELECT bool_and(has_table_privilege(c.oid, wanted)) FROM unnest(%(privileges)s::text[]) AS wanted)
);

-- name: hidden_rows
SELECT oid, format('ALTER ROLE %%I BYPASSRLS', current_user) FROM unnest(%s::oid[]) AS oid WHERE row_security_active(oid);
