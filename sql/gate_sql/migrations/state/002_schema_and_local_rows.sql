-- In a database that publishes all tables, one without a key takes no UPDATE.
ALTER TABLE gate.version ADD PRIMARY KEY (version);

-- One row if the target follows the source's schema: the definitions that it has.
CREATE TABLE gate.definitions (digest text PRIMARY KEY, items jsonb NOT NULL);

-- For --keep-local: a hash of the key of each row that a sync put there. Any other row is the target's own.
CREATE TABLE gate.tracked (entity text PRIMARY KEY, columns jsonb NOT NULL);
CREATE TABLE gate.keys (entity text COLLATE "C", hash bigint, PRIMARY KEY (entity, hash));
CREATE TABLE gate.local_ranges (sequence text PRIMARY KEY, start bigint NOT NULL);
