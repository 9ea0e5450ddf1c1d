"""Finds this machine's compilers and interpreters, and says what a bot must see to use them."""

import hashlib
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from turnhall.bots.sources import first_bytes
from turnhall.bots.tools import TOOLS
from turnhall.runtime.folders import cache_folder
from turnhall_workers.builds import python
from turnhall_workers.builds.errors import MissingTool
from turnhall_workers.builds.languages import COMES_WITH

# An installation's prefix can be a home folder or ~/.local, so only these parts of it are shown.
_RUNTIME_PARTS = ("bin", "lib", "lib64", "libexec", "include", "conf", "*-linux-gnu")
_GO_PARTS = ("pkg", "src", "go.env", "VERSION")
_VERSION_MANAGERS = ("rustup", "mise", "volta-shim", "snap")
_ASKING_SECONDS = 30
# So that a build can run `turnhall lexicon`.
_COMMAND = '#!/bin/sh\nexec python -P -m turnhall "$@"\n'  # untranslated


def find_tool(tool: str) -> Path | None:
    """The real program, behind any links and version managers."""
    return python.interpreter() if tool == "python" else _find(tool, os.environ.get("PATH", ""))


@cache
def _find(tool: str, search_path: str) -> Path | None:
    if tool in COMES_WITH:
        partner = _find(COMES_WITH[tool], search_path)
        if partner and partner.with_name(tool).is_file():
            return partner.with_name(tool)
    for name in TOOLS[tool].names:
        if found := shutil.which(name, path=search_path):
            real = Path(found).resolve()
            is_stand_in = real.name in _VERSION_MANAGERS or first_bytes(real, 2) == b"#!"
            return _ask_where(found, tool) if is_stand_in and TOOLS[tool].where else real
    return None


def _ask_where(stand_in: str, tool: str) -> Path | None:
    try:
        # Asked from /, since a project's own settings could pick or download another version.
        answer = subprocess.run(
            [stand_in, *TOOLS[tool].where],
            cwd="/",
            stdin=subprocess.DEVNULL,
            capture_output=True,
            timeout=_ASKING_SECONDS,
            check=True,
        )
    except (OSError, subprocess.SubprocessError):
        return None
    named = re.search(rb"^(?:\s*java\.home = )?(/.*)$", answer.stdout + answer.stderr, re.MULTILINE)
    if named is None:
        return None
    place = Path(os.fsdecode(named[1]))
    return next((path.resolve() for path in (place, place / "bin" / tool) if path.is_file()), None)


class Toolbox:
    """The tools of one command: all of `needed`, and those of `offered` that are installed."""

    def __init__(self, needed: Iterable[str], offered: Iterable[str] = ()) -> None:
        self.programs = {tool: path for tool in offered if (path := find_tool(tool))}
        for tool in needed:
            path = find_tool(tool)
            if path is None:
                raise MissingTool(
                    f"This bot needs {tool}, which this machine lacks. "
                    f"Install {TOOLS[tool].install}."
                )
            self.programs[tool] = path

    def runtime(self) -> tuple[Path, ...]:
        prefixes = [path.parent.parent for path in self.programs.values()]
        folders = list(self.programs.values())
        if "python" in self.programs:
            prefixes.append(Path(sys.base_prefix).resolve())
            folders += python.libraries()[1]
        if "go" in self.programs:
            root = self.programs["go"].parent.parent
            folders += (root / part for part in _GO_PARTS if (root / "pkg/tool").is_dir())
        for prefix in dict.fromkeys(prefixes):
            folders += (folder for part in _RUNTIME_PARTS for folder in prefix.glob(part))
        return tuple(folders)

    def links(self) -> Path:
        """A folder whose bin leads PATH, so that `python` in a script or a Makefile is ours."""
        programs, texts = dict(self.programs), {}
        if "python" in programs:
            for name in ("python3", f"python3.{sys.version_info.minor}"):
                programs[name] = programs["python"]
            texts = {"bin/turnhall": _COMMAND, **python.virtual_environment()}
        digest = hashlib.sha256(repr([*sorted(programs.items()), texts]).encode()).hexdigest()
        folder = cache_folder() / "tools" / digest[:16]
        for name, path in programs.items():
            if not (link := folder / "bin" / name).is_symlink():
                _make_public_folder(link.parent, folder)
                with suppress(FileExistsError):
                    link.symlink_to(path)
        for name, text in texts.items():
            if not (file := folder / name).exists():
                _make_public_folder(file.parent, folder)
                _write_once(file, text, folder.parent)
        if not programs:
            _make_public_folder(folder, folder)
        return folder


def _make_public_folder(folder: Path, top: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for each in (folder, *folder.parents):
        if each.is_relative_to(top):
            each.chmod(0o755)


def _write_once(file: Path, text: str, scratch_in: Path) -> None:
    """Another slot may be doing the same, and its bots would notice a replaced file."""
    with tempfile.TemporaryDirectory(dir=scratch_in) as scratch:
        (draft := Path(scratch, "draft")).write_bytes(os.fsencode(text))
        draft.chmod(0o755)
        if not file.exists():
            draft.rename(file)
