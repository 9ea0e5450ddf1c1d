"""Compiles a C or C++ project's sources in one command, whichever tool laid them out."""

import re
from contextlib import suppress
from pathlib import Path, PurePosixPath

from turnhall.bots.layout import project_files
from turnhall.bots.mains import has_main
from turnhall.bots.sources import HEADER_SUFFIXES, source_language, text_of
from turnhall_workers.builds.recipe import (
    OUTPUT,
    PROGRAM,
    TEST_FOLDERS,
    Command,
    Project,
    Recipe,
    as_argument,
)

Files = list[PurePosixPath]

_INCLUDED = re.compile(r'^[ \t]*+#[ \t]*+include[ \t]*+["<]([^">\n]++)', re.MULTILINE)
_TESTING = re.compile(
    r"(^|/)(gtest/|gmock/|catch2/|boost/test/|(gtest|gmock|doctest|CppUnitTest)\.h$"
    r"|catch(_amalgamated)?\.hpp$)|^(unity|check)\.h$"
)
_SYSTEM_NAMES = (
    *("assert", "ctype", "endian", "errno", "features", "float", "limits", "locale", "math"),
    *("memory", "sched", "signal", "stdio", "stdlib", "string", "strings", "threads", "time"),
)
_THREAD_STACKS = f"{OUTPUT}/stacks.c"
_THREAD_STACKS_SOURCE = Path(__file__).with_name("thread_stacks.c")
_X_OPTION = {"c": "c", "cpp": "c++"}


def c_recipe(project: Project) -> Recipe:
    return _recipe(project, ("cc", "-O2", "-pthread"), ("c",), ("-lm",))


def cpp_recipe(project: Project) -> Recipe:
    return _recipe(project, ("g++", "-O2", "-std=gnu++2a", "-pthread"), ("cpp", "c"), ())


def _recipe(project: Project, compiler: Command, languages: Command, libraries: Command) -> Recipe:
    def command(sources: Files, header_folders: Files) -> Command:
        words = [*compiler, "-o", PROGRAM]
        for folder in header_folders:
            # With -I, the bot's own time.h would take the place of the system's.
            clashes = any(
                (project.folder / folder / f"{name}.h").exists() for name in _SYSTEM_NAMES
            )
            words += ("-iquote" if clashes else "-I", as_argument(folder))
        for language in languages:
            if files := [file for file in sources if source_language(file) == language]:
                words += ("-x", _X_OPTION[language], *map(as_argument, files))
        return *words, "-x", _X_OPTION[languages[0]], _THREAD_STACKS, *libraries

    # If the bot has a file in the way, the compiler will say so.
    with suppress(FileExistsError, IsADirectoryError):
        (project.folder / OUTPUT).mkdir(exist_ok=True)
        (project.folder / _THREAD_STACKS).write_bytes(_THREAD_STACKS_SOURCE.read_bytes())
    others = _other_programs(project, sources := project.sources(*languages))
    headers = [f for f in project_files(project.folder) if f.suffix.lower() in HEADER_SUFFIXES]
    sources, headers = ([f for f in files if not _is_in(f, others)] for files in (sources, headers))
    folders = {folder for header in headers for folder in header.parents}
    is_flat = not any(file.parent.parts for file in (*sources, *headers))
    return project.recipe(
        command(project.beside(languages[0]), []),
        command(_linked(project, sources, headers), [] if is_flat else sorted(folders)),
        (PROGRAM,),
    )


def _is_in(file: PurePosixPath, places: set[PurePosixPath]) -> bool:
    return not places.isdisjoint((file, *file.parents))


def _other_programs(project: Project, sources: Files) -> set[PurePosixPath]:
    """Tests and other main files, and the folders of those that are other versions of the bot."""
    main = project.main
    mains = [file for file in sources if file != main and has_main(project.folder / file)]
    folders = {file.parent for file in mains if file.name == main.name}
    folders |= {each for file in sources for each in file.parents if each.name in TEST_FOLDERS}
    return {*mains, *(folders - set(main.parents))}


def _linked(project: Project, sources: Files, headers: Files) -> Files:
    """Without those that need a test framework, and those that another file includes."""
    includes = {f: _INCLUDED.findall(text_of(project.folder / f)) for f in (*sources, *headers)}
    included = {PurePosixPath(name).name for names in includes.values() for name in names}
    # A check.h of the bot's own is not the test framework of that name.
    own = {file.name for file in headers} & {"check.h"}
    tests = {f for f in sources if any(map(_TESTING.search, set(includes[f]) - own))}
    return [f for f in sources if f == project.main or not (f.name in included or f in tests)]
