"""What this machine offers for running programs: the sandbox if it works, else the reason."""

import hashlib
import os
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path
from typing import BinaryIO, Self

from turnhall.errors import Unreachable
from turnhall.runtime import folders
from turnhall.runtime.programs import fetch_program, find_program
from turnhall_workers.sandbox import chain, seccomp
from turnhall_workers.sandbox.building import Build, Finished, room_for_build
from turnhall_workers.sandbox.confined import ConfinedProcess
from turnhall_workers.sandbox.etc import open_etc_files
from turnhall_workers.sandbox.mounts import BOT_FOLDER, FILES_FOLDER, private_folders
from turnhall_workers.sandbox.plain import PlainProcess
from turnhall_workers.sandbox.process import Process
from turnhall_workers.sandbox.program import Limits, Program, SandboxError
from turnhall_workers.sandbox.staging import NOBODY, StagingArea
from turnhall_workers.sandbox.stamps import stamp

# Before this, the process limit counts all of a user's processes, not each sandbox's own.
_MIN_KERNEL = (5, 14)


def _nothing() -> None:
    pass


class Sandbox:
    """Starts programs. Call it from a thread that lasts: they die when that thread ends."""

    def __init__(self, disabled: bool, hidden: Iterable[Path]) -> None:
        self.disabled = disabled
        self._hidden = tuple(hidden)

    @classmethod
    def detect(cls, disabled: bool = False, hidden: Iterable[Path] = ()) -> Self:
        """Free to call: the sandbox is tried once, when the answer is first needed.

        `hidden` are folders that no bot may see even if they lie inside one that it needs. The
        default data, settings and cache folders always are; name a `--data` folder here.
        """
        return cls(disabled, hidden)

    @property
    def available(self) -> bool:
        return isinstance(self._bubblewrap, Path)

    @property
    def why_not(self) -> str:
        """A sentence, or "" where the sandbox is available."""
        return "" if isinstance(self._bubblewrap, Path) else self._bubblewrap

    def files_folder(self, files: Mapping[str, Path]) -> Path:
        """Where a program that is given these files finds them."""
        if self.available:
            return FILES_FOLDER
        targets = {name: path.absolute() for name, path in sorted(files.items())}
        digest = hashlib.sha256(repr(targets).encode()).hexdigest()[:32]
        folder = folders.cache_folder() / "bot-files" / digest
        folder.mkdir(parents=True, exist_ok=True)
        for name, path in targets.items():
            with suppress(FileExistsError):
                (folder / name).symlink_to(path)
        return folder

    def spawn(
        self,
        program: Program,
        limits: Limits,
        files: Mapping[str, Path],
        tick: Callable[[], None] = _nothing,
    ) -> Process:
        """Start a bot. `tick` is called while the sandbox is being made."""
        folder = self.files_folder(files)
        links = [] if self.available else [folder / name for name in files]
        cached_files = program.cached_files + stamp([*files.values(), *links])
        process = self._create(program, limits, files, 0)
        process.cached_files = cached_files
        process.launch(tick)
        return process

    def run_to_end(
        self,
        program: Program,
        limits: Limits,
        seconds: float,
        tick: Callable[[], None] = _nothing,
    ) -> Finished:
        """Run a build step, which may add up to the `unpacked_mb` limit to its folder.

        In the sandbox it works on a copy, and its files arrive only if it succeeds.
        """
        room_bytes = room_for_build(program.folder) if program.folder else 0
        process = self._create(program, limits, {}, room_bytes)
        with ExitStack() as cleanup:
            cleanup.callback(process.kill)
            process.await_gate(tick)
            workspace = None
            if room_bytes and isinstance(process, ConfinedProcess):
                workspace = process.open_folder(str(BOT_FOLDER))
                cleanup.callback(os.close, workspace)
            process.open_gate()
            return Build(process, program.folder, workspace).run(seconds, tick)

    def _create(
        self, program: Program, limits: Limits, files: Mapping[str, Path], writable_bytes: int
    ) -> Process:
        if isinstance(self._bubblewrap, Path) and not self._bubblewrap.exists():
            # One that was fetched has gone with the cache.
            del self._bubblewrap
        bubblewrap = self._bubblewrap
        try:
            if isinstance(bubblewrap, Path):
                return self._confine(bubblewrap, program, limits, files, writable_bytes)
            if program.trusted or self.disabled:
                return self._unconfined(program, limits)
        except OSError as error:
            raise SandboxError(f"Can't start {program.name}: {error}.") from error
        raise SandboxError(
            f"{program.name} was submitted, so it runs only in the sandbox. {bubblewrap}"
            " See `turnhall doctor`, or pass --no-sandbox if you trust every author."
        )

    def _unconfined(self, program: Program, limits: Limits) -> Process:
        command, environment = chain.plain_command(program, limits)
        return PlainProcess(command, environment, limits, folder=program.folder)

    def _confine(
        self,
        bubblewrap: Path,
        program: Program,
        limits: Limits,
        files: Mapping[str, Path],
        writable_bytes: int,
    ) -> ConfinedProcess:
        with ExitStack() as cleanup:
            filter_output, filter_input = _pipe(cleanup)
            # Not a pipe: if we died, bubblewrap would die of writing to it, before it has released
            # its child, which would then sleep for ever.
            info_fd = os.memfd_create("sandbox-info")
            cleanup.callback(os.close, info_fd)
            filter_input.write(seccomp.compile_filter(os.uname().machine))
            filter_input.close()
            etc_files = open_etc_files(cleanup)
            staging = StagingArea()
            command = chain.confined_command(
                bubblewrap,
                program,
                limits,
                files,
                [*self._hidden, *private_folders()],
                filter_fd=filter_output.fileno(),
                info_fd=info_fd,
                etc_files=etc_files,
                writable_bytes=writable_bytes,
                staging=staging,
            )
            start = partial(
                ConfinedProcess,
                command,
                {"PATH": chain.SYSTEM_PATH},
                limits,
                pass_fds=(filter_output.fileno(), info_fd, *etc_files.values()),
                info_fd=info_fd,
                owner=NOBODY if os.geteuid() == 0 else None,
            )
            return staging.run(start)

    @cached_property
    def _bubblewrap(self) -> Path | str:
        """The program, seen to work, or why there is no sandbox."""
        if self.disabled:
            return "The sandbox is turned off by --no-sandbox."
        if unfit := _why_unfit():
            return unfit
        try:
            try:
                return self._tried(find_program(("bwrap",), "bubblewrap"))
            except SandboxError as error:
                if "Unknown option" not in str(error):
                    raise
                return self._tried(fetch_program(("bwrap",), "bubblewrap", "is older than 0.8"))
        except Unreachable as error:
            return str(error).rstrip(".") + "."
        except OSError as error:
            return f"The sandbox didn't start: {error}."

    def _tried(self, bubblewrap: Path) -> Path:
        bubblewrap = bubblewrap.resolve()
        process = self._confine(bubblewrap, Program(("true",)), Limits(), {}, 0)
        process.launch(_nothing)
        process.kill()
        return bubblewrap


def _pipe(cleanup: ExitStack) -> tuple[BinaryIO, BinaryIO]:
    output, input_ = os.pipe()
    return cleanup.enter_context(open(output, "rb", 0)), cleanup.enter_context(
        open(input_, "wb", 0)
    )


def _why_unfit() -> str:
    if sys.platform != "linux":
        return "The sandbox needs Linux."
    system = os.uname()
    if system.machine not in seccomp.MACHINES:
        return f"The sandbox needs {' or '.join(seccomp.MACHINES)}, and this is {system.machine}."
    if tuple(map(int, re.findall(r"\d+", system.release)[:2])) < _MIN_KERNEL:
        return f"The sandbox needs Linux 5.14 or later, and this is {system.release}."
    return ""
