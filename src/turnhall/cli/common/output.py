"""Results go to standard output; everything else goes to standard error."""

import json
import sys

from turnhall.files.names import printable


def print_json(value: object) -> None:
    print(json.dumps(value, ensure_ascii=False), flush=True)


def say(text: str = "") -> None:
    print(printable(text), flush=True)


def notice(text: str) -> None:
    print(printable(text), file=sys.stderr, flush=True)


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def say_lines(*lines: str) -> None:
    """Each stays one line, whatever a name in it holds."""
    print("\n".join(printable(line).replace("\n", " ") for line in lines), flush=True)
