-- In a database that publishes all tables, one without a key takes no UPDATE.
ALTER TABLE gate.version ADD PRIMARY KEY (version);
