"""A manifest's `run` and `build`: their words, and whether `run` only names the main file."""

import os
import re
import shlex
from pathlib import Path, PurePosixPath

from turnhall.bots.sources import (
    EXECUTABLE,
    JAR,
    MAIN_STEMS,
    first_bytes,
    is_executable,
    language_of,
    source_language,
)
from turnhall.files.document import Document
from turnhall.files.names import composed

_SYSTEM_SCRIPTS = (b"#!/usr/", b"#!/bin/")
_STARTED_BY = {"python": ("python",), "javascript": ("node",), JAR: ("java", "-jar")}
_SHELL_SYNTAX = re.compile(r"[|&;<>()$`*?#\n]|^\s*(?:\w+=|exec\s)")


def read_command(document: Document, key: str) -> tuple[str, ...]:
    """A list is the command's words. Text is split as a shell would, or given to one."""
    given = document.get(key)
    if given is None:
        return ()
    if isinstance(given, list):
        words = document.texts(key)
    elif _SHELL_SYNTAX.search(text := document.text(key).strip()):
        words = ["sh", "-ec", text]
    else:
        try:
            words = shlex.split(text)
        except ValueError:
            raise document.error(key, f"{key} has an unclosed quote, or ends in \\.") from None
    if any("\0" in word for word in words):
        raise document.error(key, f"{key} can't hold a zero byte.")
    if (words and not words[0]) or (key == "run" and not words):
        raise document.error(key, f'{key} is empty. Give a command, such as "python bot.py".')
    return tuple(words)


def main_named(
    folder: Path, run: tuple[str, ...], written: object
) -> tuple[PurePosixPath, tuple[str, ...]] | None:
    """`run = "src/bot.cpp -v"` names the main file, which is then built as if it had been found."""
    readings = [(run[0], run[1:])]
    if isinstance(written, str):
        # A shell would split a name at its spaces, and drop the backslashes of a Windows path.
        readings += [(written.strip(), ())]
        readings += [(written.split()[0], run[1:])] * (run[:2] != ("sh", "-ec"))
    for word, arguments in readings:
        file = PurePosixPath(composed(word).replace("\\", "/"))
        if not (language := _is_inside(folder, file) and language_of(folder / file)):
            continue
        is_alone_at_the_top = len(run) == 1 and len(file.parts) == 1
        if is_alone_at_the_top or not _is_command(folder / file, run[0], language):
            return file, arguments
    return None


def _is_command(file: Path, word: str, language: str) -> bool:
    """Whether a shell would start something by that word, with no help from us."""
    if language != EXECUTABLE:
        return "/" in word and first_bytes(file, 80).replace(b" ", b"").startswith(_SYSTEM_SCRIPTS)
    # A bare word may mean one of the system's programs, though the bot has a file of that name.
    return "/" in word or not (file.stem.lower() in MAIN_STEMS or file.suffix == ".sh")


def with_interpreter(folder: Path, run: tuple[str, ...]) -> tuple[str, ...]:
    """For the `run` of a bot with its own build, which may be what makes the file."""
    file = PurePosixPath(run[0])
    language = JAR if file.suffix == ".jar" else source_language(file)
    if language not in _STARTED_BY:
        return run
    if "/" in run[0] and language != JAR:
        # A shell would find it, and go by any #! line, which a file not yet made may have.
        is_source = _is_inside(folder, file) and not is_executable(folder / file)
        return (*_STARTED_BY[language], *run) if is_source else run
    return *_STARTED_BY[language], *run


def _is_inside(folder: Path, file: PurePosixPath) -> bool:
    return not file.is_absolute() and ".." not in file.parts and os.path.isfile(folder / file)
