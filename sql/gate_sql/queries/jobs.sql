-- name: sizes
-- Read after the snapshot was taken, so each row that it sees lies in one of the blocks that are counted.
SELECT oid, pg_table_size(oid), pg_relation_size(oid) / current_setting('block_size')::int, reltuples
FROM pg_class WHERE oid = ANY (%s::oid[]);

-- name: blocks
ctid >= '({start},0)' AND ctid < '({end},0)';

-- name: blocks_by_address
-- Postgres 13 would scan the whole table for each range, so it is given every address that a row could have.
-- A row takes at least 28 bytes of its block.
ctid = ANY (ARRAY(
    SELECT format('(%s,%s)', block, line)::tid
    FROM (SELECT generate_series({start}, {end} - 1)) AS blocks (block),
         (SELECT generate_series(1, current_setting('block_size')::int / 28)) AS lines (line)
));

-- name: may_export
SELECT has_function_privilege('pg_catalog.pg_export_snapshot()', 'EXECUTE');

-- name: export
SELECT pg_export_snapshot(), setting::int FROM pg_settings WHERE name = 'statement_timeout';

-- name: join
-- A migration that waits for the round's locks would hold this session up, and the round would wait for both.
BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY; SET TRANSACTION SNAPSHOT {snapshot};
SET LOCAL lock_timeout = '50ms';
SET LOCAL statement_timeout = {ms}; SET LOCAL idle_in_transaction_session_timeout = {ms};

-- name: view
-- One address may lead to several standbys, and a snapshot's name is unique only on its own server.
SELECT concat_ws(' ', pg_postmaster_start_time(), pg_current_snapshot());

-- name: spared
sum(hashtextextended(ROW(tableoid, ctid)::text, 0)) FILTER (WHERE ({condition}) IS TRUE);
