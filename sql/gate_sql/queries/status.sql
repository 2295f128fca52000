-- name: read
SELECT now(), as_of, succeeded_at, failed_at, error FROM (SELECT) AS always LEFT JOIN gate.status ON true;

-- name: read_from_cursors
SELECT now(), max(synced_at), max(synced_at) FROM gate.cursors;

-- name: read_nothing
SELECT now();

-- name: succeeded
-- After a round of some tables, the copy is as old as its oldest. One that a full round left out is no longer synced.
UPDATE gate.status SET succeeded_at = clock_timestamp(), as_of = CASE WHEN %s THEN now() ELSE coalesce(
    (SELECT min(synced_at) FROM gate.cursors WHERE synced_at >= coalesce(as_of, '-infinity')), now()) END;

-- name: failed
UPDATE gate.status SET failed_at = now(), error = %s;
