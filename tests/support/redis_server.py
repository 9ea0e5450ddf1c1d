"""A real Redis: in a container where a Docker engine answers, and else a local server."""

import contextlib
import functools
import secrets
import shutil
import subprocess

import redis

from tests.support.processes import free_port, is_listening, wait_for
from turnhall.runtime.programs import find_program

IMAGE = "redis:7.4-alpine"


@functools.cache
def has_docker_engine():
    if not shutil.which("docker"):
        return False
    try:
        return subprocess.run(["docker", "info"], capture_output=True, timeout=20).returncode == 0
    except subprocess.TimeoutExpired:
        return False


class LocalRedis:
    """It has a password and an append-only file, and can be killed and started again."""

    def __init__(self, folder, *options):
        folder.mkdir(parents=True, exist_ok=True)
        self.port, self.password = free_port(), secrets.token_hex(16)
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}"
        self._command = [
            find_program(("redis-server", "valkey-server"), "redis-server"),
            *("--bind", "127.0.0.1", "--port", str(self.port), "--requirepass", self.password),
            *("--dir", folder, "--logfile", "redis.log", "--appendonly", "yes", "--save", ""),
            *options,
        ]
        self.start()

    def start(self):
        self.process = subprocess.Popen(self._command)
        wait_for(lambda: is_listening(f"127.0.0.1:{self.port}"), "Redis")

    def kill(self):
        self.process.kill()
        self.process.wait()


@contextlib.contextmanager
def redis_url(folder):
    if has_docker_engine():
        from testcontainers.redis import RedisContainer

        with RedisContainer(IMAGE) as container:
            yield f"redis://{container.get_container_host_ip()}:{container.get_exposed_port(6379)}"
    else:
        server = LocalRedis(folder)
        try:
            yield server.url
        finally:
            server.kill()


class SharedRedis:
    """One server for many halls, each of which borrows a database."""

    def __init__(self, url):
        self._free = [f"{url}/{number}" for number in range(16)]

    @contextlib.contextmanager
    def database(self):
        url = self._free.pop(0)
        with redis.Redis.from_url(url) as client:
            client.flushdb()
        try:
            yield url
        finally:
            self._free.append(url)
