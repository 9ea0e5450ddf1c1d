"""`turnhall` for a shell: it has the test's process run the command. See `shell_command`.

It imports little, since a quick start is its purpose.
"""

import _signal
import _socket
import marshal
import os
import sys

connection = _socket.socket(_socket.AF_UNIX, _socket.SOCK_SEQPACKET)
connection.connect(sys.argv[1])
streams = b"".join(fd.to_bytes(4, sys.byteorder) for fd in range(3))
request = marshal.dumps((sys.argv[2:], os.getcwd(), dict(os.environ)))
connection.sendmsg([request], [(_socket.SOL_SOCKET, _socket.SCM_RIGHTS, streams)])
pid = int(connection.recv(16))
_signal.signal(_signal.SIGTERM, lambda number, _: os.kill(pid, number))
sys.exit(int(connection.recv(16)))
