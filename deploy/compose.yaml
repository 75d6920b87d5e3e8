# Set FIRSTCHECK_DATA to a folder that holds deals.csv, and FIRSTCHECK_TOKEN and REDIS_PASSWORD to
# the output of `openssl rand -hex 24`. Then: docker compose -f deploy/compose.yaml up --build
name: firstcheck

x-firstcheck: &firstcheck
  build: {context: .., dockerfile: deploy/Dockerfile}
  restart: unless-stopped
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  stop_grace_period: 45s
  depends_on:
    redis: {condition: service_healthy}

x-environment: &environment
  FIRSTCHECK_REDIS: redis://:${REDIS_PASSWORD:?set REDIS_PASSWORD}@redis:6379
  FIRSTCHECK_HOST: 0.0.0.0
  FIRSTCHECK_METRICS_PORT: "9090"

services:
  redis:
    image: redis:8
    restart: unless-stopped
    command: [redis-server, --port, "6379", --appendonly, "yes", --maxmemory, 4gb,
              --maxmemory-policy, noeviction, --requirepass, "${REDIS_PASSWORD}"]
    environment:
      REDISCLI_AUTH: ${REDIS_PASSWORD}
    healthcheck:
      test: [CMD-SHELL, "redis-cli -p 6379 ping | grep -q PONG"]
      interval: 5s
      retries: 24
    volumes: ["redis:/data"]

  builder:
    <<: *firstcheck
    command: [build, /deals/deals.csv, --every, 6h]
    environment: *environment
    volumes: ["${FIRSTCHECK_DATA:?set FIRSTCHECK_DATA}:/deals:ro"]

  scorer:
    <<: *firstcheck
    command: [serve, --port, "50051", --http-port, "8080", --workers, "2"]
    environment: &serving
      <<: *environment
      FIRSTCHECK_TOKEN: ${FIRSTCHECK_TOKEN:?set FIRSTCHECK_TOKEN}
    ports: ["127.0.0.1:50051:50051", "127.0.0.1:8080:8080"]

  evaluation:
    <<: *firstcheck
    command: [serve, --service, evaluation, --port, "50051"]
    environment: *serving
    ports: ["127.0.0.1:50052:50051"]

volumes:
  redis:
