-- name: readers
-- Each with a query for its last value and whether that was used, or NULL if this role cannot tell.
SELECT n.nspname, c.relname, CASE
    WHEN c.relpersistence = 'u' AND pg_is_in_recovery() THEN NULL
    WHEN has_sequence_privilege(s.seqrelid, 'SELECT') AND has_schema_privilege(n.oid, 'USAGE')
        THEN format('SELECT last_value, is_called FROM %I.%I', n.nspname, c.relname)
    WHEN has_sequence_privilege(s.seqrelid, 'SELECT, USAGE')
        THEN format('SELECT coalesce(last, %s), last IS NOT NULL FROM pg_sequence_last_value(%s::oid) AS last', s.seqstart, c.oid)
    END
FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relpersistence <> 't' AND NOT (n.nspname = 'mq' AND coalesce(obj_description(n.oid, 'pg_namespace'), '') LIKE 'gate: %')
ORDER BY 1, 2;

-- name: counters
SELECT c.oid, n.nspname, c.relname, s.seqincrement, s.seqmin, s.seqmax,
       CASE WHEN NOT (has_sequence_privilege(c.oid, 'UPDATE') AND has_sequence_privilege(c.oid, 'SELECT'))
            THEN format('GRANT SELECT, UPDATE ON SEQUENCE %s TO %I', c.oid::regclass, current_user) END
FROM pg_sequence s JOIN pg_class c ON c.oid = s.seqrelid JOIN pg_namespace n ON n.oid = c.relnamespace
WHERE c.relpersistence <> 't';

-- name: feeds
-- For each column of numbers, what may fill it: its default, its domain, and a sequence that it owns.
SELECT a.attrelid, a.attname, feed.oid
FROM pg_attribute a JOIN pg_type t ON t.oid = a.atttypid, LATERAL (
    SELECT oid FROM pg_attrdef WHERE (adrelid, adnum) = (a.attrelid, a.attnum)
    UNION ALL
    SELECT t.oid WHERE t.typtype = 'd'
    UNION ALL
    SELECT objid FROM pg_depend JOIN pg_sequence ON seqrelid = objid
    WHERE (classid, refclassid, refobjid, refobjsubid) = ('pg_class'::regclass, 'pg_class'::regclass, a.attrelid, a.attnum)
) AS feed
WHERE a.attrelid = ANY (%s::oid[]) AND a.attnum > 0 AND NOT a.attisdropped AND t.typcategory = 'N';
