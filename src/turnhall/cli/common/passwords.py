"""Asks for passwords. None is ever an argument, which other users of the machine could read."""

import getpass
import socket
import sys

from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.files.text import decode_secret
from turnhall.runtime.limits import KB
from turnhall.v1.sign_in_pb2 import Origin


class Passwords:
    """From the terminal, or else one from each line of standard input."""

    def __init__(self) -> None:
        self._lines: list[str] | None = None
        if sys.stdin is None:
            self._lines = []
        elif not sys.stdin.isatty():
            self._lines = decode_secret(sys.stdin.buffer.read(4 * KB), "standard input").split("\n")

    def ask(self, what: str) -> str:
        if self._lines is not None:
            password = self._lines.pop(0).removesuffix("\r") if self._lines else ""
        else:
            try:
                password = getpass.getpass(printable(f"{what} (not shown): "))
            except (EOFError, UnicodeError):
                password = ""
        if not password:
            raise InputError(f"{what}: none was given. Type it, or send it on standard input.")
        return password

    def ask_new(self) -> str:
        password = self.ask("New password")
        if self._lines is None and self.ask("The same again") != password:
            raise InputError("the two passwords differ. Nothing was changed.")
        return password


def origin() -> Origin:
    return Origin(client=printable(f"turnhall, {socket.gethostname()}"))
