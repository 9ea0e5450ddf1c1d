#!/bin/sh
# Prints the workers' Redis user as a line of redis.conf, for a Redis that you run yourself.
#
#   TURNHALL_WORKER_REDIS_PASSWORD=... deploy/redis-user.sh >> /etc/redis/redis.conf
set -eu

: "${TURNHALL_WORKER_REDIS_PASSWORD:?run deploy/make-secrets.sh}"
case $TURNHALL_WORKER_REDIS_PASSWORD in *[!A-Za-z0-9]*)
    echo "Keep TURNHALL_WORKER_REDIS_PASSWORD to letters and digits." >&2
    exit 2
esac
echo "user worker on >$TURNHALL_WORKER_REDIS_PASSWORD ~turnhall resetchannels -@all +ping +brpop"
