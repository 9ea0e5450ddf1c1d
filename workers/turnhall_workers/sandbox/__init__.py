"""Runs other people's programs with nothing of the host but their runtime.

`host` is the entry. `mounts` plans what a program sees, `chain` and `staging` write the command
that starts it, `seccomp` what it may not call, and `process` (or `plain`) holds it while it runs.
`stopwatch` times it, from what `usage` reads.
"""

from turnhall_workers.sandbox.host import Sandbox
from turnhall_workers.sandbox.process import Process
from turnhall_workers.sandbox.program import Limits, Program, SandboxError

__all__ = ["Limits", "Process", "Program", "Sandbox", "SandboxError"]
