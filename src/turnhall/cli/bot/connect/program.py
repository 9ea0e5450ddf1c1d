"""An author's own bot, run where it lies: no packing, no sandbox, and their whole environment."""

import hashlib
import os
import shlex
import shutil
import subprocess
import sys
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import psutil
from msgspec.structs import replace

from turnhall.bots import BOT_MARKER
from turnhall.bots.archives import ARCHIVE_SUFFIX
from turnhall.bots.contents import is_clutter
from turnhall.bots.layout import project_files
from turnhall.bots.manifest import MANIFEST_FILE, Manifest, read_manifest
from turnhall.bots.params import defaults, given_values, with_defaults
from turnhall.bots.sources import (
    EXECUTABLE,
    HEADER_SUFFIXES,
    LANGUAGE_OF_SUFFIX,
    WHAT_A_BOT_IS,
    language_of,
)
from turnhall.errors import InputError
from turnhall.runtime.limits import MB
from turnhall_workers.builds import BuildFailed
from turnhall_workers.builds.java import RESOURCE_FOLDERS
from turnhall_workers.builds.languages import recipe_for
from turnhall_workers.builds.recipe import OUTPUT, Recipe
from turnhall_workers.builds.toolbox import Toolbox
from turnhall_workers.builds.wheels import install_wheels
from turnhall_workers.sandbox import Limits, Process, Program, Sandbox
from turnhall_workers.sandbox.chain import plain_command
from turnhall_workers.sandbox.plain import PlainProcess

_CODE_SUFFIXES = {*LANGUAGE_OF_SUFFIX, ".h", ".hpp", ".sh"}
_MADE_BY_TOOLS = {"node_modules", "target", "build"}
_TAG_CHARACTERS = 12


class OwnBot(NamedTuple):
    manifest: Manifest
    program: Program
    tag: str
    """Changes with its code, but not with the data that it may write beside itself."""


class NoSandbox(Sandbox):
    """Gives a program exactly its own environment, and all the memory that it can get."""

    def __init__(self) -> None:
        super().__init__(disabled=True, hidden=())

    def _unconfined(self, program: Program, limits: Limits) -> Process:
        command = plain_command(program, limits)[0]
        return _UnlimitedProcess(command, program.environment, limits, folder=program.folder)


class _UnlimitedProcess(PlainProcess):
    def spare_bytes(self) -> int:
        # Children that leave its group must still be tracked, so that they end with it.
        self._find_family()
        return sys.maxsize


def own_limits(start_time_ms: int) -> Limits:
    return Limits(memory_mb=psutil.virtual_memory().total // MB, start_time_ms=start_time_ms)


def prepare_in_place(path: Path, settings: str, python: str | None, scratch: Path) -> OwnBot:
    """What we build goes into `scratch`. The bot's own `build` runs in its own folder."""
    home, stage = _staged(path, scratch / "bot")
    default_name = Path(os.path.abspath(path)).name if path.is_dir() else path.stem
    manifest = read_manifest(stage, default_name, f"{path if path.is_dir() else path.parent}/")
    values = given_values(manifest.params, settings, manifest.name)
    manifest = replace(manifest, params=with_defaults(manifest.params, values))
    tag = _tag(path)
    recipe = recipe_for(manifest, stage)
    environment = {"PYTHONUTF8": "1", BOT_MARKER: "1"} | {
        name: value for name, value in os.environ.items() if not _is_our_secret(name)
    }
    interpreter = _interpreter(python, path)
    # Last, so that the author's own tools win, and ours stand in for any that go by another name.
    links = Toolbox(recipe.needs).links() / "bin"
    environment["PATH"] = os.pathsep.join([environment.get("PATH", os.defpath), str(links)])
    search = [os.path.normpath(stage / folder) for folder in recipe.import_from]
    if install_wheels(stage, scratch / "wheels"):
        search.append(str(scratch / "wheels"))
    if search:
        search.append(environment.get("PYTHONPATH", ""))
        environment["PYTHONPATH"] = os.pathsep.join(filter(None, search))
    if recipe.build:
        (stage / OUTPUT).mkdir(exist_ok=True)
        _build(manifest.name, recipe, interpreter, home if manifest.run else stage, environment)
    command = recipe.run
    if manifest.language == "python":
        if command[1:3] != ("-P", "-m"):
            command = ("python", f"./{manifest.source}", *manifest.arguments)
    elif manifest.language == EXECUTABLE and os.access(home / manifest.source, os.X_OK):
        command = (f"./{manifest.source}", *manifest.arguments)
    elif recipe.build and not manifest.run:
        built = str(stage / OUTPUT)
        command = tuple(w.replace(OUTPUT, built, 1) if w.startswith(OUTPUT) else w for w in command)
    program = Program(
        _with_python(command, interpreter),
        home,
        environment=environment,
        trusted=True,
        params=defaults(manifest.params),
        name=manifest.name,
    )
    return OwnBot(manifest, program, tag)


def _staged(path: Path, stage: Path) -> tuple[Path, Path]:
    """Return the bot's folder, and a folder of links to its files that a recipe may change."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder.")
    if ARCHIVE_SUFFIX.search(path.name) and not path.is_dir():
        raise InputError(f"{path} is an archive. Unpack it, and name its folder.")
    if not (path.is_dir() or (path.is_file() and language_of(path))):
        raise InputError(f"{path} is not a bot. {WHAT_A_BOT_IS}")
    path = path.resolve()
    if not path.is_dir():
        _link([path], stage, set())
        return path.parent, stage
    suffixes = (*LANGUAGE_OF_SUFFIX, *HEADER_SUFFIXES, ".jar")
    code = (
        path / file
        for file in project_files(path)
        if file.suffix.lower() in suffixes or not set(RESOURCE_FOLDERS).isdisjoint(file.parts)
    )
    _link(path.iterdir(), stage, {folder for file in code for folder in file.parents})
    return path, stage


def _link(entries: Iterable[Path], stage: Path, with_code: set[Path]) -> None:
    """A folder with code is made anew, or a recipe would change the author's own through it."""
    stage.mkdir()
    for entry in entries:
        if entry in with_code:
            _link(entry.iterdir(), stage / entry.name, with_code)
        elif entry.name != OUTPUT and not is_clutter((entry.name,)):
            (stage / entry.name).symlink_to(entry)


def _code_files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    found = []
    for folder, folders, names in os.walk(path):
        folders[:] = [
            name
            for name in folders
            if not (name in _MADE_BY_TOOLS or is_clutter((name,)))
            and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        for file in (Path(folder, name) for name in names):
            is_code = file.suffix.lower() in _CODE_SUFFIXES or file.name == MANIFEST_FILE
            if is_code and file.is_file():
                found.append(file)
    return sorted(found)


def _tag(path: Path) -> str:
    digest = hashlib.sha256()
    for file in _code_files(path):
        with file.open("rb") as stream:
            digest.update(hashlib.file_digest(stream, "sha256").digest())
    return digest.hexdigest()[:_TAG_CHARACTERS]


def _is_our_secret(variable: str) -> bool:
    return variable.startswith("TURNHALL_") and variable.endswith(("_TOKEN", "_URL"))


def _interpreter(given: str | None, path: Path) -> str:
    """The activated environment's Python, unless the bot needs the SDK and only ours has it."""
    if given is not None:
        if (found := shutil.which(given)) is None:
            raise InputError(f"--python {given}: there is no such program.")
        return os.path.abspath(found)
    active = os.environ.get("VIRTUAL_ENV") or os.environ.get("CONDA_PREFIX")
    theirs = active and shutil.which("python", path=os.path.join(active, "bin"))
    if not theirs:
        return sys.executable
    sources = (file for file in _code_files(path) if file.suffix == ".py")
    if any(b"turnhall.sdk" in file.read_bytes() for file in sources):
        probe = subprocess.run([theirs, "-c", "import turnhall.sdk"], capture_output=True)
        return sys.executable if probe.returncode else theirs
    return theirs


def _with_python(command: tuple[str, ...], interpreter: str) -> tuple[str, ...]:
    return (interpreter, *command[1:]) if command[0] in ("python", "python3") else command


def _build(
    name: str, recipe: Recipe, interpreter: str, folder: Path, environment: dict[str, str]
) -> None:
    """The compiler writes to the author's terminal, as it would if they ran it."""

    def run(command: tuple[str, ...], output: int | None) -> int:
        shell = ["/bin/sh", "-c", 'exec "$@" >&2', "sh", *_with_python(command, interpreter)]
        return subprocess.call(
            shell, cwd=folder, env=environment, stdin=subprocess.DEVNULL, stderr=output
        )

    if recipe.wider_build and run(recipe.build, subprocess.DEVNULL) == 0:
        return
    command = recipe.wider_build or recipe.build
    if status := run(command, None):
        raise BuildFailed(f"{name} does not build (exit status {status}): {shlex.join(command)}")
