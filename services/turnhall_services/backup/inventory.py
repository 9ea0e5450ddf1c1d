"""Proves that a backup holds, undamaged, every file that its keys name."""

import hashlib
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import msgspec

from turnhall.errors import InputError
from turnhall_services.backup.frames import FilePiece, Frame
from turnhall_services.coordinator.accounts.making import SERVICE_ACCOUNTS
from turnhall_services.store.files import Shelf
from turnhall_services.store.named_files import NamedFiles
from turnhall_services.store.segments import Records, archive_hash, records_file_of
from turnhall_services.store.snapshot import KeyPiece

_MAX_SHOWN = 20


class Loss(NamedTuple):
    name: str
    """As "SHELF/NAME"."""
    problem: str
    needed_by: str

    def __str__(self) -> str:
        return f"{self.name} is {self.problem} ({self.needed_by})"

    def is_among(self, names: Iterable[str]) -> bool:
        """Each is a file's name, or a folder's."""
        return any(f"{self.name}/".startswith(f"{name.strip('/')}/") for name in names)


class Inventory:
    """It is shown each frame, in order."""

    def __init__(self) -> None:
        self._named = NamedFiles()
        self._is_sound: dict[str, bool] = {}
        self._records_files: dict[str, str] = {}
        self._place: tuple[Shelf, str] | None = None
        self._digest = hashlib.sha256()
        self._archive: list[bytes] = []

    def note(self, frame: Frame) -> None:
        if isinstance(frame, KeyPiece):
            self._named.note(frame)
        elif isinstance(frame, FilePiece) and frame.shelf is not Shelf.LOGS:
            if (frame.shelf, frame.name) != self._place:
                self._end_file()
                self._place = frame.shelf, frame.name
            if frame.shelf is Shelf.ARCHIVES:
                self._archive.append(frame.data)
            else:
                self._digest.update(frame.data)

    def _end_file(self) -> None:
        if self._place:
            shelf, name = self._place
            self._is_sound[f"{shelf}/{name}"] = (
                self._read_archive(name, b"".join(self._archive))
                if shelf is Shelf.ARCHIVES
                else self._digest.hexdigest() == name
            )
        self._place, self._digest, self._archive = None, hashlib.sha256(), []

    def _read_archive(self, name: str, content: bytes) -> bool:
        """Return whether it is sound."""
        file = name.rpartition("/")[2]
        if archive_hash(content) == file:
            if (records_file := records_file_of(content)) is not None:
                self._records_files[name] = records_file
            return True
        # Format 1 numbered its files, and kept no hash.
        try:
            return file.isdigit() and bool(msgspec.msgpack.decode(content, type=Records))
        except msgspec.DecodeError:
            return False

    @property
    def is_of_empty_hall(self) -> bool:
        named = self._named
        return not named.has_content and named.users <= SERVICE_ACCOUNTS.keys()

    def losses(self, hall_format: int) -> list[Loss]:
        """Once the last frame has been shown."""
        self._end_file()
        needed = self._named.needed(hall_format, self._records_files)
        return sorted(
            Loss(name, "damaged" if name in self._is_sound else "missing", needed_by)
            for name, needed_by in needed.items()
            if not self._is_sound.get(name)
        )


def listed(losses: Sequence[Loss]) -> str:
    lines = [f"  {loss}" for loss in losses[:_MAX_SHOWN]]
    if rest := losses[_MAX_SHOWN:]:
        folders = sorted({loss.name.rpartition("/")[0] for loss in rest})
        lines.append(f"  and {len(rest):,} more, in {', '.join(folders[:_MAX_SHOWN])}")
    return "\n".join(lines)


def refuse_unless_allowed(
    losses: Sequence[Loss], allowed: Sequence[str], holder: str, advice: str
) -> None:
    if refused := [loss for loss in losses if not loss.is_among(allowed)]:
        raise InputError(
            f"{holder} lacks {counted(refused)} that the hall needs:\n{listed(refused)}\n"
            f"Nothing was changed. {advice} To go on without a file, or a folder of them, name it: "
            f"--allow-missing {refused[0].name}"
        )


def counted(losses: Sequence[Loss]) -> str:
    return "1 file" if len(losses) == 1 else f"{len(losses):,} files"
