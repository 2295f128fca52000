-- name: any_row
SELECT EXISTS (SELECT FROM {rows} {tail});

-- name: unless
CASE WHEN ({spared}) IS NOT TRUE THEN {column} END;

-- name: is_document
-- Only the start is fetched of a long text that is stored out of line.
left({column}::text, 40) ~ '^\s*[{{[]';

-- name: hex_lengths
-- Digests of emails cost memory, so the roster holds only those of a length that some scrubbed text has.
SELECT DISTINCT length(found[1])
FROM (SELECT {column}::text FROM {rows} {tail} AND {column}::text ~ '[0-9a-fA-F]{{32}}') AS cells (cell),
     regexp_matches(cell, '[0-9a-fA-F]{{32,}}', 'g') AS found;

-- name: rewritten
-- A table that was rewritten after the snapshot was taken looks empty in it.
SELECT oid FROM pg_class WHERE oid = ANY (%s::oid[]) AND relfilenode <> pg_relation_filenode(oid);

-- name: own_words
-- What Postgres itself writes in definitions: keywords, built-in names, and the endings of the names that it makes.
SELECT DISTINCT regexp_split_to_table(name, '_')
FROM (
    SELECT word FROM pg_get_keywords()
    UNION ALL SELECT typname::text FROM pg_type WHERE typnamespace = 'pg_catalog'::regnamespace
    UNION ALL SELECT proname::text FROM pg_proc WHERE pronamespace = 'pg_catalog'::regnamespace
    UNION ALL SELECT amname::text FROM pg_am
    UNION ALL VALUES ('pkey'), ('fkey'), ('idx'), ('seq'), ('excl')
) AS names (name);
