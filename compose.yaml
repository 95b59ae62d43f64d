# Put ONCEWARD_SECRET_KEY, POSTGRES_PASSWORD and NATS_PASSWORD in .env; docs/install.md shows how.
#
#   docker compose up --wait                       one of each part
#   docker compose --profile clustered up --wait   three NATS nodes, two APIs and two workers
name: onceward

x-environment: &environment
  ONCEWARD_SECRET_KEY: ${ONCEWARD_SECRET_KEY:?put the output of openssl rand -hex 32 in .env}
  ONCEWARD_OLD_SECRET_KEY: ${ONCEWARD_OLD_SECRET_KEY:-}
  ONCEWARD_DATABASE_URL: postgresql://onceward:${POSTGRES_PASSWORD:?set it in .env}@postgres/onceward
  ONCEWARD_NATS_URL: nats://onceward:${NATS_PASSWORD:?set it in .env}@nats:4222

x-onceward: &onceward
  build: .
  environment: *environment
  init: true
  restart: unless-stopped
  stop_grace_period: 30s  # longer than a write's deadline, so that a drain can finish
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

x-single: &single
  profiles: ["", single]  # "" is the profile in force when none is named
  depends_on:
    migrate: {condition: service_completed_successfully}
    nats: {condition: service_healthy}

x-clustered: &clustered
  profiles: [clustered]
  environment:
    <<: *environment
    ONCEWARD_NATS_URL: "nats://onceward:${NATS_PASSWORD}@nats-1:4222,\
      nats://onceward:${NATS_PASSWORD}@nats-2:4222,\
      nats://onceward:${NATS_PASSWORD}@nats-3:4222"
    ONCEWARD_STREAM_REPLICAS: 3
  depends_on:
    migrate: {condition: service_completed_successfully}
    nats-1: {condition: service_healthy}
    nats-2: {condition: service_healthy}
    nats-3: {condition: service_healthy}

x-api: &api
  command: [onceward, api, --host, 0.0.0.0]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:8080/readyz")
    interval: 5s
    timeout: 5s
    start_period: 30s

x-worker: &worker
  command: [onceward, worker, --metrics-port, "9100"]
  healthcheck:
    test:
      - CMD
      - python
      - -c
      - import urllib.request; urllib.request.urlopen("http://127.0.0.1:9100/metrics")
    interval: 5s
    timeout: 5s
    start_period: 30s

x-nats: &nats
  image: nats:2.12-alpine
  restart: unless-stopped
  healthcheck:
    test: [CMD, wget, -q, -O, /dev/null, "http://127.0.0.1:8222/healthz"]
    interval: 5s
    timeout: 5s
    start_period: 30s

x-nats-node: &nats-node
  <<: *nats
  profiles: [clustered]
  configs: [nats.conf, cluster.conf]

services:
  postgres:
    image: postgres:17-bookworm
    restart: unless-stopped
    command:
      - postgres
      - --shared_buffers=512MB
      - --max_wal_size=4GB
      - --checkpoint_timeout=15min
      - --jit=off
      - --autovacuum_naptime=10s
      - --default_toast_compression=lz4
      - --log_error_verbosity=terse
      - --log_min_error_statement=panic
    environment:
      POSTGRES_USER: onceward
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
      POSTGRES_INITDB_ARGS: --encoding=UTF8 --locale=C --data-checksums
    shm_size: 256mb
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, onceward]
      interval: 5s
      timeout: 5s
      start_period: 30s

  migrate:
    <<: *onceward
    command: [onceward, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  nats:
    <<: *nats
    profiles: ["", single]
    command: [--config, /nats.conf]
    configs: [nats.conf]
    volumes: ["nats:/data"]

  api:
    <<: [*api, *single, *onceward]
    ports: ["127.0.0.1:8080:8080"]

  worker:
    <<: [*worker, *single, *onceward]

  nats-1:
    <<: *nats-node
    command: [--config, /cluster.conf, --name, nats-1]
    volumes: ["nats-1:/data"]

  nats-2:
    <<: *nats-node
    command: [--config, /cluster.conf, --name, nats-2]
    volumes: ["nats-2:/data"]

  nats-3:
    <<: *nats-node
    command: [--config, /cluster.conf, --name, nats-3]
    volumes: ["nats-3:/data"]

  api-1:
    <<: [*api, *clustered, *onceward]
    ports: ["127.0.0.1:8080:8080"]

  api-2:
    <<: [*api, *clustered, *onceward]
    ports: ["127.0.0.1:8081:8080"]

  workers:
    <<: [*worker, *clustered, *onceward]
    deploy: {replicas: 2}

configs:
  nats.conf:
    content: |
      http: "127.0.0.1:8222"
      authorization { user: onceward, password: "${NATS_PASSWORD}" }
      jetstream { store_dir: "/data" }
  cluster.conf:
    content: |
      include "nats.conf"
      cluster {
        name: onceward
        port: 6222
        authorization { user: onceward, password: "${NATS_PASSWORD}" }
        routes: [
          "nats://onceward:${NATS_PASSWORD}@nats-1:6222"
          "nats://onceward:${NATS_PASSWORD}@nats-2:6222"
          "nats://onceward:${NATS_PASSWORD}@nats-3:6222"
        ]
      }

volumes:
  postgres:
  nats:
  nats-1:
  nats-2:
  nats-3:
