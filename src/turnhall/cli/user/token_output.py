"""Hands new tokens over. The hall keeps only their hashes, so they must not be lost on the way."""

import contextlib
import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

from turnhall.cli.common.output import notice
from turnhall.errors import InputError
from turnhall.local.folder import open_private
from turnhall.runtime.folders import config_folder


@contextlib.contextmanager
def token_output(out: Path | None) -> Iterator[Callable[[str], None]]:
    """Yield a function that writes text. Enter before asking for tokens: a bad `out` fails here."""
    if out is None:
        if sys.stdout is None:
            raise InputError("standard output is closed, so the tokens would be lost. Give --out.")
        yield lambda text: _write(sys.stdout.fileno(), text, "standard output")
        return
    try:
        descriptor = open_private(str(out), os.O_WRONLY | os.O_CREAT | os.O_EXCL)
    except FileExistsError:
        raise InputError(f"--out {out} exists, and may hold tokens. Name a new file.") from None
    except OSError as error:
        raise InputError(f"--out {out} can't be written: {error.strerror}.") from None
    try:
        yield lambda text: _write(descriptor, text, str(out))
    finally:
        if not os.fstat(descriptor).st_size:
            out.unlink(missing_ok=True)
        os.close(descriptor)


def _write(descriptor: int, text: str, where: str) -> None:
    try:
        with open(descriptor, "wb", closefd=False) as file:
            file.write(text.encode())
    except OSError as error:
        problem = f"{where} can't be written ({error.strerror}). The tokens were made"
        raise InputError(f"{problem}, and are {_rescue(text)}.") from None


def _rescue(text: str) -> str:
    try:
        config_folder().mkdir(mode=0o700, parents=True, exist_ok=True)
        descriptor, path = tempfile.mkstemp(prefix="tokens-", dir=config_folder())
        with open(descriptor, "wb") as file:
            file.write(text.encode())
    except OSError:
        notice(text.replace("\r", ""))
        return "shown above"
    return f"in {path}"
