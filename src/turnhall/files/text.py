"""Text files of any common encoding, read within a stated size limit."""

import io
import os
import re
import stat
import unicodedata
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, TextIO

from turnhall.errors import InputError
from turnhall.files.encodings import DamagedUtf8, detect_encoding, undecodable, without_declaration
from turnhall.files.names import composed
from turnhall.files.notices import held_notices, warn
from turnhall.runtime.limits import MB, limit

Fit = Callable[[str], float]

_UNDECODED = re.compile("[\0\udc80-\udcff]")


def open_limited(path: Path, limit_name: str) -> BinaryIO:
    """Open a file, seekable, refusing one that is larger than the limit (in MB)."""
    max_mb = limit(limit_name)
    try:
        file = path.open("rb")
        status = os.fstat(file.fileno())
        if stat.S_ISREG(status.st_mode) and 0 < status.st_size <= max_mb * MB:
            return file
        with file:
            # A pipe or a device has no size, and may never end.
            data = file.read(max_mb * MB + 1) if status.st_size <= max_mb * MB else None
    except FileNotFoundError:
        # macOS takes й apart in a file's name, and our texts put it together.
        apart = Path(unicodedata.normalize("NFD", str(path)[:4096]))
        if apart != path and os.path.isfile(apart):
            return open_limited(apart, limit_name)
        raise InputError(f"{path}: no such file.{_similar_name_hint(path)}") from None
    except IsADirectoryError:
        raise InputError(f"{path} is a folder. Name a file.") from None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}.") from None
    except ValueError:
        raise InputError(f"{str(path)!r} is not a file name.") from None
    if data is None or len(data) > max_mb * MB:
        raise InputError(
            f"{path} is larger than the limit of {max_mb} MB (TURNHALL_LIMIT_{limit_name.upper()})."
        )
    return io.BytesIO(data)


def _similar_name_hint(path: Path) -> str:
    """Windows ignores case, and Notepad adds .txt unseen."""
    wanted = (path.name.lower(), f"{path.name.lower()}.txt")
    with suppress(OSError):
        for name in os.listdir(path.parent):
            if name.lower() in wanted and name != path.name:
                return f' Did you mean "{name}"?'
    return ""


@contextmanager
def open_text(path: Path, limit_name: str) -> Iterator[TextIO]:
    """For a file that is read line by line. Its text is not composed, as `read_text`'s is."""
    with open_limited(path, limit_name) as raw:
        try:
            yield io.TextIOWrapper(raw, detect_encoding(raw, str(path)))
        except UnicodeError:
            raise undecodable(str(path)) from None


def read_lines(path: Path, limit_name: str) -> Iterator[tuple[int, str | None]]:
    """Each line that isn't empty, with its number. A damaged one is None, and spoils no other."""
    with open_limited(path, limit_name) as raw:
        try:
            encoding = detect_encoding(raw, str(path))
        except DamagedUtf8:
            encoding = "utf-8"
        try:
            for number, line in enumerate(io.TextIOWrapper(raw, encoding, "surrogateescape"), 1):
                if not line.isspace() and (text := _tidied(line).strip()):
                    yield number, None if _UNDECODED.search(text) else text
        except UnicodeError:
            raise undecodable(str(path)) from None


def read_text(path: Path, limit_name: str, fit: Fit | None = None) -> str:
    """Return the file's text, composed (NFC) and with \\n ending each line.

    If its encoding must be guessed, `fit` is asked how well each reading of the text serves the
    file's purpose, from 0 to 1. A doubtful guess gets a notice.
    """
    with open_limited(path, limit_name) as file:
        return decode_text(file.read(), str(path), fit)


def decode_text(
    data: bytes, where: str, fit: Fit | None = None, heeded: Callable[[str], str] = str
) -> str:
    """As `read_text`, for bytes already in hand. `where` names them in an error.

    `heeded` gives the part of the text that decides anything. If that is ASCII, no guess can harm
    it, and there is no notice.
    """

    def fit_of(encoding: str) -> float:
        return fit(_tidied(data.decode(encoding, "replace"))) if fit else 1

    with held_notices() as notices:
        encoding = detect_encoding(io.BytesIO(data), where, fit_of if fit else None)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError:
        raise undecodable(where) from None
    if "\0" in text:
        raise undecodable(where)
    text = _tidied(text)
    if notices and not heeded(text).isascii():
        for notice in notices:
            warn(notice)
    return text


def decode_secret(data: bytes, where: str) -> str:
    """As `decode_text`, with no notice, since that would quote the text."""
    return decode_text(data, where, heeded=lambda _: "")


def _tidied(text: str) -> str:
    # Joined files leave marks in the middle, and DOS ended a file with Ctrl-Z.
    text = text.replace("\ufeff", "").removesuffix("\x1a")
    return composed(without_declaration(text.replace("\r\n", "\n").replace("\r", "\n")))
