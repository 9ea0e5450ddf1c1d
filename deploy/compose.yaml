# A whole hall on one Docker host. See docs/deployment.md.
#
#   (umask 077; deploy/make-secrets.sh > deploy/.env)
#   docker compose -f deploy/compose.yaml up --detach --scale worker=4
#
# Each worker plays one game at a time: start no more of them than the host has cores.

name: turnhall

x-role: &role
  image: turnhall
  # The coordinator builds it for all, since several builds of one tag race.
  pull_policy: never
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

# Each is passed on if .env sets it. The whole file can't be, since it holds every role's secrets.
x-settings: &settings
  TURNHALL_LOG_FORMAT: json
  TURNHALL_LOG_LEVEL:
  TURNHALL_LIMIT_ANNOUNCEMENT_CHARACTERS:
  TURNHALL_LIMIT_ARCHIVE_DAYS:
  TURNHALL_LIMIT_AUTHOR_EXPERIMENTS:
  TURNHALL_LIMIT_AUTHOR_STORAGE_MB:
  TURNHALL_LIMIT_AUTHOR_VERSIONS:
  TURNHALL_LIMIT_BOT_LINE_KB:
  TURNHALL_LIMIT_BOT_LOG_KB:
  TURNHALL_LIMIT_IDLE_BOTS_MB:
  TURNHALL_LIMIT_GAME_CALL_SECONDS:
  TURNHALL_LIMIT_BOT_MEMORY_MB:
  TURNHALL_LIMIT_BOT_PROCESSES:
  TURNHALL_LIMIT_BOT_START_MS:
  TURNHALL_LIMIT_BOT_TMP_MB:
  TURNHALL_LIMIT_BUILD_SECONDS:
  TURNHALL_LIMIT_DESCRIPTION_KB:
  TURNHALL_LIMIT_DOCUMENT_MB:
  TURNHALL_LIMIT_DOWNLOAD_GAMES:
  TURNHALL_LIMIT_EXPERIMENT_DAYS:
  TURNHALL_LIMIT_EXPERIMENT_GAMES:
  TURNHALL_LIMIT_FILE_STORE_SECONDS:
  TURNHALL_LIMIT_FRIENDLY_DAYS:
  TURNHALL_LIMIT_GUEST_MATCHES_PER_MINUTE:
  TURNHALL_LIMIT_IDLE_MATCH_DAYS:
  TURNHALL_LIMIT_LADDER_RECENT_GAMES:
  TURNHALL_LIMIT_LOG_DAYS:
  TURNHALL_LIMIT_NAME_CHARACTERS:
  TURNHALL_LIMIT_PASSWORD_GUESSES_PER_MINUTE:
  TURNHALL_LIMIT_PASSWORD_LINK_DAYS:
  TURNHALL_LIMIT_RATED_PLAYERS:
  TURNHALL_LIMIT_RECONNECT_SECONDS:
  TURNHALL_LIMIT_RESULTS_MB:
  TURNHALL_LIMIT_SESSION_DAYS:
  TURNHALL_LIMIT_SIGN_INS_PER_MINUTE:
  TURNHALL_LIMIT_SIGN_UPS_PER_HOUR:
  TURNHALL_LIMIT_STALL_SECONDS:
  TURNHALL_LIMIT_SUBMISSIONS_PER_MINUTE:
  TURNHALL_LIMIT_TOURNAMENT_BOTS:
  TURNHALL_LIMIT_TOURNAMENT_GAMES:
  TURNHALL_LIMIT_UNPACKED_MB:
  TURNHALL_LIMIT_UPLOAD_FILES:
  TURNHALL_LIMIT_UPLOAD_MB:
  TURNHALL_LIMIT_WORD_LIST_MB:
  TURNHALL_LIMIT_WRITES_PER_MINUTE:

x-redis-user: &redis-user
  <<: *settings
  TURNHALL_REDIS_URL: redis://:${TURNHALL_REDIS_PASSWORD:?run deploy/make-secrets.sh}@redis:6379
  TURNHALL_METRICS: 0.0.0.0:9100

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
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    pull_policy: build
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
      <<: *settings
      # The proxies whose word on HTTPS and on visitors' addresses is taken.
      FORWARDED_ALLOW_IPS:
      TURNHALL_HALL_NAME:
      TURNHALL_HTTP: 0.0.0.0:8080
      TURNHALL_SERVER: coordinator:50051
      TURNHALL_REFEREE: referee:50052
      TURNHALL_WEB_TOKEN: ${TURNHALL_WEB_TOKEN:?run deploy/make-secrets.sh}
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
      # On Ubuntu 24.04 and later, load deploy/apparmor/turnhall and set this to `turnhall`.
      - apparmor=${TURNHALL_APPARMOR:-unconfined}
      - systempaths=unconfined
    # Longer than TURNHALL_DRAIN_SECONDS.
    stop_grace_period: 30s
    depends_on: *servers

volumes:
  redis:
  files:
