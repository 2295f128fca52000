-- name: start
-- A row of the source counts 1, and a row of the target -1.
CREATE TEMP TABLE IF NOT EXISTS gate_listing (gate_hash bigint, gate_count bigint) ON COMMIT DROP;
TRUNCATE pg_temp.gate_listing;

-- name: add
COPY pg_temp.gate_listing FROM STDIN;

-- name: analyze
ANALYZE pg_temp.gate_listing;

-- name: listed
EXISTS (SELECT FROM pg_temp.gate_listing WHERE gate_hash = {});

-- name: ours
COPY (SELECT {}, -1 FROM {} WHERE {}) TO STDOUT;

-- name: strike_off
WITH counted AS (DELETE FROM pg_temp.gate_listing RETURNING *)
INSERT INTO pg_temp.gate_listing SELECT gate_hash, sum(gate_count) FROM counted GROUP BY 1 HAVING sum(gate_count) <> 0;

-- name: hashes
SELECT gate_hash FROM pg_temp.gate_listing;
