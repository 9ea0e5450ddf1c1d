# A whole hall on one Docker host. See docs/operators.md.
#
#   (umask 077; deploy/make-secrets.sh > deploy/.env)
#   docker compose -f deploy/compose.yaml up --detach --scale worker=4
#
# Each worker plays one game at a time: start no more of them than the host has cores.

name: turnhall

x-role: &role
  image: turnhall
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  init: true
  restart: always
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  logging: &logging
    driver: local
  healthcheck:
    test: [CMD, turnhall, health]
    interval: 15s
    timeout: 10s
    retries: 3
    start_period: 30s

x-redis-user: &redis-user
  TURNHALL_REDIS_URL: redis://:${TURNHALL_REDIS_PASSWORD:?run deploy/make-secrets.sh}@redis:6379
  TURNHALL_METRICS: 0.0.0.0:9100
  TURNHALL_LOG_FORMAT: json

services:
  redis:
    image: redis:7.4-alpine
    restart: always
    logging: *logging
    command:
      - redis-server
      - --requirepass
      - ${TURNHALL_REDIS_PASSWORD:?run deploy/make-secrets.sh}
      # Workers run strangers' code, so their user can only take tasks.
      - --user
      - worker
      - "on"
      - ">${TURNHALL_WORKER_REDIS_PASSWORD:?run deploy/make-secrets.sh}"
      - ~turnhall
      - resetchannels
      - -@all
      - +ping
      - +brpop
      - --dir
      - /data
      - --appendonly
      - "yes"
      - --save
      - ""
      - --maxmemory
      - ${TURNHALL_REDIS_MEMORY:-1gb}
      - --maxmemory-policy
      - noeviction
    environment:
      REDISCLI_AUTH: ${TURNHALL_REDIS_PASSWORD:?run deploy/make-secrets.sh}
    volumes: ["redis:/data"]
    healthcheck:
      test: [CMD, redis-cli, -e, ping]
      interval: 5s
      timeout: 3s
      retries: 60

  coordinator:
    <<: *role
    command: [coordinator]
    environment:
      <<: *redis-user
      TURNHALL_GRPC: 0.0.0.0:50051
      TURNHALL_FILES: /files
      # Where authors' own machines find the referee.
      TURNHALL_REFEREE: ${TURNHALL_PUBLIC_HOST:-127.0.0.1}:50052
      TURNHALL_ADMIN_TOKEN: ${TURNHALL_ADMIN_TOKEN:?run deploy/make-secrets.sh}
      TURNHALL_WORKER_TOKEN: ${TURNHALL_WORKER_TOKEN:?run deploy/make-secrets.sh}
      TURNHALL_WEB_TOKEN: ${TURNHALL_WEB_TOKEN:?run deploy/make-secrets.sh}
      # For links to set passwords, and for sign-up; see docs/accounts.md.
      TURNHALL_SITE_URL: ${TURNHALL_SITE_URL:-http://${TURNHALL_PUBLIC_HOST:-127.0.0.1}:8080}
      TURNHALL_SIGN_UP: ${TURNHALL_SIGN_UP:-closed}
      TURNHALL_OIDC_ISSUER: ${TURNHALL_OIDC_ISSUER:-}
      TURNHALL_OIDC_NAME: ${TURNHALL_OIDC_NAME:-}
      TURNHALL_OIDC_CLIENT_ID: ${TURNHALL_OIDC_CLIENT_ID:-}
      TURNHALL_OIDC_CLIENT_SECRET: ${TURNHALL_OIDC_CLIENT_SECRET:-}
    volumes: ["files:/files"]
    ports: ["${TURNHALL_BIND:-127.0.0.1}:50051:50051"]
    depends_on:
      redis: {condition: service_healthy}

  referee:
    <<: *role
    command: [referee]
    environment:
      <<: *redis-user
      TURNHALL_GRPC: 0.0.0.0:50052
      TURNHALL_FILES: /files
    volumes: ["files:/files"]
    ports: ["${TURNHALL_BIND:-127.0.0.1}:50052:50052"]
    depends_on:
      redis: {condition: service_healthy}

  web:
    <<: *role
    command: [web]
    environment:
      TURNHALL_HTTP: 0.0.0.0:8080
      TURNHALL_SERVER: coordinator:50051
      TURNHALL_REFEREE: referee:50052
      TURNHALL_WEB_TOKEN: ${TURNHALL_WEB_TOKEN:?run deploy/make-secrets.sh}
      TURNHALL_LOG_FORMAT: json
    ports: ["${TURNHALL_BIND:-127.0.0.1}:8080:8080"]
    depends_on: &servers
      coordinator: {condition: service_healthy}
      referee: {condition: service_healthy}

  worker:
    <<: *role
    command: [worker]
    environment:
      <<: *redis-user
      TURNHALL_REDIS_URL: redis://worker:${TURNHALL_WORKER_REDIS_PASSWORD:?run deploy/make-secrets.sh}@redis:6379
      TURNHALL_SERVER: coordinator:50051
      TURNHALL_REFEREE: referee:50052
      TURNHALL_WORKER_TOKEN: ${TURNHALL_WORKER_TOKEN:?run deploy/make-secrets.sh}
      TURNHALL_WORKERS: "1"
      # Containers can't see which cores the others have taken, and would all take the first.
      TURNHALL_NO_PIN: "1"
    # For the bots' sandbox; see the Dockerfile.
    security_opt:
      - no-new-privileges:true
      - seccomp=unconfined
      - apparmor=unconfined
      - systempaths=unconfined
    # Longer than TURNHALL_DRAIN_SECONDS.
    stop_grace_period: 30s
    depends_on: *servers

volumes:
  redis:
  files:
