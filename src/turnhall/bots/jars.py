"""Tells a jar that Java can start from any other zip."""

import re
from pathlib import Path

from turnhall.bots.archives import peek_into_zip

_MANIFEST = "META-INF/MANIFEST.MF"


def is_runnable_jar(file: Path) -> bool:
    return _is_runnable(*peek_into_zip(file, _MANIFEST))


def is_whole_bot(file: Path) -> bool:
    """A runnable jar. One with a bot.toml or Java sources at its top is an archive instead."""
    names, manifest = peek_into_zip(file, _MANIFEST)
    top = [name.lower() for name in names if "/" not in name]
    has_folder = any(name.startswith("bot.toml") or name.endswith(".java") for name in top)
    return _is_runnable(names, manifest) and not has_folder


def _is_runnable(names: list[str], manifest: bytes) -> bool:
    # A long line goes on after a line break and a space.
    text = re.sub(r"\r?\n ", "", manifest.decode(errors="replace"))
    named = re.search(r"^Main-Class: *(\S+)", text, re.MULTILINE | re.IGNORECASE)
    return named is not None and f"{named[1].replace('.', '/')}.class" in names
