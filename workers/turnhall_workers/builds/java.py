"""Compiles a Java project's sources with javac, whichever tool laid them out."""

import re
from itertools import pairwise
from pathlib import PurePosixPath
from typing import NamedTuple

from turnhall.bots.layout import project_files
from turnhall.bots.sources import text_of
from turnhall_workers.builds.recipe import (
    OUTPUT,
    TEST_FOLDERS,
    Command,
    Project,
    Recipe,
    as_argument,
)

_TOKEN = re.compile(
    r'''//[^\n]*+|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?'''
    r"""|(?P<word>[\w$.]++|[{}])""",
    re.DOTALL,
)
RESOURCE_FOLDERS = ("resources", "res")
_KINDS = ("class", "enum", "interface", "record")
_TESTING = re.compile(r"^import\s+(static\s+)?(org\.(junit|testng)|junit)\.", re.MULTILINE)
_JARS = ("*", "lib/*")


class JavaNames(NamedTuple):
    file_stem: str
    """What javac demands that the file be called."""
    main_class: str


def java_recipe(project: Project) -> Recipe:
    main = project.folder / project.main
    names = java_names(main.read_text("utf-8", "replace"), main.stem)
    wanted = main.with_name(f"{names.file_stem}.java")
    # Other languages let a bot's file have any name, and javac doesn't.
    if len(wanted.name.encode()) < 200 and not wanted.exists():
        main = main.rename(wanted)
    files = list(project_files(project.folder))
    libraries = [file for file in files if file.suffix == ".jar" and file.parts[0] != "gradle"]
    jars = list(dict.fromkeys([*_JARS, *(str(jar.with_name("*")) for jar in libraries)]))

    def javac(sources: list[PurePosixPath], jars: list[str]) -> Command:
        flags = ("-encoding", "UTF-8", "-d", OUTPUT, "-cp", ":".join([".", *jars]))
        return "javac", *flags, *map(as_argument, sources)

    start = PurePosixPath(main.relative_to(project.folder))
    class_path = [OUTPUT, *jars, *_resources(files, start, names.main_class)]
    return project.recipe(
        javac(project.beside("java"), list(_JARS)),
        javac(_sources(project, start), jars),
        ("java", "-XX:+UseSerialGC", "-cp", ":".join(class_path), names.main_class),
    )


def _sources(project: Project, main: PurePosixPath) -> list[PurePosixPath]:
    """Without tests. Of two files for one class, the one that is nearer to `main` counts."""
    by_class: dict[tuple[str, str], PurePosixPath] = {}
    others = project.sources("java")
    for file in sorted(others, key=lambda f: -len(set(f.parents) & set(main.parents))):
        text = text_of(project.folder / file)
        package = java_names(text, file.stem).main_class.rpartition(".")[0]
        # Only the folders above its package count: that may have any name.
        above = list(file.parents)[len(package.split(".")) if package else 0 :]
        is_apart = any(each.name in TEST_FOLDERS and each not in main.parents for each in above)
        is_test = is_apart or _TESTING.search(text) or "/src/test/" in f"/{file}"
        if file == main or not (is_test or file.name == "module-info.java"):
            by_class.setdefault((package, file.stem), file)
    return sorted(by_class.values())


def _resources(files: list[PurePosixPath], main: PurePosixPath, main_class: str) -> list[str]:
    """The folders whose files Maven, Gradle or an editor would copy to the classes."""
    root = main.parents[min(main_class.count("."), len(main.parents) - 1)]
    folders = {folder for file in files for folder in file.parents}
    named = [folder / name for folder in main.parents for name in RESOURCE_FOLDERS]
    return [
        *(str(each) for each in named if each in folders),
        *[str(root)] * bool(main.parent.parts),
    ]


def java_names(source: str, stem: str) -> JavaNames:
    words = [token["word"] for token in _TOKEN.finditer(source) if token["word"]]
    package, current, public, with_main = "", stem, None, []
    depth, is_public = 0, False
    for word, following in pairwise(words):
        if word in ("{", "}"):
            depth += 1 if word == "{" else -1
            is_public = False
        elif depth == 0 and word == "package":
            package = following + "."
        elif depth == 0 and word == "public":
            is_public = True
        elif depth == 0 and word in _KINDS:
            current = following
            public = current if is_public else public
        elif depth == 1 and (word, following) == ("void", "main"):
            with_main.append(current)
    main = public if public in with_main else next(iter(with_main), public)
    return JavaNames(public or stem, package + (main or stem))
