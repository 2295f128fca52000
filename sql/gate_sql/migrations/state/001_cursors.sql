CREATE SCHEMA IF NOT EXISTS gate;
COMMENT ON SCHEMA gate IS 'gate: where the sync stands';

CREATE TABLE gate.version (version int NOT NULL);
INSERT INTO gate.version VALUES (0);

CREATE TABLE gate.cursors (
    entity text PRIMARY KEY,
    cursor text NOT NULL,
    synced_at timestamptz NOT NULL DEFAULT now()
);
