# One image for every role. From the repository's top:
#
#   docker build -f deploy/Dockerfile -t turnhall .
#
# A worker puts each bot in a bubblewrap sandbox, which makes namespaces and mounts /proc. Docker
# forbids both by default, so a worker's container needs these, and no capability or privilege:
#
#   --security-opt seccomp=unconfined --security-opt apparmor=unconfined
#   --security-opt systempaths=unconfined
#
# On a host with Ubuntu 24.04 or later, load deploy/apparmor/turnhall and give apparmor=turnhall.
#
# `turnhall doctor` in the container says whether the sandbox works. Without it, a worker runs no
# submitted bot.

ARG BASE=python:3.11-slim-trixie

FROM ${BASE} AS build
RUN apt-get update && apt-get install --yes --no-install-recommends gcc libc6-dev
WORKDIR /source
RUN python -m venv /opt/turnhall
COPY requirements.lock ./
RUN /opt/turnhall/bin/pip install --no-cache-dir --require-hashes -r requirements.lock
COPY . .
RUN /opt/turnhall/bin/pip install --no-cache-dir --no-deps --no-build-isolation .
# For an S3 file store: --build-arg MORE_PACKAGES=s3fs
ARG MORE_PACKAGES=""
RUN if [ -n "$MORE_PACKAGES" ]; then /opt/turnhall/bin/pip install --no-cache-dir $MORE_PACKAGES; fi

FROM ${BASE}
# The sandbox; the English word list; a Redis for `turnhall serve`; and the languages of bots.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends \
        bubblewrap wamerican redis-server \
        gcc g++ libc6-dev make nodejs rustc cargo default-jdk-headless golang-go \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --user-group --no-create-home --home-dir /data turnhall \
    && install -d -o turnhall -g turnhall /data /files /cache
COPY --from=build /opt/turnhall /opt/turnhall
ENV PATH=/opt/turnhall/bin:$PATH \
    TURNHALL_DATA=/data \
    TURNHALL_CACHE=/cache \
    TURNHALL_NO_FETCH=1
USER 10001:10001
WORKDIR /data
EXPOSE 8080 50051 50052 9100
ENTRYPOINT ["turnhall"]
CMD ["serve", "--http", "0.0.0.0:8080", "--grpc", "0.0.0.0:50051"]
