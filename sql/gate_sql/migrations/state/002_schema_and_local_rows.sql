-- In a database that publishes all tables, one without a key takes no UPDATE.
ALTER TABLE gate.version ADD PRIMARY KEY (version);

-- One row if the target follows the source's schema: the definitions that it has.
CREATE TABLE gate.definitions (digest text PRIMARY KEY, items jsonb NOT NULL);

-- For --keep-local: a hash of the key of each row that a sync put there. Any other row is the target's own.
CREATE TABLE gate.tracked (entity text PRIMARY KEY, columns jsonb NOT NULL);
CREATE TABLE gate.keys (entity text COLLATE "C", hash bigint, PRIMARY KEY (entity, hash));
CREATE TABLE gate.local_ranges (sequence text PRIMARY KEY, start bigint NOT NULL);

-- What the last round was offered, and where it left off. There is a row for each value of --tables.
CREATE TABLE gate.rounds (scope text PRIMARY KEY, offered text NOT NULL, standing text NOT NULL);

-- For gate status. `as_of` is when the last good round began: the copy has all that was committed before.
CREATE TABLE gate.status (
    is_only_row boolean PRIMARY KEY DEFAULT true CHECK (is_only_row),
    as_of timestamptz,
    succeeded_at timestamptz,
    failed_at timestamptz,
    error text
);
INSERT INTO gate.status (as_of, succeeded_at) SELECT max(synced_at), max(synced_at) FROM gate.cursors;
