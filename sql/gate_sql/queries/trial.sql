-- What a masked row must satisfy. An expression names its columns only in its node tree, as `:varattno N`, and 0 is
-- the whole row. NOT VALID constraints are left out: rows load in spite of them.

-- name: columns
-- Each column's type without its domains, their validated CHECKs, and a generated column's expression and inputs.
WITH RECURSIVE layer AS (
    SELECT attnum, atttypid AS type, atttypmod AS modifier, false AS in_array
    FROM pg_attribute WHERE attrelid = %(table)s AND attnum > 0 AND NOT attisdropped
    UNION ALL
    SELECT attnum, CASE t.typtype WHEN 'd' THEN t.typbasetype ELSE t.typelem END,
           greatest(modifier, t.typtypmod), in_array OR t.typtype <> 'd'
    FROM layer JOIN pg_type t ON t.oid = layer.type WHERE t.typtype = 'd' OR t.typcategory = 'A'
)
SELECT a.attname::text,
       format_type(t.oid, bare.modifier) || CASE WHEN bare.in_array THEN '[]' ELSE '' END,
       (SELECT coalesce(json_agg(json_build_array(pg_get_expr(conbin, 0), layer.in_array) ORDER BY conname), '[]')
        FROM layer JOIN pg_constraint ON contypid = layer.type
        WHERE layer.attnum = a.attnum AND contype = 'c' AND convalidated),
       pg_get_expr(adbin, adrelid),
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = adrelid AND attnum > 0 AND adbin::text LIKE '%%:varattno ' || attnum || ' %%')
FROM layer AS bare
JOIN pg_type t ON t.oid = bare.type AND t.typtype <> 'd' AND t.typcategory <> 'A'
JOIN pg_attribute a ON (a.attrelid, a.attnum) = (%(table)s, bare.attnum)
LEFT JOIN pg_attrdef ON (adrelid, adnum) = (a.attrelid, a.attnum) AND a.attgenerated <> ''
ORDER BY a.attnum;

-- name: checks
-- The table's own and those that only some partition has. Objects that users make have an oid of five digits or more.
SELECT conrelid, conname::text, pg_get_expr(conbin, conrelid),
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = conrelid AND attnum > 0 AND NOT attisdropped AND (attnum = ANY (conkey) OR 0 = ANY (conkey))),
       conbin::text ~ 'funcid \d{5}'
FROM pg_constraint
WHERE conrelid = ANY (%(parts)s::oid[]) AND contype = 'c' AND convalidated AND (conrelid = %(table)s OR coninhcount = 0)
ORDER BY conname, conrelid;

-- name: indexes
-- Those that can refuse a row: the unique ones, and any that computes something.
SELECT i.indrelid, c.relname::text, i.indisunique, i.indexprs IS NOT NULL, pg_get_expr(i.indpred, i.indrelid),
       pg_get_indexdef(i.indexrelid) LIKE '%% NULLS NOT DISTINCT%%',
       (SELECT json_agg(json_build_array(pg_get_indexdef(i.indexrelid, place, false),
                                         nullif(i.indcollation[place - 1], 0)::regcollation::text) ORDER BY place)
        FROM generate_series(1, i.indnkeyatts) AS place),
       ARRAY(SELECT attname::text FROM pg_attribute
             WHERE attrelid = i.indrelid AND attnum > 0 AND NOT attisdropped
               AND (attnum = ANY (i.indkey[0:i.indnkeyatts - 1])
                    OR concat(i.indexprs::text, i.indpred::text) ~ (':varattno (0|' || attnum || ') ')))
FROM pg_index i JOIN pg_class c ON c.oid = i.indexrelid
WHERE i.indrelid = ANY (%(parts)s::oid[]) AND i.indisready AND NOT c.relispartition
  AND (i.indisunique OR i.indexprs IS NOT NULL OR i.indpred IS NOT NULL)
ORDER BY c.relname;

-- name: partition_columns
SELECT DISTINCT attname::text FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid AND attnum > 0
WHERE partrelid = ANY (%(parts)s::oid[])
  AND (attnum = ANY (partattrs) OR partexprs::text LIKE '%%:varattno ' || attnum || ' %%');

-- name: bounds
SELECT oid, relkind <> 'p', coalesce(pg_get_partition_constraintdef(oid), 'true')
FROM pg_class WHERE oid = ANY (%(parts)s::oid[]) AND relispartition ORDER BY oid;

-- name: scans
-- How often this transaction has read these tables, directly or by an index.
SELECT coalesce(sum(pg_stat_get_xact_numscans(oid)), 0)
FROM (SELECT unnest(%(tables)s::oid[]) UNION ALL SELECT indexrelid FROM pg_index WHERE indrelid = ANY (%(tables)s::oid[])) AS read (oid);

-- name: decodes
-- Fails if a row cannot be sent as UTF-8.
SELECT count(convert_to(ROW(whole.*)::text, 'UTF8')) FROM {rows} AS whole;
