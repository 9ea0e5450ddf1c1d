"""Mends Redis's append-only file after a power cut, which leaves zeros where writes were due.

Redis itself mends only a file that is cut short. It refuses one with zeros, or, if they begin
inside the last value, loads them as that value.
"""

import mmap
import os
import re
import shutil
import time
from pathlib import Path

from turnhall.errors import Unreachable
from turnhall.runtime.limits import MB

_ARRAY = re.compile(rb"\*(\d{1,10})\r\n")
_STRING = re.compile(rb"\$(\d{1,12})\r\n")
_MAX_HEADER_BYTES = 16
# Pages reach the disk in any order, so a little may follow the zeros. More is other damage.
_MAX_BYTES_AFTER = MB


def ends_in_zeros(folder: Path) -> bool:
    if not (path := _newest_file(folder)):
        return False
    with path.open("rb") as file:
        file.seek(-1, os.SEEK_END)
        return file.read() == b"\0"


def mend(folder: Path) -> str:
    """Drop what a power cut has damaged, and say so. Any other file is left alone, with ""."""
    if not (path := _newest_file(folder)):
        return ""
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        whole, damage = _read_commands(content)
        size, rest = len(content), content[damage:]
    if b"\0" not in rest[:_MAX_HEADER_BYTES] or len(rest.strip(b"\0")) > _MAX_BYTES_AFTER:
        return ""
    written = time.strftime("%Y-%m-%d %H:%M:%S", time.localtime(path.stat().st_mtime))
    copy = folder / f"damaged-{time.time_ns()}.aof"
    try:
        shutil.copy2(path, copy)
        with copy.open("rb") as kept:
            os.fsync(kept.fileno())
    except OSError as error:
        copy.unlink(missing_ok=True)
        raise Unreachable(
            f"{path} is damaged at its end, and is mended only once a copy is kept. The copy "
            f"can't be written: {error.strerror}."
        ) from None
    os.truncate(path, whole)
    return (
        f"The hall's data ended in zeros, as after a power cut, and has been mended. Its last "
        f"{size - whole:,} bytes are lost: what was being written at about {written}. Games are "
        f"played again; look over any other change made just then. The file as it was is {copy}."
    )


def _newest_file(folder: Path) -> Path | None:
    """The one that Redis appends to, unless it is empty. The others were whole once closed."""
    for manifest in folder.glob("*/*.aof.manifest"):
        names = re.findall(rb"^file ([\w.]+) .*type i", manifest.read_bytes(), re.MULTILINE)
        if names and (path := manifest.parent / names[-1].decode()).is_file():
            return path if path.stat().st_size else None
    return None


def _read_commands(content: mmap.mmap) -> tuple[int, int]:
    """Where the last whole command or transaction ends, and where the file stops making sense."""
    whole, at, is_in_transaction = 0, 0, False
    while array := _ARRAY.match(content, at):
        at, name = array.end(), b""
        for _ in range(int(array[1])):
            if not (string := _STRING.match(content, at)):
                return whole, at
            at = string.end() + int(string[1])
            if content[at : at + 2] != b"\r\n":
                # The file may end inside a long value, whose last part is the zeros.
                return whole, min(at, len(content) - 1)
            name = name or content[string.end() : at].upper()
            at += 2
        is_in_transaction = name == b"MULTI" or (is_in_transaction and name != b"EXEC")
        if not is_in_transaction:
            whole = at
    return whole, at
