"""The commands that build and start a bot, and the project that they are made for."""

from pathlib import Path, PurePosixPath
from typing import NamedTuple

from msgspec import Struct

from turnhall.bots.layout import project_files
from turnhall.bots.manifest import Manifest
from turnhall.bots.sources import source_language

# Where a build of ours leaves what it makes, inside the bot's folder.
OUTPUT = ".turnhall"
PROGRAM = f"{OUTPUT}/bot"
TEST_FOLDERS = {"test", "tests", "examples"}

Command = tuple[str, ...]


class Recipe(Struct, frozen=True):
    """The commands run in the bot's folder. An empty `build` is none."""

    build: Command
    run: Command
    needs: tuple[str, ...] = ()
    """Tools without which the failure would be this machine's, not the bot's."""
    is_open: bool = False
    """The bot's own commands may call any tool, so it is given all that this machine has."""
    wider_build: Command = ()
    """Tried if `build` fails."""
    import_from: tuple[str, ...] = ()
    """Folders for Python's search path, relative to the bot's."""


class Project(NamedTuple):
    folder: Path
    manifest: Manifest

    @property
    def main(self) -> PurePosixPath:
        return PurePosixPath(self.manifest.source)

    def beside(self, language: str) -> list[PurePosixPath]:
        """The sources in the main file's own folder, with that file."""
        files = sorted(
            file for file in (self.folder / self.main).parent.iterdir() if file.is_file()
        )
        return [self.main.with_name(f.name) for f in files if source_language(f) == language]

    def sources(self, *languages: str) -> list[PurePosixPath]:
        found = [file for file in project_files(self.folder) if source_language(file) in languages]
        is_missed = self.main not in found and (self.folder / self.main).exists()
        return found + (self.beside(self.manifest.language) if is_missed else [])

    def recipe(self, beside: Command, whole: Command, run: Command) -> Recipe:
        """A bot at its folder's top is first built alone: its subfolders may hold anything."""
        if self.main.parent.parts or beside == whole:
            return Recipe(whole, run)
        return Recipe(beside, run, wider_build=whole)


def as_argument(file: PurePosixPath) -> str:
    """With ./ in front, a file's name can't be taken for an option."""
    return f"./{file}"
