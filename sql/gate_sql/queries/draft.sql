-- name: begin
-- Some rows are enough for a draft. It is the check that refuses a table with hidden rows.
BEGIN READ ONLY; SET LOCAL row_security = on;

-- name: has_words
SELECT EXISTS (SELECT FROM {rows} WHERE {vector}::text NOT IN ('', '{{}}'));

-- name: vector_sources
-- For each language and text column: its usual weight in the vector, and how many of its words are there, of all.
-- A column comes before another if its words do.
WITH sample AS MATERIALIZED (SELECT * FROM {rows} WHERE length({vector}) > 0 LIMIT {limit})
SELECT config.oid::regconfig::text, cell.name,
       coalesce(mode() WITHIN GROUP (ORDER BY held.weights[1]), 'D'), count(held.lexeme), count(*)
FROM sample CROSS JOIN pg_ts_config AS config CROSS JOIN LATERAL (VALUES {cells}) AS cell (name, text)
CROSS JOIN LATERAL (
    SELECT held.* FROM unnest(to_tsvector(config.oid::regconfig, left(cell.text, 1000))) AS own
    LEFT JOIN unnest(sample.{vector}) AS held USING (lexeme)
) AS held
GROUP BY 1, 2
ORDER BY avg(held.positions[1]), 2;

-- name: vector_triggers
SELECT tgargs FROM pg_trigger WHERE tgrelid = %s AND tgfoid = 'pg_catalog.tsvector_update_trigger'::regproc AND tgnargs > 2;
