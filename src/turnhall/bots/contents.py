"""The one gate through which a bot's files reach the disk: it checks names and keeps count."""

import re
from pathlib import Path
from typing import IO

from turnhall.errors import InputError
from turnhall.files.document import shown
from turnhall.files.names import composed, printable
from turnhall.runtime.limits import KB, MB, limit

_CLUTTER = {
    *(".git", ".hg", ".svn", ".idea", ".vs", ".vscode", ".ipynb_checkpoints"),
    *(".venv", "__pycache__", ".mypy_cache", ".pytest_cache", ".ruff_cache", ".hypothesis", ".tox"),
    *("__macosx", ".ds_store", "thumbs.db", "desktop.ini"),
    # It holds its author's secrets far more often than anything that a bot needs.
    ".env",
}
_MAX_DEPTH = 32
_MAX_NAME_BYTES = 255
_MAX_PATH_BYTES = 700
_CHUNK_BYTES = 256 * KB

Parts = tuple[str, ...]


def is_clutter(parts: Parts) -> bool:
    """What tools leave in a folder: never packed, and skipped in an archive."""
    return parts[-2:] == ("node_modules", ".bin") or any(
        part.lower() in _CLUTTER or part.startswith("._") for part in parts
    )


def over_limit(where: str, limit_name: str) -> InputError:
    most = limit(limit_name)
    problem = {
        "upload_mb": f"{where} is, when packed, larger than the limit of {most:,} MB.",
        "unpacked_mb": f"{where} unpacks to more than the limit of {most:,} MB.",
        "upload_files": f"{where} holds more than the limit of {most:,} files.",
    }[limit_name][:-1]
    advice = "Leave out what the bot doesn't need."
    return InputError(f"{problem} (TURNHALL_LIMIT_{limit_name.upper()}). {advice}")


class Contents:
    """Fills an empty folder with ordinary files and nothing else. `where` names their origin."""

    def __init__(self, folder: Path, where: str) -> None:
        self.where = where
        self._folder = folder
        self._bytes_left = limit("unpacked_mb") * MB
        self._max_files = limit("upload_files")
        self._files: set[Parts] = set()
        self._folders: set[Parts] = set()

    def refusal(self, name: str, problem: str) -> InputError:
        return InputError(f"{self.where}: {printable(shown(name))} {problem}")

    def not_a_file(self, name: str, *, is_link: bool) -> InputError:
        if is_link:
            return self.refusal(name, "is a link. Put a copy of the file in its place.")
        return self.refusal(name, "is a device, a pipe or a socket. A bot holds only files.")

    def too_large(self) -> InputError:
        return over_limit(self.where, "unpacked_mb")

    def too_many(self) -> InputError:
        return over_limit(self.where, "upload_files")

    def parts(self, name: str) -> Parts:
        """Split a path from an archive, refusing one that could lead out of the folder."""
        path = composed(name).replace("\\", "/")
        parts = tuple(part for part in path.split("/") if part not in ("", "."))
        if re.match(r"/|[A-Za-z]:(/|$)", path) or (parts and re.fullmatch("[A-Za-z]:", parts[0])):
            raise self.refusal(name, "is an absolute path. Pack the bot from inside its folder.")
        if ".." in parts:
            raise self.refusal(name, 'has ".." in its path. Pack the bot from inside its folder.')
        if is_clutter(parts):
            return parts
        if printable(path) != path or "\n" in path:
            raise self.refusal(name, "has a control character or bad bytes in its name. Rename it.")
        if (
            len(parts) > _MAX_DEPTH
            or len(path.encode()) > _MAX_PATH_BYTES
            or any(len(part.encode()) > _MAX_NAME_BYTES for part in parts)
        ):
            raise self.refusal(name, "has too long a path. Shorten it.")
        return parts

    def expect(self, files: int, size: int) -> None:
        """Refuse early, on the word of an index. `add` counts what really comes."""
        if len(self._files) + files > self._max_files:
            raise self.too_many()
        if size > self._bytes_left:
            raise self.too_large()

    def add(self, parts: Parts, stream: IO[bytes]) -> None:
        name = "/".join(parts)
        if not parts:
            raise InputError(f"{self.where}: a file in it has no name. Pack it again.")
        self._files.add(parts)
        self._folders.update(parts[:depth] for depth in range(1, len(parts)))
        if max(len(self._files), len(self._folders)) > self._max_files:
            raise self.too_many()
        target = self._folder.joinpath(*parts)
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            file = target.open("xb")
        except (FileExistsError, NotADirectoryError, IsADirectoryError):
            raise self.refusal(name, "clashes with another file of that name. Keep one.") from None
        with file:
            while chunk := stream.read(_CHUNK_BYTES):
                self._bytes_left -= len(chunk)
                if self._bytes_left < 0:
                    raise self.too_large()
                file.write(chunk)
        # Windows loses the run bit, so it is never kept and always given.
        target.chmod(0o755)
