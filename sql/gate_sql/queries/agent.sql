-- name: limit_time
SELECT set_config('statement_timeout', %s, true);

-- name: positions
SELECT entity, json_build_object('cursor', cursor, 'at', synced_at) FROM gate.cursors WHERE cursor <> '';

-- name: reset_cursor
-- The cursor no longer describes the table, so the next sync reloads it.
UPDATE gate.cursors SET cursor = '' WHERE entity = %s;

-- name: highest
SELECT ARRAY[{texts}] FROM (SELECT {key} FROM {rows} ORDER BY {descending} LIMIT 1) AS last;

-- name: capped
SELECT {cells} FROM (
{statement}
) AS asked ({aliases}) LIMIT {limit};

-- name: reach
-- The first way in which a query could read files, other sessions or other databases.
-- A query can call set_config('role', ...), so every role that the login may become counts.
WITH ours AS (SELECT * FROM pg_roles WHERE pg_has_role(session_user, oid, 'MEMBER'))
SELECT format('the %s %I', CASE WHEN rolsuper THEN 'superuser' ELSE 'role' END, rolname), NOT rolsuper AS rank
FROM ours WHERE rolsuper OR rolreplication OR (rolname ~ '^pg_' AND rolname <> 'pg_database_owner')
UNION ALL
SELECT format('the foreign table %s', ftrelid::regclass), true FROM pg_foreign_table
UNION ALL
SELECT format('the function %s', p.oid::regprocedure), true
FROM pg_proc p JOIN pg_language l ON l.oid = p.prolang
WHERE p.prorettype NOT IN ('trigger'::regtype, 'event_trigger'::regtype)
  AND CASE
      -- A built-in has privileges of its own only if it was closed to PUBLIC, as pg_read_file is.
      WHEN p.pronamespace = 'pg_catalog'::regnamespace AND p.proacl IS NOT NULL THEN true
      WHEN p.prosecdef AND p.proowner NOT IN (SELECT oid FROM ours) THEN true
      WHEN l.lanname = 'c' THEN p.probin ~ '(dblink|http|pg_net|aws_|pg_background|pg_cron|adminpack)[^/]*$'
      ELSE l.lanispl AND NOT l.lanpltrusted
  END
  AND EXISTS (SELECT FROM ours WHERE has_function_privilege(ours.oid, p.oid, 'EXECUTE'))
ORDER BY rank LIMIT 1;
