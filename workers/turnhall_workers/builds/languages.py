"""The table of languages: how each is built and started.

Suffixes are in `turnhall.bots.sources`, and tools in `turnhall.bots.tools`. The sandbox sizes
Java's and Node's heaps and thread pools by a bot's limits, so those fit whatever starts a bot.
"""

from collections.abc import Callable
from pathlib import Path

from msgspec import Struct

from turnhall.bots.manifest import Manifest
from turnhall.bots.sources import EXECUTABLE, LANGUAGE_OF_SUFFIX
from turnhall.bots.tools import TOOLS_OF_LANGUAGE, interpreter_of
from turnhall_workers.builds.java import java_names

# Where a build of ours leaves what it makes, inside the bot's folder.
OUTPUT = ".turnhall"
_PROGRAM = f"{OUTPUT}/bot"

Command = tuple[str, ...]


# A pair from two installations would not work together.
COMES_WITH = {"java": "javac", "cargo": "rustc"}
INTERPRETERS = ("python", "node", "java")


class Recipe(Struct, frozen=True):
    """Both commands run in the bot's folder. An empty `build` is none."""

    build: Command
    run: Command
    needs: tuple[str, ...]
    """Tools without which the failure would be this machine's, not the bot's."""
    is_open: bool = False
    """The bot's own commands may call any tool, so it is given all that this machine has."""


def _sources(main: Path, language: str) -> list[str]:
    """With ./ in front, a file's name can't be taken for an option."""
    files = sorted(file for file in main.parent.iterdir() if file.is_file())
    return [f"./{f.name}" for f in files if LANGUAGE_OF_SUFFIX.get(f.suffix.lower()) == language]


def _python(main: Path) -> Recipe:
    # -P, or a lone random.py would import itself. -u would hide a missing flush from its author.
    flags = ("-P",) if len(list(main.parent.iterdir())) == 1 else ()
    return Recipe((), ("python", *flags, f"./{main.name}"), ("python",))


def _javascript(main: Path) -> Recipe:
    return Recipe((), ("node", f"./{main.name}"), TOOLS_OF_LANGUAGE["javascript"])


def _c(main: Path) -> Recipe:
    flags = ("-O2", "-pthread", "-o", _PROGRAM, "-x", "c")
    return Recipe(("cc", *flags, *_sources(main, "c"), "-lm"), (_PROGRAM,), TOOLS_OF_LANGUAGE["c"])


def _cpp(main: Path) -> Recipe:
    flags = ("-O2", "-std=gnu++2a", "-pthread", "-o", _PROGRAM, "-x", "c++")
    return Recipe(("g++", *flags, *_sources(main, "cpp")), (_PROGRAM,), TOOLS_OF_LANGUAGE["cpp"])


def _rust(main: Path) -> Recipe:
    flags = ("--edition=2021", "-Copt-level=3", "--crate-name=bot", "-o", _PROGRAM)
    return Recipe(("rustc", *flags, f"./{main.name}"), (_PROGRAM,), TOOLS_OF_LANGUAGE["rust"])


def _java(main: Path) -> Recipe:
    names = java_names(main.read_text("utf-8", "replace"), main.stem)
    wanted = main.with_name(f"{names.file_stem}.java")
    # Other languages let a bot's file have any name, and javac doesn't.
    if len(wanted.name.encode()) < 200 and not wanted.exists():
        main.rename(wanted)
    jars = "*:lib/*"
    flags = ("-encoding", "UTF-8", "-d", OUTPUT, "-cp", f".:{jars}")
    return Recipe(
        ("javac", *flags, *_sources(main, "java")),
        ("java", "-XX:+UseSerialGC", "-cp", f"{OUTPUT}:{jars}", names.main_class),
        TOOLS_OF_LANGUAGE["java"],
    )


def _executable(main: Path) -> Recipe:
    interpreter = interpreter_of(main)
    return Recipe((), (*interpreter, f"./{main.name}"), interpreter[:1], is_open=True)


LANGUAGES: dict[str, Callable[[Path], Recipe]] = {
    "python": _python,
    "javascript": _javascript,
    "c": _c,
    "cpp": _cpp,
    "rust": _rust,
    "java": _java,
    EXECUTABLE: _executable,
}


def recipe_for(manifest: Manifest, folder: Path) -> Recipe:
    """`folder` holds the bot, freshly unpacked, and is made ready for the recipe."""
    if manifest.run:
        return Recipe(manifest.build, manifest.run, manifest.tools, is_open=True)
    return LANGUAGES[manifest.language](folder / manifest.source)
