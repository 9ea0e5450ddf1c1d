"""How much of a bot's memory its main stack may take.

glibc gives each new thread a stack as large as the main one's limit, and the sandbox has room for
8 MB a thread. So the limit is raised only for a program that is seen not to start such threads.
"""

import mmap
import re
from pathlib import Path

from turnhall.bots.sources import first_bytes, text_of
from turnhall_workers.builds.recipe import Command

# Not all, so that an endless recursion ends in a signal rather than at the limit on memory.
_NEARLY_ALL = 0.9
# Node's heap may take most of the rest, and each of its own ten threads reserves as much.
_NODE_SHARE = 0.125
# The calls that a program takes from its libraries. A static one doesn't list them.
_IS_DYNAMIC = re.compile(rb"libc\.so")
_STARTS_PROGRAMS = re.compile(rb"\0(?:exec[lv]p?e?|system|popen)\0")
# Rust names posix_spawn whether or not it starts a program.
_STARTS_THREADS = re.compile(
    rb"pthread_create|thrd_create|_M_start_thread|lib(?:g?omp|tbb|boost_thread)|dlopen|posix_spawn"
)
_SIZES_ITS_THREADS = re.compile(rb"pthread_setattr_default_np|RUST_MIN_STACK")
_LIBRARY = re.compile(r"\.(?:so(?:\.\d+)*|whl)$")
_PYTHON_STARTS_MORE = re.compile(r"thread|concurrent|multiprocessing|subprocess|asyncio|ctypes")


def stack_share(run: Command, folder: Path) -> float:
    """Of a built bot. 0 leaves the system's limit, which Java and Go don't go by."""
    if any(_LIBRARY.search(file.name) for file in folder.rglob("*")):
        return 0
    if run[0] == "node":
        return _NODE_SHARE
    if re.fullmatch(r"python[\d.]*", run[0]):
        code = "".join(text_of(file) for file in folder.rglob("*.py") if file.is_file())
        # Within Python's own limit on recursion, the usual stack is enough.
        is_deep = "setrecursionlimit" in code and not _PYTHON_STARTS_MORE.search(code)
        return _NEARLY_ALL if is_deep else 0
    program = own_program(run, folder)
    if not (program and holds(program, _IS_DYNAMIC)) or holds(program, _STARTS_PROGRAMS):
        return 0
    is_safe = holds(program, _SIZES_ITS_THREADS) or not holds(program, _STARTS_THREADS)
    return _NEARLY_ALL if is_safe else 0


def own_program(run: Command, folder: Path) -> Path | None:
    """The compiled program of the bot's own that the command starts, if it starts one."""
    try:
        program = (folder / run[0]).resolve()
        is_own = "/" in run[0] and program.is_relative_to(folder.resolve()) and program.is_file()
        return program if is_own and first_bytes(program, 4) == b"\x7fELF" else None
    except (OSError, RuntimeError):
        return None


def holds(program: Path, sign: re.Pattern[bytes]) -> bool:
    with program.open("rb") as file, mmap.mmap(file.fileno(), 0, prot=mmap.PROT_READ) as data:
        return bool(sign.search(data))
