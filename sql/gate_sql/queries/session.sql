-- name: settings
-- Values travel as text, so every end must write and read them alike, whatever its own defaults are.
-- With row_security off, a policy that would hide rows raises an error instead.
SELECT set_config(name, value, false)
FROM (VALUES
    ('DateStyle', 'ISO, YMD'), ('IntervalStyle', 'postgres'), ('TimeZone', 'UTC'), ('extra_float_digits', '3'),
    ('bytea_output', 'hex'), ('lc_monetary', 'C'), ('xmloption', 'content'), ('array_nulls', 'on'),
    ('standard_conforming_strings', 'on'), ('row_security', 'off'), ('jit', 'off'), ('enable_tidscan', 'on'),
    ('statement_timeout', '0'), ('lock_timeout', '60s'), ('idle_in_transaction_session_timeout', '0'),
    ('idle_session_timeout', '0'), ('transaction_timeout', '0')
) AS setting (name, value)
WHERE current_setting(name, true) IS NOT NULL;  -- the last two came with Postgres 14 and 17
