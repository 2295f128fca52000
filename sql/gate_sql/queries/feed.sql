-- name: fitness
-- A server that takes any standby as a synchronous one would take the feed for one.
SELECT current_setting('wal_level') = 'logical', pg_is_in_recovery(),
       current_setting('synchronous_standby_names') ~* '\*|gate_feed',
       CASE WHEN NOT pg_is_in_recovery() THEN (pg_current_wal_lsn() - '0/0')::bigint END;

-- name: settings
-- The server ends the session, and with it the slot, when the producer falls silent.
SELECT set_config(name, value, false)
FROM (VALUES ('wal_sender_timeout', {ms}), ('idle_session_timeout', {ms}), ('quote_all_identifiers', 'off')) AS setting (name, value)
WHERE current_setting(name, true) IS NOT NULL;

-- name: create
CREATE_REPLICATION_SLOT {} TEMPORARY LOGICAL test_decoding NOEXPORT_SNAPSHOT;

-- name: first_xid
-- Past every transaction whose commit may lie before the slot, such as one that still waits for a standby.
SELECT pg_snapshot_xmax(pg_current_snapshot())::text::bigint, ARRAY(
    SELECT backend_xid::text::bigint FROM pg_stat_activity WHERE datname = current_database() AND backend_xid IS NOT NULL
    UNION ALL
    SELECT transaction::text::bigint FROM pg_prepared_xacts WHERE database = current_database());

-- name: start
START_REPLICATION SLOT {} LOGICAL 0/0 ("skip-empty-xacts" 'on');

-- name: nudge
-- The end of a transaction makes the server flush its log soon. This one changes nothing and commits nothing.
BEGIN READ ONLY; SELECT pg_current_xact_id(); ROLLBACK;

-- name: relations
-- Each table and partition: its name and its columns' names as the feed spells them, a stamp that any change of its
-- definition or its file changes, whether it is logged, and the columns whose old values are.
SELECT c.oid, convert_to(format('%%I.%%I', n.nspname, c.relname), getdatabaseencoding()), c.relkind = 'r',
       concat_ws(' ', c.oid, c.xmin, c.relfilenode, n.xmin, columns.stamp,
                 (SELECT string_agg(xmin::text, ' ' ORDER BY indexrelid) FROM pg_index WHERE indrelid = c.oid)),
       c.relpersistence = 'p', columns.names, columns.spellings, coalesce(columns.logged, '{}')
FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
LEFT JOIN pg_index i ON i.indrelid = c.oid AND i.indisvalid AND i.indimmediate
      AND CASE c.relreplident WHEN 'd' THEN i.indisprimary WHEN 'i' THEN i.indisreplident END,
LATERAL (
    SELECT sum(hashtext(attnum || ' ' || xmin::text)) AS stamp,
           array_agg(attname::text) FILTER (WHERE attnotnull) AS names,
           array_agg(convert_to(quote_ident(attname), getdatabaseencoding())) FILTER (WHERE attnotnull) AS spellings,
           array_agg(attname::text) FILTER (
               WHERE attnotnull AND (c.relreplident = 'f' OR attnum = ANY (i.indkey[0:i.indnkeyatts - 1]))) AS logged
    FROM pg_attribute WHERE attrelid = c.oid AND attnum > 0
) AS columns
WHERE c.oid = ANY (%s::oid[]);

-- name: has_unlogged
SELECT EXISTS (SELECT FROM pg_class WHERE relkind = 'r' AND relpersistence = 'u');
