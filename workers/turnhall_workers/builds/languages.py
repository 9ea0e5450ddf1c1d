"""The table of languages: the tools that each needs, and how it is built and started.

Suffixes are in `turnhall.bots.sources`. The sandbox sizes Java's and Node's heaps and thread
pools by a bot's limits, so those fit whatever command a bot is started with.
"""

import re
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

from msgspec import Struct

from turnhall.bots.manifest import Manifest
from turnhall.bots.sources import EXECUTABLE, LANGUAGE_OF_SUFFIX, first_bytes
from turnhall_workers.builds.java import java_names

# Where a build of ours leaves what it makes, inside the bot's folder.
OUTPUT = ".turnhall"
_PROGRAM = f"{OUTPUT}/bot"

Command = tuple[str, ...]


class Tool(NamedTuple):
    names: tuple[str, ...]
    """Programs that will do, best first. A bot may call it by the first name."""
    install: str
    where: tuple[str, ...] = ()
    """For a version manager's stand-in: arguments that make it print where the real one is."""


_JDK = "a JDK, 11 or later: apt install default-jdk-headless, or brew install openjdk"
_RUST = "Rust: apt install rustc cargo, or use rustup"
TOOLS = {
    "node": Tool(
        ("node", "nodejs"),
        "Node.js: apt install nodejs, or brew install node",
        ("-p", "process.execPath"),
    ),
    "cc": Tool(("cc", "gcc", "clang"), "a C compiler: apt install gcc, or xcode-select --install"),
    "g++": Tool(
        ("g++", "c++", "clang++"), "a C++ compiler: apt install g++, or xcode-select --install"
    ),
    "make": Tool(("make", "gmake"), "make: apt install make, or xcode-select --install"),
    "rustc": Tool(("rustc",), _RUST, ("--print", "sysroot")),
    "cargo": Tool(("cargo",), _RUST),
    "javac": Tool(("javac",), _JDK, ("-J-XshowSettings:properties", "-version")),
    "java": Tool(("java",), _JDK, ("-XshowSettings:properties", "-version")),
}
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
    return Recipe((), ("node", f"./{main.name}"), ("node",))


def _c(main: Path) -> Recipe:
    flags = ("-O2", "-pthread", "-o", _PROGRAM, "-x", "c")
    return Recipe(("cc", *flags, *_sources(main, "c"), "-lm"), (_PROGRAM,), ("cc",))


def _cpp(main: Path) -> Recipe:
    flags = ("-O2", "-std=gnu++2a", "-pthread", "-o", _PROGRAM, "-x", "c++")
    return Recipe(("g++", *flags, *_sources(main, "cpp")), (_PROGRAM,), ("g++",))


def _rust(main: Path) -> Recipe:
    flags = ("--edition=2021", "-Copt-level=3", "--crate-name=bot", "-o", _PROGRAM)
    return Recipe(("rustc", *flags, f"./{main.name}"), (_PROGRAM,), ("rustc", "cc"))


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
        ("javac", "java"),
    )


def _executable(main: Path) -> Recipe:
    """A script's #! line names its author's interpreter, and ours takes its place."""
    first_line = first_bytes(main, 256).partition(b"\n")[0]
    named = re.match(
        rb"#!\s*\S*/(?:env\s+(?:-S\s+)?)?(python|node)[\d.]*((?:\s+-\w+)*)\s*$", first_line
    )
    interpreter = (named[1] + named[2]).decode().split() if named else []
    return Recipe((), (*interpreter, f"./{main.name}"), tuple(interpreter[:1]), is_open=True)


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
        return Recipe(manifest.build, manifest.run, _tools_called(manifest), is_open=True)
    return LANGUAGES[manifest.language](folder / manifest.source)


def _tools_called(manifest: Manifest) -> tuple[str, ...]:
    programs = []
    for command in filter(None, (manifest.build, manifest.run)):
        if command[0] != "sh":
            programs.append(command[0])
        # A script that has || may be trying one compiler after another.
        elif "||" not in command[-1]:
            programs += re.findall(r"(?:^|[;&|\n])[ \t]*(?:exec )?([\w+]+)", command[-1])
    return tuple(tool for tool, entry in TOOLS.items() if set(entry.names) & set(programs))
