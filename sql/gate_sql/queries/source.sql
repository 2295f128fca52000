-- name: begin
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY;

-- name: limit_time
-- The server ends an abandoned snapshot even if the producer hangs.
SELECT set_config('statement_timeout', %(ms)s, true), set_config('idle_in_transaction_session_timeout', %(ms)s, true);

-- name: snapshot
SELECT pg_snapshot_xmin(now)::text::bigint, pg_snapshot_xmax(now)::text::bigint FROM pg_current_snapshot() AS now;

-- name: changed
-- Every transaction that was still open at the last snapshot, savepoints included, has an id of at least its xmin.
-- age() survives transaction id wraparound; a plain comparison does not.
WHERE age(xmin) BETWEEN 0 AND age({xid}::xid);
