"""A real S3: MinIO, behind a proxy that can hang, fail or drop chosen requests. All on loopback.

with running_s3(folder) as s3:
    environment = s3.environment | {"TURNHALL_FILES": s3.url("hall")}
    with s3.fault("hang", lambda request: request.method == "PUT"):
        ...
"""

import contextlib
import http.client
import os
import socket
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple
from urllib.parse import unquote

from tests.support.processes import free_port, wait_for
from tests.support.programs import program_or_skip

BUCKET = "turnhall"
KEY_ID, SECRET = "dummy-key", "dummy-secret"
# `hang` says nothing until the fault ends, and then drops. `drop` closes the connection before
# MinIO has seen the request, `drop_reply` after it has carried it out, and `cut_reply` halfway
# through the answer's body.
FAULTS = ("hang", "503", "drop", "drop_reply", "cut_reply")

_SLOW_DOWN = b"<Error><Code>SlowDown</Code><Message>Reduce your request rate.</Message></Error>"


class Request(NamedTuple):
    method: str
    path: str
    """With its query, unquoted: a listing is "/turnhall?list-type=2&prefix=hall/logs/..."."""


class S3:
    def __init__(self, folder):
        self._folder, self._port = folder, free_port()
        self._program = program_or_skip("minio", "minio-server")
        # MinIO takes each folder for a bucket.
        (folder / "data" / BUCKET).mkdir(parents=True, exist_ok=True)
        self.requests = []
        self._faults = []
        self._proxy = _Proxy(("127.0.0.1", 0), _Handler)
        self._proxy.s3 = self
        threading.Thread(target=self._proxy.serve_forever, args=(0.05,), daemon=True).start()
        # Nothing of the developer's own AWS settings, and no request to any other address.
        self.environment = {
            "AWS_ENDPOINT_URL": f"http://127.0.0.1:{self._proxy.server_port}",
            "AWS_ENDPOINT_URL_S3": f"http://127.0.0.1:{self._proxy.server_port}",
            "AWS_IGNORE_CONFIGURED_ENDPOINT_URLS": "false",
            "AWS_ACCESS_KEY_ID": KEY_ID,
            "AWS_SECRET_ACCESS_KEY": SECRET,
            "AWS_SESSION_TOKEN": "",
            "AWS_DEFAULT_REGION": "us-east-1",
            "AWS_EC2_METADATA_DISABLED": "true",
            "AWS_CONFIG_FILE": os.devnull,
            "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
            "no_proxy": "127.0.0.1",
        }

    def url(self, prefix):
        return f"s3://{BUCKET}/{prefix}"

    def start(self):
        """Again, after `kill`, with the same files."""
        settings = {
            "HOME": str(self._folder),
            "MINIO_ROOT_USER": KEY_ID,
            "MINIO_ROOT_PASSWORD": SECRET,
            "MINIO_BROWSER": "off",
            "MINIO_UPDATE": "off",
        }
        command = [self._program, "server", "--quiet", "--address", f"127.0.0.1:{self._port}"]
        with (self._folder / "minio.log").open("ab") as log:
            self.process = subprocess.Popen(
                [*command, self._folder / "data"], env=settings, stdout=log, stderr=log
            )

    def await_ready(self):
        wait_for(self._is_ready, "MinIO")

    def kill(self):
        self.process.kill()
        self.process.wait()

    @contextlib.contextmanager
    def fault(self, kind, chosen=lambda request: True):
        """For a block, requests that are `chosen` meet one of FAULTS. Yields those that have."""
        assert kind in FAULTS
        self._faults.append(fault := _Fault(kind, chosen))
        try:
            yield fault.hit
        finally:
            self._faults.remove(fault)
            fault.ended.set()

    def _is_ready(self):
        assert self.process.poll() is None, (self._folder / "minio.log").read_text()
        with contextlib.suppress(OSError, http.client.HTTPException):
            return self._ask("GET", "/minio/health/cluster", None, {})[0] == 200

    def _ask(self, method, path, body, headers):
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self._port, 60)) as minio:
            minio.request(method, path, body, headers)
            reply = minio.getresponse()
            return reply.status, dict(reply.getheaders()), reply.read()


@contextlib.contextmanager
def running_s3(folder):
    """Skips the test where MinIO is neither installed nor can be fetched."""
    s3 = S3(folder)
    s3.start()
    try:
        s3.await_ready()
        yield s3
    finally:
        s3.kill()
        s3._proxy.shutdown()
        s3._proxy.server_close()


class _Fault:
    def __init__(self, kind, chosen):
        self.kind, self.chosen, self.hit, self.ended = kind, chosen, [], threading.Event()


class _Proxy(ThreadingHTTPServer):
    request_queue_size = 256

    def handle_error(self, *_):
        """Clients give up, and MinIO is killed. Either just closes the connection."""


class _Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _relay(self):
        s3, request = self.server.s3, Request(self.command, unquote(self.path))
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        s3.requests.append(request)
        fault = next((each for each in list(s3._faults) if each.chosen(request)), None)
        kind = fault and fault.kind
        if fault:
            fault.hit.append(request)
        if kind == "hang":
            fault.ended.wait()
        if kind in ("hang", "drop"):
            return self._drop()
        if kind == "503":
            status, headers, content = 503, {"Content-Type": "application/xml"}, _SLOW_DOWN
        else:
            # The Host header is signed, so it stays the proxy's.
            status, headers, content = s3._ask(self.command, self.path, body, dict(self.headers))
        if kind == "drop_reply":
            return self._drop()
        self.send_response_only(status)
        headers.pop("Transfer-Encoding", None)
        for name, value in ({"Content-Length": len(content)} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(content[: len(content) // 2] if kind == "cut_reply" else content)
        return self._drop() if kind == "cut_reply" else None

    def _drop(self):
        self.close_connection = True
        self.connection.shutdown(socket.SHUT_RDWR)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _relay

    def log_message(self, *_):
        pass
