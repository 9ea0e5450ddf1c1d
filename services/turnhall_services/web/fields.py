"""Reads and checks the fields of a query or a form."""

import re
from collections.abc import Collection, Mapping
from typing import Any

from turnhall.errors import InputError, OptionError
from turnhall.files.document import shown

MAX_INT32 = 2**31 - 1


class Fields:
    """A bad field is an `InputError` that names it."""

    def __init__(self, values: Mapping[str, Any]) -> None:
        self.values = values

    def text(self, name: str) -> str:
        return self.exact(name).strip()

    def exact(self, name: str) -> str:
        """With its spaces, as a password needs."""
        value = self.values.get(name, "")
        if not isinstance(value, str):
            raise InputError(f"{name} must be text, not a file.")
        return value

    def multiline(self, name: str) -> str:
        """Browsers send a text area's line breaks as CRLF."""
        return self.text(name).replace("\r\n", "\n")

    def lines(self, name: str) -> list[str]:
        return [line.strip() for line in self.text(name).splitlines() if line.strip()]

    def number(self, name: str, default: int = 0, least: int = 0, most: int = MAX_INT32) -> int:
        text = self.text(name)
        return whole_number(name, text, least, most) if text else default

    def flag(self, name: str) -> bool:
        return self.choice(name, ("false", "true", "0", "1")) in ("true", "1")

    def choice(self, name: str, choices: Collection[str]) -> str:
        """The first choice is the default."""
        text = self.text(name) or next(iter(choices))
        if text not in choices:
            raise InputError(f"{name} must be one of {', '.join(choices)}, not {shown(text)}.")
        return text


def whole_number(name: str, text: str, least: int = 0, most: int = MAX_INT32) -> int:
    if not re.fullmatch("[0-9]{1,10}", text) or not least <= int(text) <= most:
        raise OptionError(
            name, f"{name} must be a whole number from {least:,} to {most:,}, not {shown(text)}."
        )
    return int(text)
