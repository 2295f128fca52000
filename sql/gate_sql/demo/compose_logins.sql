-- For docker-compose.yml only, where the data is made up and the port is bound to loopback.
ALTER ROLE gate_bank PASSWORD 'demo-bank';
ALTER ROLE gate_bus PASSWORD 'demo-bus';
ALTER ROLE gate_producer PASSWORD 'demo-producer';
ALTER ROLE gate_consumer PASSWORD 'demo-consumer';
ALTER ROLE gate_auditor PASSWORD 'demo-auditor';
CREATE ROLE gate_viewer LOGIN PASSWORD 'demo-viewer' IN ROLE gate_bank, gate_consumer;
