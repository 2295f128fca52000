-- name: read_to_the_end
-- A cursor's plan would otherwise favour its first rows.
SELECT set_config('cursor_tuple_fraction', '1', true);

-- name: chains
-- The limit bounds the server's memory.
WITH RECURSIVE found AS (
    {start}
    UNION
    SELECT {next}.gate_address, {onward} FROM found AS {found} JOIN ({all}) AS {next} ON {equal}
)
SELECT gate_address FROM found LIMIT {most};

-- name: partitions
SELECT c.oid, n.nspname, c.relname
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.oid = ANY (%s::oid[]) AND c.relispartition AND c.relkind <> 'p';

-- name: partition_bounds
SELECT coalesce(pg_get_partition_constraintdef(%s::oid), 'true');

-- name: pinned
-- Columns that cannot simply be set to NULL: those that choose a partition or feed a generated column, and those of
-- a MATCH FULL key unless all of its columns can go together.
WITH pinned (relation, attnum) AS (
    SELECT partrelid, unnest(partattrs) FROM pg_partitioned_table
    UNION ALL
    SELECT partrelid, attnum FROM pg_partitioned_table JOIN pg_attribute ON attrelid = partrelid
    WHERE partexprs::text LIKE '%%:varattno ' || attnum || ' %%'
    UNION ALL
    SELECT adrelid, a.attnum
    FROM pg_attrdef
    JOIN pg_attribute made ON (made.attrelid, made.attnum) = (adrelid, adnum) AND made.attgenerated <> ''
    JOIN pg_attribute a ON a.attrelid = adrelid AND adbin::text LIKE '%%:varattno ' || a.attnum || ' %%'
    WHERE made.attnotnull
    UNION ALL
    SELECT conrelid, unnest(conkey) FROM pg_constraint k
    WHERE confmatchtype = 'f' AND cardinality(conkey) > 1 AND (
        EXISTS (SELECT FROM pg_attribute WHERE attrelid = conrelid AND attnum = ANY (conkey) AND attnotnull)
        OR EXISTS (SELECT FROM pg_constraint other
                   WHERE other.conrelid = k.conrelid AND other.contype = 'f' AND other.conkey <> k.conkey
                     AND other.conkey && k.conkey)
    )
)
SELECT relation, attname FROM pinned JOIN pg_attribute a ON (a.attrelid, a.attnum) = (relation, pinned.attnum)
WHERE relation = ANY (%s::oid[]);

-- name: equalities
-- An extension's type, such as citext, has its own equality, which the role's search path may not reach.
SELECT t.typname, n.nspname
FROM pg_operator o JOIN pg_type t ON t.oid = o.oprleft JOIN pg_namespace n ON n.oid = o.oprnamespace
WHERE o.oprname = '=' AND o.oprleft = o.oprright AND n.oid = t.typnamespace AND n.nspname <> 'pg_catalog';

-- name: collations
SELECT attrelid, attname, n.nspname, c.collname
FROM pg_attribute JOIN pg_collation c ON c.oid = attcollation JOIN pg_namespace n ON n.oid = c.collnamespace
WHERE attrelid = ANY (%s::oid[]) AND c.collname <> 'default';

-- name: heirs
SELECT inhrelid, inhparent FROM pg_inherits WHERE inhrelid = ANY (%s::oid[]);
