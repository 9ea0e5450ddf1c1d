"""The files of /etc by which a sandboxed program finds its own host and user.

They are made up, since the host's own would tell of its network and its people.
"""

import os
from contextlib import ExitStack

from turnhall_workers.sandbox.staging import NOBODY

HOST = "sandbox"
USER = "bot"


def open_etc_files(cleanup: ExitStack) -> dict[str, int]:
    """Return a descriptor for each path. Bubblewrap copies them, which costs less than a mount."""
    user, group = (NOBODY, NOBODY) if os.geteuid() == 0 else (os.getuid(), os.getgid())
    texts = {
        "/etc/hosts": f"127.0.0.1 localhost {HOST}\n::1 localhost ip6-localhost\n",
        "/etc/passwd": f"{USER}:x:{user}:{group}::/tmp:/bin/sh\n",
        "/etc/group": f"{USER}:x:{group}:\n",
    }
    descriptors = {}
    for path, text in texts.items():
        descriptors[path] = descriptor = os.memfd_create("sandbox-etc")
        cleanup.callback(os.close, descriptor)
        os.pwrite(descriptor, text.encode(), 0)
    return descriptors
