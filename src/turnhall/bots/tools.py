"""The compilers and interpreters that bots can use, and which of them a bot needs."""

import re
from collections.abc import Collection, Sequence
from pathlib import Path
from typing import NamedTuple

from turnhall.bots.sources import first_bytes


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
    "go": Tool(("go",), "Go: apt install golang-go, or brew install go", ("env", "GOROOT")),
}
# Python is no tool here, since a machine that runs Turnhall has it.
TOOLS_OF_LANGUAGE = {
    "python": (),
    "javascript": ("node",),
    "c": ("cc",),
    "cpp": ("g++",),
    "rust": ("rustc", "cc"),
    "java": ("javac", "java"),
    "go": ("go",),
}


def languages_with(tools: Collection[str]) -> list[str]:
    return [name for name, needed in TOOLS_OF_LANGUAGE.items() if set(needed) <= set(tools)]


def tools_called(*commands: Sequence[str]) -> tuple[str, ...]:
    programs = []
    for command in filter(None, commands):
        if command[0] != "sh":
            programs.append(command[0])
        # A script that has || may be trying one compiler after another.
        elif "||" not in command[-1]:
            programs += re.findall(r"(?:^|[;&|\n])[ \t]*(?:exec )?([\w+]+)", command[-1])
    return tuple(tool for tool, entry in TOOLS.items() if set(entry.names) & set(programs))


def interpreter_of(script: Path) -> tuple[str, ...]:
    """Python or Node with its flags, if the #! line names one. Ours takes the author's place."""
    first_line = first_bytes(script, 256).partition(b"\n")[0]
    named = re.match(
        rb"#!\s*\S*/(?:env\s+(?:-S\s+)?)?(python|node)[\d.]*((?:\s+-\w+)*)\s*$", first_line
    )
    return tuple((named[1] + named[2]).decode().split()) if named else ()
