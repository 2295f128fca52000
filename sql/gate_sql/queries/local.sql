-- name: tracked
SELECT entity, columns FROM gate.tracked;

-- name: track
INSERT INTO gate.tracked VALUES (%s, %s) ON CONFLICT (entity) DO UPDATE SET columns = excluded.columns;

-- name: forget
WITH keys AS (DELETE FROM gate.keys WHERE entity = %(entity)s) DELETE FROM gate.tracked WHERE entity = %(entity)s;

-- name: is_synced
EXISTS (SELECT FROM gate.keys AS gate_keys (gate_entity, gate_hash) WHERE gate_entity = {entity} AND gate_hash = {hash});

-- name: add_keys
INSERT INTO gate.keys SELECT DISTINCT {entity}, {hash} FROM {rows} WHERE {wanted} AND NOT {is_synced};

-- name: drop_keys
DELETE FROM gate.keys AS gate_keys WHERE gate_keys.entity = {entity}
  AND NOT EXISTS (SELECT FROM (SELECT {hash} FROM {rows}) AS present (hash) WHERE present.hash = gate_keys.hash);

-- name: before_last_round
age(xmin) >= (SELECT age(xmin) FROM gate.cursors WHERE entity = {entity});

-- name: ranges
SELECT sequence, start FROM gate.local_ranges;

-- name: save_range
INSERT INTO gate.local_ranges VALUES (%s, %s) ON CONFLICT (sequence) DO UPDATE SET start = excluded.start;

-- name: defaults
-- The columns that an INSERT may leave out although they are NOT NULL, and whether an UPDATE can set them.
SELECT attname, attidentity <> 'a' FROM pg_attribute JOIN pg_type t ON t.oid = atttypid
WHERE attrelid = %s AND attnum > 0 AND NOT attisdropped AND (atthasdef OR attidentity <> '' OR t.typdefaultbin IS NOT NULL);
