"""What an author can do about a failed build, where the compiler's own words don't say."""

import re
from pathlib import Path

from turnhall.bots.layout import project_files

NOT_FOUND_STATUS = 127
NOT_RUNNABLE_STATUS = 126
NO_PROGRAM = (
    "A source file is no program. Put its interpreter before its name, as in python bot.py, or "
    'name it alone in "run", and it is built and started for you.'
)
# What the output shows, a file that the project must have, and the advice.
_SIGNS = (
    (
        r"package [\w.]+ does not exist",  # untranslated
        r"pom\.xml|build\.gradle(\.kts)?",
        "Its sources are compiled with javac, and no dependency is fetched. Put the jars that it "
        "needs in lib/, or give a runnable jar that holds them.",
    ),
    (
        r"no matching package|offline mode|--offline was specified",
        r"Cargo\.toml",
        "A build has no network. Run `cargo vendor` in the bot's folder, and save the settings "
        "that it prints in .cargo/config.toml.",
    ),
    (
        r"GOPROXY=off|missing go\.sum entry|no required module provides",
        r"go\.mod",
        "A build has no network. Run `go mod vendor` in the bot's folder.",
    ),
    (
        r"(?i)fatal error: (windows|conio|tchar|intrin)\.h",
        r".*",
        "That header exists only on Windows, and bots are built for Linux. Do without it.",
    ),
    (
        r"\.turnhall/stacks\.c",
        r"CMakeLists\.txt|Makefile",
        "Its sources are compiled without its CMakeLists.txt or Makefile. If they need what that "
        'sets, give "build" and "run" in bot.toml.',
    ),
    (
        r"Could not resolve host|Temporary failure in name resolution|EAI_AGAIN|Unknown host",
        r".*",
        "A build has no network. Put what it needs in the bot's folder.",
    ),
)


def build_advice(status: int, said: str, folder: Path) -> str:
    """`said` is the command and its output. Empty where nothing is known to help."""
    if status == NOT_FOUND_STATUS:
        return "A build can use only the bot's own files and the installed compilers."
    if is_refused_source(status, said):
        return NO_PROGRAM
    names = {file.name for file in project_files(folder)}
    for sign, file_name, cure in _SIGNS:
        if re.search(sign, said) and any(re.fullmatch(file_name, name) for name in names):
            return cure
    return ""


def is_refused_source(status: int, said: str) -> bool:
    if status != NOT_RUNNABLE_STATUS:
        return False
    return re.search(r"\.[A-Za-z]{1,6}: Permission denied$", said, re.MULTILINE) is not None
