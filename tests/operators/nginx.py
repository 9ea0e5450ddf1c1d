"""An nginx of the test's own, on the settings in deploy/nginx with only their places changed."""

import contextlib
import os
import shutil
import subprocess
from pathlib import Path

import pytest

from tests.support.processes import is_listening, kill_tree, wait_for

SHIPPED = Path(__file__).parents[2] / "deploy/nginx"
STREAM_MODULE = Path("/usr/lib/nginx/modules/ngx_stream_module.so")
_TEMPORARY = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")


def shipped(name, places):
    text = (SHIPPED / name).read_text()
    for theirs, ours in places.items():
        assert theirs in text
        text = text.replace(theirs, str(ours))
    return text


@contextlib.contextmanager
def running_nginx(folder, address, *, http="", stream=""):
    program = shutil.which("nginx", path=f"{os.environ['PATH']}:/usr/sbin")
    if not program or (stream and not STREAM_MODULE.exists()):
        pytest.skip("Needs nginx and its stream module.")
    temporary = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in _TEMPORARY)
    (folder / "nginx.conf").write_text(
        f"load_module {STREAM_MODULE};" * bool(stream)
        + f"daemon off; master_process off; pid {folder}/nginx.pid; events {{}}\n"
        + f"http {{ access_log off; {temporary}\n{http}\n}}\n{stream}"
    )
    log = folder / "nginx.log"
    process = subprocess.Popen([program, "-p", folder, "-e", log, "-c", folder / "nginx.conf"])
    try:
        wait_for(lambda: process.poll() is not None or is_listening(address), "nginx")
        assert process.poll() is None, log.read_text()
        yield
    finally:
        kill_tree(process)
