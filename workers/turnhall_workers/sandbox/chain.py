"""The command lines that start a program, inside the sandbox and outside it.

Both end in a shell that prints an empty line, waits for one, and only then runs the program. So a
failure before that line is ours and one after it is the program's, and a program whose worker
died in between never starts.
"""

import os
import re
import resource
from collections.abc import Iterable, Mapping
from pathlib import Path

from turnhall.runtime.limits import KB, MB
from turnhall_workers.sandbox.etc import HOST, USER
from turnhall_workers.sandbox.mounts import BOT_FOLDER, Mount, plan_mounts
from turnhall_workers.sandbox.program import Limits, Program
from turnhall_workers.sandbox.staging import STEP_DOWN, StagingArea

SYSTEM_PATH = "/usr/local/bin:/usr/bin:/bin:/usr/sbin:/sbin"
_SOURCE_FOLDER = Path("/source")
_OPEN_FILES = 256
_THREAD_STACK_MB = 8
_JAVA_NOTICE = re.compile(
    rb"(?:Picked up JAVA_TOOL_OPTIONS: -XX:MaxRAM=|NOTE: Picked up JDK_JAVA_OPTIONS: -Xss).*\n"
)
_GATE = "echo; read _ || exit"
# Kept from the host for a program outside the sandbox.
_HARMLESS_VARIABLES = ("PATH", "HOME", "TMPDIR", "LD_LIBRARY_PATH", "JAVA_HOME")


def without_java_notice(log: bytes) -> bytes:
    """Java announces the options that we give it, which is no part of a program's own log."""
    return re.sub(_JAVA_NOTICE, b"", log)


def _environment(program: Program, limits: Limits) -> dict[str, str]:
    # Runtimes size their heaps and thread pools by the machine, unless told what they really have.
    return {
        "LANG": "C.UTF-8",
        "PYTHONUTF8": "1",
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
        "JAVA_TOOL_OPTIONS": (
            f"-XX:MaxRAM={limits.memory_mb}m -XX:MaxRAMPercentage=70"
            " -XX:ActiveProcessorCount=1 -XX:-UsePerfData"
        ),
        # The launcher sizes the main thread by the first, and Java the others by the second.
        # With more, an endless recursion would run out of time before it showed its error.
        "JDK_JAVA_OPTIONS": (
            f"-Xss{min(max(_THREAD_STACK_MB, limits.memory_mb // 16), 1024)}m"
            f" -XX:ThreadStackSize={_THREAD_STACK_MB * MB // KB}"
        ),
        "RUST_MIN_STACK": str(_THREAD_STACK_MB * MB),
        "GOMEMLIMIT": f"{limits.memory_mb * 7 // 10}MiB",
        "NODE_OPTIONS": f"--max-old-space-size={max(16, limits.memory_mb * 7 // 10)}",
        **program.environment,
    }


def _with_stack(program: Program, limits: Limits) -> tuple[str, tuple[str, ...]]:
    """Return what the shell must do first, and the program's command."""
    stack_kb = int(program.stack_share * limits.memory_mb * MB) // KB
    if not stack_kb:
        return "", program.command
    usual, most = resource.getrlimit(resource.RLIMIT_STACK)
    if most != resource.RLIM_INFINITY:
        stack_kb = min(stack_kb, most // KB)
    if stack_kb <= usual // KB:
        return "", program.command
    first, *arguments = program.command
    # Node has a limit of its own, which must be met before the system's.
    flags = [f"--stack-size={stack_kb * 9 // 10}"] if first == "node" else []
    return f"ulimit -S -s {stack_kb}; ", (first, *flags, *arguments)


def plain_command(program: Program, limits: Limits) -> tuple[list[str], dict[str, str]]:
    """Return the command line and the environment for a program outside the sandbox."""
    kept = {name: os.environ[name] for name in _HARMLESS_VARIABLES if name in os.environ}
    set_stack, words = _with_stack(program, limits)
    command = ["/bin/sh", "-c", f'{set_stack}ulimit -c 0; {_GATE}; exec "$@"', "sh", *words]
    return command, kept | _environment(program, limits)


def confined_command(
    bubblewrap: Path,
    program: Program,
    limits: Limits,
    files: Mapping[str, Path],
    private: Iterable[Path],
    *,
    filter_fd: int,
    info_fd: int,
    etc_files: Mapping[str, int],
    writable_bytes: int,
    staging: StagingArea,
) -> list[str]:
    """With `writable_bytes`, the program works on a copy of its folder, in a tmpfs of that size.

    The command is to be started through `staging`.
    """
    mounts = plan_mounts(program, files, private, _SOURCE_FOLDER if writable_bytes else BOT_FOLDER)
    step_down: tuple[str, ...] = ()
    if os.geteuid() == 0:
        mounts = staging.mounts(mounts)
        # With the folder above its own, since a fetched bubblewrap has its libraries there.
        prefix = bubblewrap.parent.parent
        bubblewrap = staging.reach(prefix) / bubblewrap.relative_to(prefix)
        step_down = STEP_DOWN

    command = [*step_down, str(bubblewrap), "--unshare-all", "--unshare-user", "--disable-userns"]
    command += ["--die-with-parent", "--new-session", "--as-pid-1", "--hostname", HOST]
    command += ["--seccomp", str(filter_fd), "--info-fd", str(info_fd), "--clearenv"]
    inside = {"PATH": SYSTEM_PATH, "HOME": "/tmp", "USER": USER} | _environment(program, limits)
    for name, value in inside.items():
        command += ["--setenv", name, value]
    command += _file_system(mounts, limits)
    for path, descriptor in etc_files.items():
        command += ["--file", str(descriptor), path]
    set_stack, words = _with_stack(program, limits)
    prepare = f"{_resource_limits(limits)}; {set_stack}umask 022"
    if writable_bytes:
        command += ["--size", str(writable_bytes), "--tmpfs", str(BOT_FOLDER)]
        prepare += f"; /bin/cp -Rp {_SOURCE_FOLDER}/. . && /bin/chmod -R u+w . || exit"
    command += ["--remount-ro", "/", "--chdir", str(BOT_FOLDER) if program.folder else "/tmp"]
    # The shell stays, as process 1: it reaps orphans, and its exit ends all that is left.
    shell = ["/bin/sh", "-c", f'{prepare}; {_GATE}; "$@"; exit', "sh"]
    return [*command, "--", *_without_priority(), *shell, *words]


def _file_system(mounts: list[Mount], limits: Limits) -> list[str]:
    options = ["--proc", "/proc", "--remount-ro", "/proc"]
    options += ["--size", str(limits.tmp_mb * MB), "--tmpfs", "/tmp"]
    for device in ("null", "full", "random", "urandom"):
        options += ["--dev-bind", f"/dev/{device}", f"/dev/{device}"]
    # Mapping the real /dev/zero would give shared memory that can't be counted; this reads alike.
    options += ["--symlink", "full", "/dev/zero", "--symlink", "/tmp", "/dev/shm"]
    options += ["--symlink", "/proc/self/fd", "/dev/fd"]
    for number, stream in enumerate(("stdin", "stdout", "stderr")):
        options += ["--symlink", f"fd/{number}", f"/dev/{stream}"]
    for kind, source, target in mounts:
        if kind == "mask":
            options += ["--tmpfs", str(target)]
        else:
            options += ["--symlink" if kind == "link" else "--ro-bind", str(source), str(target)]
    for kind, _, target in mounts:
        if kind == "mask":
            options += ["--remount-ro", str(target)]
    return options


def _resource_limits(limits: Limits) -> str:
    """As commands for the shell, which spares every start a further program."""
    # Sampling enforces the memory limit. RLIMIT_DATA counts what is reserved but never touched,
    # so it is set well above, only to stop a leak while the runner isn't looking.
    data_mb = 4 * limits.memory_mb + _THREAD_STACK_MB * limits.processes
    processes = limits.processes + 1
    return (
        # Bash calls the limit on processes -u, and dash calls it -p.
        f"{{ ulimit -u {processes} 2>/dev/null || ulimit -p {processes}; }}"
        f" && ulimit -d {data_mb * MB // KB} && ulimit -n {_OPEN_FILES} && ulimit -c 0 || exit"
    )


def _without_priority() -> list[str]:
    """Few users may raise a process's priority, and not every shell can forbid that."""
    kinds = (resource.RLIMIT_NICE, resource.RLIMIT_RTPRIO)
    may_raise = any(resource.getrlimit(kind)[1] for kind in kinds)
    return ["/usr/bin/prlimit", "--nice=0", "--rtprio=0"] if may_raise else []
