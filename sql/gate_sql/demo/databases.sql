-- The demo's three databases, and a role for each party. No role can log in until it has a password.
CREATE ROLE gate_bank LOGIN;
CREATE ROLE gate_bus LOGIN;
CREATE ROLE gate_producer LOGIN;
CREATE ROLE gate_consumer LOGIN;
CREATE ROLE gate_auditor LOGIN;

CREATE DATABASE "fintechP" OWNER gate_bank;
CREATE DATABASE "fintechT" OWNER gate_consumer;
CREATE DATABASE bus OWNER gate_bus;

REVOKE ALL ON DATABASE "fintechP", "fintechT", bus FROM PUBLIC;
GRANT CONNECT ON DATABASE "fintechP" TO gate_producer, gate_auditor;
GRANT CONNECT ON DATABASE bus TO gate_producer, gate_consumer, gate_auditor;
