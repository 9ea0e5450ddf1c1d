"""Runs other people's programs with nothing of the host but their runtime.

`host` is the entry. `mounts` plans what a program sees, `chain` and `staging` write the command
that starts it, and `seccomp` says what it may not call. A `Process` holds it while it runs:
`confined` in the sandbox, and `plain` outside it. `stopwatch` times it from what `usage` reads, and
`memory` measures it. `building` runs a build step to its end.
"""

from turnhall_workers.sandbox.host import Sandbox
from turnhall_workers.sandbox.process import Process
from turnhall_workers.sandbox.program import Limits, Program, SandboxError

__all__ = ["Limits", "Process", "Program", "Sandbox", "SandboxError"]
