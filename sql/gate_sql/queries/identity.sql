-- name: identity
SELECT pg_postmaster_start_time() || ' ' || d.oid, d.oid::text, pg_is_in_recovery(),
       EXISTS (SELECT FROM pg_tables WHERE (schemaname, tablename) = ('gate', 'cursors')),
       ARRAY(SELECT subslotname::text FROM pg_subscription WHERE subdbid = d.oid AND subenabled AND subslotname IS NOT NULL),
       ARRAY(SELECT slot_name::text FROM pg_replication_slots WHERE datoid = d.oid),
       has_function_privilege('pg_control_system()', 'EXECUTE')
FROM pg_database d WHERE datname = current_database();

-- name: cluster
SELECT system_identifier || ' ' || oid FROM pg_control_system(), pg_database WHERE datname = current_database();

-- name: next_xid
SELECT pg_current_xact_id()::text::bigint;
