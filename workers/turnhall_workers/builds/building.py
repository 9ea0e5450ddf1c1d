"""From a bundle to a program that is ready to run, built once for each machine.

builds/KEY.lock      held by whoever is looking at or making the rest
builds/KEY/bot/      the bot's folder, with what its build made
builds/KEY/wheels/   its wheels, unpacked
builds/KEY/built     written last; without it, the folder is a build that was cut short
builds/KEY.failed    the output of a recent failure
"""

import fcntl
import hashlib
import os
import platform
import re
import shutil
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from msgspec import Struct

from turnhall import __version__
from turnhall.bots import BOT_MARKER
from turnhall.bots.bundle import unpack
from turnhall.bots.manifest import Manifest
from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.runtime.folders import cache_folder
from turnhall.runtime.limits import DEFAULTS, limit
from turnhall_workers.builds import python
from turnhall_workers.builds.errors import BuildFailed, MachineFault
from turnhall_workers.builds.languages import (
    INTERPRETERS,
    OUTPUT,
    TOOLS,
    Command,
    Recipe,
    recipe_for,
)
from turnhall_workers.builds.toolbox import Toolbox
from turnhall_workers.builds.wheels import install_wheels
from turnhall_workers.sandbox import Limits, Program, Sandbox
from turnhall_workers.sandbox.chain import SYSTEM_PATH

# Raised whenever the same bundle would be built differently.
_FORMAT = 2
# Long enough that a tournament doesn't repeat a slow failure for every game; short enough that
# one bad moment on this machine is forgotten.
_FAILURE_KEPT_SECONDS = 600
# Compilers need more room than the bots that they make.
_BUILD_ROOM = 4
_LOCK_POLL_SECONDS = 0.02
_NOT_FOUND_STATUS = 127


class _Built(Struct, frozen=True):
    manifest: Manifest
    recipe: Recipe


def prepare(
    archive: Path,
    bundle_hash: str,
    sandbox: Sandbox,
    *,
    trusted: bool,
    tick: Callable[[], None] = lambda: None,
    retry: bool = False,
) -> Program:
    """Build a bundle, or find it built. `tick` is called while waiting, and may raise to give up.

    `BuildFailed` is the bot's fault, and is repeated from memory for some minutes unless `retry`.
    `MissingTool` and `SandboxError` are this machine's.
    """
    if not re.fullmatch("[0-9a-f]{64}", bundle_hash):
        raise InputError(f"{bundle_hash[:80]!r} is not the hash of a bundle.")
    home = cache_folder() / "builds" / f"{bundle_hash}-{_machine_key(sandbox)}"
    builder = _Builder(home, sandbox, trusted, tick)
    with _locked(home.with_suffix(".lock"), tick):
        built = builder.finished_earlier()
        if built is None:
            _check_hash(archive, bundle_hash)
            built = builder.build_unless_failed(archive, retry)
    return builder.program(built)


def _machine_key(sandbox: Sandbox) -> str:
    facts = (_FORMAT, __version__, sys.version, platform.machine(), sandbox.available)
    return hashlib.sha256(repr(facts).encode()).hexdigest()[:8]


@contextmanager
def _locked(path: Path, tick: Callable[[], None]) -> Iterator[None]:
    # Other users of this machine have no business with people's source.
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with path.open("a") as file:
        while True:
            try:
                fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
                break
            except BlockingIOError:
                tick()
                time.sleep(_LOCK_POLL_SECONDS)
        yield


def _check_hash(archive: Path, bundle_hash: str) -> None:
    with archive.open("rb") as file:
        if hashlib.file_digest(file, "sha256").hexdigest() != bundle_hash:
            raise MachineFault(
                f"{archive} is not the bundle {bundle_hash}. Delete it and try again."
            )


class _Builder:
    def __init__(self, home: Path, sandbox: Sandbox, trusted: bool, tick: Callable[[], None]):
        self._home = home
        self._folder = home / "bot"
        self._wheels = home / "wheels"
        self._sandbox = sandbox
        self._trusted = trusted
        self._tick = tick

    def finished_earlier(self) -> _Built | None:
        try:
            return msgspec.json.decode((self._home / "built").read_bytes(), type=_Built)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def build_unless_failed(self, archive: Path, retry: bool) -> _Built:
        failure = self._home.with_suffix(".failed")
        limits = f"{[limit(name) for name in DEFAULTS]}\n"
        with suppress(FileNotFoundError):
            is_recent = time.time() - failure.stat().st_mtime < _FAILURE_KEPT_SECONDS
            earlier = failure.read_text("utf-8", "replace")
            if is_recent and not retry and earlier.startswith(limits):
                raise BuildFailed(earlier.removeprefix(limits))
            failure.unlink()
        shutil.rmtree(self._home, ignore_errors=True)
        try:
            built = self._build(archive)
        except BaseException as error:
            shutil.rmtree(self._home, ignore_errors=True)
            if isinstance(error, BuildFailed):
                failure.write_text(limits + error.output, "utf-8")
            raise
        (self._home / "built").write_bytes(msgspec.json.encode(built))
        return built

    def program(self, built: _Built) -> Program:
        recipe = built.recipe
        toolbox = Toolbox(recipe.needs, INTERPRETERS if recipe.is_open else ())
        program = self._program(recipe.run, self._folder, toolbox, built.manifest.name)
        if "python" in toolbox.programs:
            python.compile_libraries()
        return msgspec.structs.replace(
            program,
            environment={**program.environment, BOT_MARKER: "1"},
            placements=built.manifest.placements,
            rulesets=built.manifest.rulesets,
        )

    def _build(self, archive: Path) -> _Built:
        try:
            manifest = unpack(archive, self._folder)
        except InputError as error:
            raise BuildFailed(str(error)) from None
        recipe = recipe_for(manifest, self._folder)
        toolbox = Toolbox(recipe.needs, ("python", *TOOLS) if recipe.is_open else ())
        if recipe.build and not recipe.is_open:
            with suppress(FileExistsError):
                (self._folder / OUTPUT).mkdir()
        has_wheels = install_wheels(self._folder, self._wheels)
        self._open_to_bots()
        deadline = time.monotonic() + limit("build_seconds")
        if has_wheels:
            self._compile_python(self._wheels, manifest.name, deadline)
        if recipe.build:
            step = self._program(recipe.build, self._folder, toolbox, manifest.name)
            self._run(step, deadline)
        if "python" in toolbox.programs and len(list(self._folder.rglob("*.py"))) > 1:
            self._compile_python(self._folder, manifest.name, deadline)
        self._open_to_bots()
        return _Built(manifest, recipe)

    def _open_to_bots(self) -> None:
        """They may run as another user, whom a strict umask would shut out. Links are skipped."""
        for folder, _, names in os.walk(self._home):
            os.chmod(folder, 0o755)
            for file in (Path(folder, name) for name in names):
                if not file.is_symlink():
                    file.chmod(0o755 if file.stat().st_mode & 0o100 else 0o644)

    def _compile_python(self, folder: Path, name: str, deadline: float) -> None:
        """Only to start faster: a file that doesn't compile may be one that is never imported."""
        flags = ("-qq", "--invalidation-mode", "checked-hash")
        command = ("python", "-I", "-m", "compileall", *flags, ".")
        with suppress(BuildFailed):
            self._run(self._program(command, folder, Toolbox(["python"]), name), deadline)

    def _run(self, step: Program, deadline: float) -> None:
        bot = Limits()
        room = Limits(*(_BUILD_ROOM * n for n in (bot.memory_mb, bot.processes, bot.tmp_mb)))
        seconds = max(1, round(deadline - time.monotonic()))
        status, output = self._sandbox.run_to_end(step, room, seconds, self._tick)
        if status == 0:
            return
        command = step.command[-1] if step.command[:2] == ("sh", "-ec") else " ".join(step.command)
        lines = [f"The build failed (exit status {status}): {command[:300]}", output.rstrip()]
        if time.monotonic() >= deadline - 1:
            lines.append(
                f"The limit for a build is {limit('build_seconds')} s "
                "(TURNHALL_LIMIT_BUILD_SECONDS). Do less in it, or bring the result ready-made."
            )
        elif status == _NOT_FOUND_STATUS:
            lines.append("A build can use only the bot's own files and the installed compilers.")
        raise BuildFailed(printable("\n".join(filter(None, lines))))

    def _program(self, command: Command, folder: Path, toolbox: Toolbox, name: str) -> Program:
        links = toolbox.links()
        search_path = SYSTEM_PATH if self._sandbox.available else os.environ.get("PATH", os.defpath)
        environment = {"PATH": f"{links}{os.pathsep}{search_path}"}
        wheels = (self._wheels,) if self._wheels.is_dir() else ()
        if "python" in toolbox.programs:
            environment |= python.environment(*wheels)
        first = "python" if python.is_ours(command[0]) else command[0]
        return Program(
            command=(first, *command[1:]),
            folder=folder,
            runtime=(links, *toolbox.runtime(), *wheels),
            environment=environment,
            trusted=self._trusted,
            name=name,
        )
