-- name: life
-- Recovery from a crash may lose commits and use their ids again. When only a backend crashed the postmaster
-- lives on, but the statistics start anew.
SELECT concat_ws(' ', pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time(), oid)
FROM pg_database WHERE datname = current_database();

-- name: is_counting
SELECT current_setting('track_counts')::boolean AND NOT pg_is_in_recovery();

-- name: may_hold_counts
-- A session reports its writes when it ends, or after 10 s of idleness. Only pg_read_all_stats sees others' states.
-- Autovacuum has no user, and a change feed only reads.
SELECT EXISTS (
    SELECT FROM pg_stat_activity
    WHERE datname = current_database() AND pid <> pg_backend_pid() AND usesysid IS NOT NULL
      AND (state = 'idle' AND state_change < now() - interval '30 s') IS NOT TRUE
      AND pid NOT IN (SELECT active_pid FROM pg_replication_slots WHERE temporary AND starts_with(slot_name, 'gate_feed_'))
);

-- name: all_writes
-- The catalogs count too, so this also shows DDL and TRUNCATE. ANALYZE's writes and a bus's change no synced row.
SELECT concat_ws(' ', pg_stat_get_db_stat_reset_time((SELECT oid FROM pg_database WHERE datname = current_database())),
                 sum(hashint8extended(pg_stat_get_tuples_inserted(c.oid) + pg_stat_get_tuples_updated(c.oid)
                                      + pg_stat_get_tuples_deleted(c.oid), c.oid::bigint)))
FROM pg_class c
WHERE relkind IN ('r', 'm') AND NOT relisshared
  AND c.oid NOT IN ('pg_statistic'::regclass, 'pg_statistic_ext_data'::regclass)
  AND relnamespace NOT IN (
      SELECT oid FROM pg_namespace WHERE nspname = 'mq' AND obj_description(oid, 'pg_namespace') LIKE 'gate: %');

-- name: writes
SELECT oid, relfilenode, pg_stat_get_tuples_inserted(oid) + pg_stat_get_tuples_updated(oid) + pg_stat_get_tuples_deleted(oid)
FROM pg_class WHERE relkind = 'r' AND oid >= 16384;

-- name: own_writes
SELECT oid, relfilenode,
       pg_stat_get_xact_tuples_inserted(oid) + pg_stat_get_xact_tuples_updated(oid) + pg_stat_get_xact_tuples_deleted(oid)
FROM pg_class WHERE relkind = 'r' AND oid >= 16384;
