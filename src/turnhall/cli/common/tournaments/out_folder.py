"""The folder of an export. It holds one tournament, and only Turnhall's own files are replaced.

A hidden list in it names the tournament, and each file written with its hash.
"""

import contextlib
import hashlib
import os
import tempfile
from collections.abc import Collection, Iterator
from enum import StrEnum
from pathlib import Path

import msgspec

from turnhall.errors import InputError

_LIST = ".turnhall-export"


class Format(StrEnum):
    CSV = "csv"
    EXCEL = "excel"
    JSONL = "jsonl"
    SHEETS = "sheets"
    RECORDS = "records"
    GCG = "gcg"
    HTML = "html"


DEFAULT_FORMATS = (Format.CSV, Format.SHEETS)
# A format with a file for each game has a folder of its own name.
SUFFIXES = {Format.SHEETS: ".toml", Format.RECORDS: ".json", Format.GCG: ".gcg"}
_FOLDERS = (*SUFFIXES, Format.HTML)
FILES = {
    Format.CSV: ("standings.csv", "games.csv"),
    Format.EXCEL: ("standings-excel.csv", "games-excel.csv"),
    Format.JSONL: ("games.jsonl",),
    Format.HTML: ("index.html",),
}


class _Written(msgspec.Struct):
    tournament: str = ""
    hashes: dict[str, str] = {}
    """By path within the folder."""


class OutFolder:
    def __init__(self, path: Path, formats: Collection[Format] = DEFAULT_FORMATS) -> None:
        self.path = path
        self.formats = [each for each in Format if each in formats]

    def check(self) -> None:
        """Refuse a folder that can't take the export, changing nothing."""
        for folder in (self.path, *(self.path / each for each in self.formats if each in _FOLDERS)):
            nearest = next(p for p in (folder, *folder.absolute().parents) if os.path.lexists(p))
            if not nearest.is_dir():
                raise InputError(f"--out {self.path}: {nearest} is not a folder.")
            try:
                os.rmdir(tempfile.mkdtemp(dir=nearest, prefix=f"{_LIST}-"))
            except OSError:
                raise InputError(f"--out {self.path}: can't write in {nearest}.") from None
        written = self._written()
        for name in self._in_the_way():
            if not self._is_ours(name, written):
                how = "has been edited" if name in written.hashes else "is not from an export"
                raise InputError(
                    f"--out {self.path}: {name} there {how}, so it won't be replaced. "
                    "Move it, or name another folder."
                )

    @contextlib.contextmanager
    def replacing(self, tournament_id: str) -> Iterator[Path]:
        """Yield an empty folder. If the block ends well, its files replace the earlier export."""
        self.check()
        self.path.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=self.path, prefix=f"{_LIST}-") as scratch:
            yield Path(scratch)
            self._move_in(Path(scratch), tournament_id)

    def _move_in(self, scratch: Path, tournament_id: str) -> None:
        earlier = self._written()
        files = (path for path in scratch.rglob("*") if path.is_file())
        new = {str(path.relative_to(scratch)): _hash(path) for path in files}
        replaced = set(self._in_the_way())
        kept = {}
        for name, digest in earlier.hashes.items():
            if earlier.tournament == tournament_id and name not in replaced:
                kept[name] = digest
            elif self._is_ours(name, earlier):
                (self.path / name).unlink()
        # The list comes first, so that an interrupted export is still recognized as ours.
        (scratch / _LIST).write_bytes(msgspec.json.encode(_Written(tournament_id, kept | new)))
        (scratch / _LIST).replace(self.path / _LIST)
        for each in self.formats:
            if each in SUFFIXES:
                (self.path / each).mkdir(exist_ok=True)
        self._remove_empty_site_folders(earlier)
        for name in new:
            (self.path / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).replace(self.path / name)

    def _remove_empty_site_folders(self, earlier: _Written) -> None:
        paths = (Path(name) for name in earlier.hashes if name.startswith(f"{Format.HTML}/"))
        folders = {folder for path in paths if ".." not in path.parts for folder in path.parents}
        for folder in sorted(folders - {Path()}, reverse=True):
            with contextlib.suppress(OSError):
                (self.path / folder).rmdir()

    def _in_the_way(self) -> Iterator[str]:
        """The files that the export would overwrite, or that would pass for part of it."""
        for each in self.formats:
            if each in SUFFIXES:
                found = sorted((self.path / each).glob(f"*{SUFFIXES[each]}"))
                yield from (f"{each}/{path.name}" for path in found)
            else:
                yield from (name for name in FILES[each] if os.path.lexists(self.path / name))
            if each is Format.HTML:
                found = sorted((self.path / each).rglob("[!.]*"))
                files = (path for path in found if path.is_symlink() or not path.is_dir())
                yield from (str(path.relative_to(self.path)) for path in files)

    def _written(self) -> _Written:
        try:
            return msgspec.json.decode((self.path / _LIST).read_bytes(), type=_Written)
        except (FileNotFoundError, msgspec.DecodeError):
            return _Written()

    def _is_ours(self, name: str, written: _Written) -> bool:
        path = self.path / name
        # The folder may have come from someone else, list and all.
        is_inside = not Path(name).is_absolute() and ".." not in Path(name).parts
        is_ordinary = is_inside and path.is_file() and not path.is_symlink()
        return is_ordinary and _hash(path) == written.hashes.get(name)


def _hash(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()[:32]
