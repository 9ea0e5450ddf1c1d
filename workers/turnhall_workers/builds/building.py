"""From a bundle to a program that is ready to run, built once for each machine.

builds/KEY.lock      held by whoever is looking at or making the rest
builds/KEY/bot/      the bot's folder, with what its build made
builds/KEY/wheels/   its wheels, unpacked
builds/KEY/built     written last, and lists the files; without any of them, the bot is built again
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
from functools import partial
from pathlib import Path
from urllib.parse import quote, unquote

import msgspec
from msgspec import Struct

from turnhall import __version__
from turnhall.bots import BOT_MARKER
from turnhall.bots.bundle import unpack, unpacked_manifest
from turnhall.bots.manifest import Manifest
from turnhall.bots.params import defaults
from turnhall.bots.sources import NO_SHELL_SCRIPTS, is_executable
from turnhall.bots.tools import TOOLS
from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.files.notices import held_notices
from turnhall.runtime.folders import cache_folder
from turnhall.runtime.limits import DEFAULTS, limit
from turnhall_workers.builds import python
from turnhall_workers.builds.build_advice import build_advice
from turnhall_workers.builds.errors import BuildFailed, MachineFault
from turnhall_workers.builds.languages import INTERPRETERS, recipe_for
from turnhall_workers.builds.recipe import OUTPUT, Command, Recipe
from turnhall_workers.builds.stacks import stack_share
from turnhall_workers.builds.toolbox import Toolbox
from turnhall_workers.builds.wheels import install_wheels
from turnhall_workers.sandbox import Limits, Program, Sandbox
from turnhall_workers.sandbox.building import TOO_SLOW
from turnhall_workers.sandbox.chain import SYSTEM_PATH
from turnhall_workers.sandbox.process import KILLED
from turnhall_workers.sandbox.stamps import Stamps, are_intact, files_in, stamp

# Raised whenever the same bundle would be built differently.
_FORMAT = 4
# Long enough that a tournament doesn't repeat a slow failure for every game; short enough that
# one bad moment on this machine is forgotten.
_FAILURE_KEPT_SECONDS = 600
# Compilers need more room than the bots that they make.
_BUILD_ROOM = 4
_LOCK_POLL_SECONDS = 0.02


class _Built(Struct, frozen=True):
    manifest: Manifest
    recipe: Recipe
    files: Stamps
    """Relative to the build's folder, and percent-encoded, since a name need not be UTF-8."""
    stack_share: float
    notices: tuple[str, ...] = ()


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
            if archive.is_relative_to(cache_folder()):
                archive.unlink(missing_ok=True)
            raise MachineFault(f"{archive} is not the bundle {bundle_hash}. Try again.")


def _may_be_run(file: Path) -> bool:
    """A shell would read a runnable source as its own script, where `import` is a program."""
    is_source = file.suffix.lower() in NO_SHELL_SCRIPTS and not is_executable(file)
    return bool(file.stat().st_mode & 0o100) and not is_source


class _Builder:
    def __init__(self, home: Path, sandbox: Sandbox, trusted: bool, tick: Callable[[], None]):
        self._home = home
        self._folder = home / "bot"
        self._wheels = home / "wheels"
        self._sandbox = sandbox
        self._trusted = trusted
        self._tick = tick
        self._inputs: Stamps = ()

    def finished_earlier(self) -> _Built | None:
        try:
            built = msgspec.json.decode((self._home / "built").read_bytes(), type=_Built)
        except (FileNotFoundError, msgspec.DecodeError):
            return None
        return built if are_intact(self._located(built.files)) else None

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
        self._inputs = stamp([archive], may_change=True) + stamp([self._home.with_suffix(".lock")])
        try:
            with held_notices() as notices:
                built = msgspec.structs.replace(self._build(archive), notices=tuple(notices))
        except BaseException as error:
            if isinstance(error, Exception):
                self._check_inputs()
            shutil.rmtree(self._home, ignore_errors=True)
            if isinstance(error, BuildFailed):
                failure.write_text(limits + error.output, "utf-8")
            raise
        (self._home / "built").write_bytes(msgspec.json.encode(built))
        return built

    def program(self, built: _Built) -> Program:
        recipe = built.recipe
        toolbox = Toolbox(recipe.needs, INTERPRETERS if recipe.is_open else ())
        name = built.manifest.name
        program = self._program(recipe.run, self._folder, toolbox, name, recipe.import_from)
        if "python" in toolbox.programs:
            python.compile_libraries()
        return msgspec.structs.replace(
            program,
            environment={**program.environment, BOT_MARKER: "1"},
            placements=built.manifest.placements,
            redemptions=built.manifest.redemptions,
            params=defaults(built.manifest.params),
            rulesets=built.manifest.rulesets,
            notices=built.notices,
            language=built.manifest.language,
            stack_share=built.stack_share,
            cached_files=self._located(built.files)
            + stamp([self._home / "built", *sorted(files_in(toolbox.links()))]),
        )

    def _located(self, files: Stamps) -> Stamps:
        return tuple(
            (f"{self._home}/{unquote(name, errors='surrogateescape')}", changed_ns)
            for name, changed_ns in files
        )

    def _check_inputs(self) -> None:
        if not are_intact(self._inputs):
            raise MachineFault("Files were removed from the cache during a build. Try again.")

    def _build(self, archive: Path) -> _Built:
        try:
            unpack(archive, self._folder)
            manifest = unpacked_manifest(self._folder)
        except InputError as error:
            raise BuildFailed(str(error)) from None
        recipe = recipe_for(manifest, self._folder)
        toolbox = Toolbox(recipe.needs, ("python", *TOOLS) if recipe.is_open else ())
        if recipe.build and not recipe.is_open:
            with suppress(FileExistsError):
                (self._folder / OUTPUT).mkdir()
        has_wheels = install_wheels(self._folder, self._wheels)
        self._open_to_bots()
        # Outside the sandbox, a build may remove its own files.
        if self._sandbox.available:
            self._inputs += stamp(files_in(self._home), may_change=True)
        if has_wheels:
            self._compile_python(self._wheels, manifest.name)
        if recipe.build:
            self._compile(recipe, toolbox, manifest.name)
        if "python" in toolbox.programs and len(list(self._folder.rglob("*.py"))) > 1:
            self._compile_python(self._folder, manifest.name)
        self._open_to_bots()
        self._check_inputs()
        # Outside the sandbox, a bot may write to them.
        files = stamp(files_in(self._home), may_change=not self._sandbox.available)
        names = ((quote(os.fsencode(os.path.relpath(path, self._home))), at) for path, at in files)
        return _Built(manifest, recipe, tuple(names), stack_share(recipe.run, self._folder))

    def _compile(self, recipe: Recipe, toolbox: Toolbox, name: str) -> None:
        try:
            self._run(self._program(recipe.build, self._folder, toolbox, name))
        except BuildFailed as failure:
            if not recipe.wider_build or failure.timed_out:
                raise
            self._run(self._program(recipe.wider_build, self._folder, toolbox, name))

    def _open_to_bots(self) -> None:
        """They may run as another user, whom a strict umask would shut out. Links are skipped."""
        for folder, _, names in os.walk(self._home):
            os.chmod(folder, 0o755)
            for file in (Path(folder, name) for name in names):
                if not file.is_symlink():
                    file.chmod(0o755 if _may_be_run(file) else 0o644)

    def _compile_python(self, folder: Path, name: str) -> None:
        """Only to start faster: a file that doesn't compile may be one that is never imported."""
        flags = ("-qq", "--invalidation-mode", "checked-hash")
        command = ("python", "-I", "-m", "compileall", *flags, ".")
        with suppress(BuildFailed):
            self._run(self._program(command, folder, Toolbox(["python"]), name))

    def _run(self, step: Program) -> None:
        bot = Limits()
        room = Limits(*(_BUILD_ROOM * n for n in (bot.memory_mb, bot.processes, bot.tmp_mb)))
        run = partial(self._sandbox.run_to_end, step, room, limit("build_seconds"), self._tick)
        finished = run()
        if finished.status == KILLED and not finished.passed_limit:
            # Perhaps from outside, as by the out-of-memory killer.
            finished = run()
        status, output = finished
        if status == 0:
            return
        command = step.command[-1] if step.command[:2] == ("sh", "-ec") else " ".join(step.command)
        lines = [f"The build failed (exit status {status}): {command[:300]}", output.rstrip()]
        if timed_out := finished.passed_limit.startswith(TOO_SLOW):
            lines.append(
                f"The limit for a build is {limit('build_seconds')} s "
                "(TURNHALL_LIMIT_BUILD_SECONDS). Do less in it, or bring the result ready-made."
            )
        else:
            lines.append(build_advice(status, f"{command}\n{output}", self._folder))
        raise BuildFailed(printable("\n".join(filter(None, lines))), timed_out=timed_out)

    def _program(
        self, command: Command, folder: Path, toolbox: Toolbox, name: str, import_from: Command = ()
    ) -> Program:
        links = toolbox.links()
        search_path = SYSTEM_PATH if self._sandbox.available else os.environ.get("PATH", os.defpath)
        environment = {"PATH": f"{links}/bin{os.pathsep}{search_path}"}
        wheels = (self._wheels,) if self._wheels.is_dir() else ()
        if "python" in toolbox.programs:
            environment |= python.environment(*map(Path, import_from), *wheels)
        first = "python" if python.is_ours(command[0]) else command[0]
        return Program(
            command=(first, *command[1:]),
            folder=folder,
            runtime=(links, *toolbox.runtime(), *wheels),
            environment=environment,
            trusted=self._trusted,
            name=name,
        )
