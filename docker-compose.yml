# The demo in containers. Each party gets only its own credentials; the data and the passwords are made up.
#   docker compose up                  runs it, and leaves Postgres running for a look around
#   docker compose run --rm audit      runs it, and exits with the audit's code
#   docker compose down                removes it
name: gate-demo

x-gate: &gate
  build: .
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
x-policy: &policy ["./seed/gate_seed/bank-policy.yaml:/policy.yaml:ro"]
x-healthy: &healthy {condition: service_healthy}
x-done: &done {condition: service_completed_successfully}

services:
  postgres:
    image: postgres:17
    attach: false  # its log would bury the demo's
    user: postgres
    environment:
      POSTGRES_PASSWORD: demo-superuser
    ports: ["127.0.0.1:54329:5432"]
    # Every `docker compose up` starts from nothing.
    tmpfs: ["/var/lib/postgresql/data:uid=999,gid=999,mode=0700"]
    volumes:
      - ./sql/gate_sql/demo/databases.sql:/docker-entrypoint-initdb.d/1-databases.sql:ro
      - ./sql/gate_sql/demo/compose_logins.sql:/docker-entrypoint-initdb.d/2-logins.sql:ro
    healthcheck:
      # Over TCP, because the server that runs the init scripts listens on its socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1]
      interval: 1s
      retries: 60

  seed:
    <<: *gate
    command: [seed, --reader, gate_producer, --reader, gate_auditor]
    environment: &bank
      GATE_SOURCE_URL: postgresql://gate_bank:demo-bank@postgres/fintechP
    depends_on: {postgres: *healthy}

  bus-init:
    <<: *gate
    command: [bus, init, --producer, gate_producer, --consumer, gate_consumer, --auditor, gate_auditor]
    environment:
      GATE_BUS_URL: postgresql://gate_bus:demo-bus@postgres/bus
    depends_on: {postgres: *healthy}

  producer:
    <<: *gate
    command: [producer]
    attach: false
    environment:
      GATE_SOURCE_URL: postgresql://gate_producer:demo-producer@postgres/fintechP
      GATE_BUS_URL: postgresql://gate_producer:demo-producer@postgres/bus
      GATE_POLICY: /policy.yaml
    volumes: *policy
    healthcheck:
      test: [CMD, gate, bus, status]
      interval: 2s
      retries: 30
    depends_on: {seed: *done, bus-init: *done}

  consumer:
    <<: *gate
    command: [sync]
    environment: &consumer
      GATE_TARGET_URL: postgresql://gate_consumer:demo-consumer@postgres/fintechT
      GATE_BUS_URL: postgresql://gate_consumer:demo-consumer@postgres/bus
    depends_on: {producer: *healthy}

  more-customers:
    <<: *gate
    command: [seed, --append, --customers, "5"]
    environment: *bank
    depends_on: {consumer: *done}

  consumer-delta:
    <<: *gate
    command: [sync]
    environment: *consumer
    depends_on: {more-customers: *done}

  # Stands for you, the only one who may look into both databases.
  compare:
    <<: *gate
    entrypoint: [python, -m, gate_seed.comparison]
    environment:
      GATE_SOURCE_URL: postgresql://gate_viewer:demo-viewer@postgres/fintechP
      GATE_TARGET_URL: postgresql://gate_viewer:demo-viewer@postgres/fintechT
    depends_on: {consumer-delta: *done}

  audit:
    <<: *gate
    command: [verify-wire]
    environment:
      GATE_SOURCE_URL: postgresql://gate_auditor:demo-auditor@postgres/fintechP
      GATE_BUS_URL: postgresql://gate_auditor:demo-auditor@postgres/bus
      GATE_POLICY: /policy.yaml
    volumes: *policy
    depends_on: {compare: *done}
