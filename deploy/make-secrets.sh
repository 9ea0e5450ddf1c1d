#!/bin/sh
# Prints a new hall's secrets, as Compose, systemd and `kubectl create secret` all read them.
set -eu

for name in REDIS_PASSWORD WORKER_REDIS_PASSWORD ADMIN_TOKEN WORKER_TOKEN WEB_TOKEN; do
    secret=$(od -An -N32 -tx1 /dev/urandom)
    echo "TURNHALL_$name=$(echo "$secret" | tr -d ' \n')"
done
