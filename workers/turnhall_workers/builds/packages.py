"""Finds the Python packages that a built bot counts on, and that a hall won't have."""

import re
import sys
import zipfile
from collections.abc import Iterator
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

from packaging.utils import canonicalize_name

from turnhall.bots.imports import imports_of
from turnhall.errors import InputError
from turnhall.files.text import read_text
from turnhall.games.registry import entry_points
from turnhall_workers.builds.python import PROMISED_PACKAGES
from turnhall_workers.builds.wheels import wheels_in
from turnhall_workers.sandbox import Program

_OPENSPIEL_MODULES = ("pyspiel", "open_spiel")
_MAX_LISTED = 10
_FETCH = "pip download {} --only-binary :all: --dest wheels"  # untranslated


class MissingImport(NamedTuple):
    module: str
    place: str
    is_certain: bool
    """False for one that may never run, and that would have failed the trial games if it had."""

    def text(self) -> str:
        return (
            f"{self.place} imports {self.module}, which a hall won't have. Bring it along: in the "
            f"bot's folder, run `{_FETCH.format('PACKAGE')}`. If the bot can play without it, "
            "import it under try and except ImportError."
        )


def missing_imports(program: Program) -> list[MissingImport]:
    """In the files that its command names, and in those of its own that they import."""
    if (folder := program.folder) is None:
        return []
    own: dict[str, list[Path]] = {}
    for file in sorted(folder.rglob("*")):
        own.setdefault(file.name.partition(".")[0], []).append(file)
    at_hand = {*sys.stdlib_module_names, *PROMISED_PACKAGES, *_OPENSPIEL_MODULES, "__main__"}
    at_hand |= {*_in_wheels(folder), *(g.module.partition(".")[0] for g in entry_points().values())}
    command = " ".join(program.command)
    mains = re.findall(r"([\w-]+)\.py\b", command) + re.findall(r"-m\s+([\w.]+)", command)
    main_files = [file for name in mains for file in _sources(own, [*name.split("."), "__main__"])]
    seen, waiting, missing = set(main_files), main_files[::-1], dict[str, MissingImport]()
    while waiting:
        file = waiting.pop()
        for each in imports_of(file, is_main=file in main_files):
            if each.module in own or not each.module:
                reached = [source for source in _sources(own, each.names) if source not in seen]
                seen.update(reached)
                waiting += reached
            elif each.module not in at_hand:
                is_certain = not each.is_optional or find_spec(each.module) is not None
                place = f"{file.relative_to(folder)}, line {each.line}"
                if is_certain or each.module not in missing:
                    missing[each.module] = MissingImport(each.module, place, is_certain)
    return list(missing.values())[:_MAX_LISTED]


def _sources(own: dict[str, list[Path]], names: list[str]) -> Iterator[Path]:
    """By name alone, since a bot may add any of its folders to the search path."""
    for path in (path for name in names for path in own.get(name, ())):
        file = path / "__init__.py" if path.is_dir() else path
        if file.suffix == ".py" and file.is_file():
            yield file


def _in_wheels(folder: Path) -> Iterator[str]:
    for wheel in wheels_in(folder):
        try:
            with zipfile.ZipFile(wheel) as archive:
                names = archive.namelist()
        except (OSError, zipfile.BadZipFile):
            continue
        tops = (re.sub(r"^[^/]*\.data/(pure|plat)lib/", "", name) for name in names)
        yield from {re.split(r"[/.]", name)[0] for name in tops}


def requirements_note(program: Program) -> str:
    """Empty unless it has a requirements.txt that names packages which it doesn't bring."""
    files = program.folder.iterdir() if program.folder else ()
    file = next((f for f in files if f.name.lower() == "requirements.txt" and f.is_file()), None)
    if file is None or file.is_symlink():
        return ""
    try:
        wanted = re.findall(r"^[ \t]*([A-Za-z0-9][\w.-]*)", read_text(file, "document_mb"), re.M)
    except InputError:
        wanted = ["its packages"]
    brought = [wheel.name.partition("-")[0] for wheel in wheels_in(file.parent)]
    at_hand = {canonicalize_name(name) for name in (*PROMISED_PACKAGES, *brought)}
    lacking = [name[:60] for name in wanted if canonicalize_name(name) not in at_hand]
    if not lacking:
        return ""
    return (
        f"A hall has no network, and installs nothing from {file.name}, so the bot lacks "
        f"{', '.join(lacking[:_MAX_LISTED])}. To bring them along, run this in its folder: "
        f"{_FETCH.format(f'-r {file.name}')}"
    )
