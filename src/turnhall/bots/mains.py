"""Finds the file with which a bot starts, where its `bot.toml` doesn't say."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from pathlib import Path, PurePosixPath

from turnhall.bots.jars import is_runnable_jar
from turnhall.bots.layout import is_aside, project_files, project_languages
from turnhall.bots.sources import (
    JAR,
    MAIN_STEMS,
    code_of,
    language_of,
    source_language,
    text_of,
)
from turnhall.runtime.limits import MB

Files = list[PurePosixPath]

_C_MAIN = r"\bmain\s*+\([^;{}()]{0,200}+\)[^;{}()]{0,40}+\{"
_MAIN = {
    "python": r"__name__\s*+==|^(?:for |while |try:|with |[\w.]++\()",
    "c": _C_MAIN,
    "cpp": _C_MAIN,
    "rust": r"\bfn\s++main\s*+\(",
    "java": r"\bvoid\s++main\s*+\(",
    "go": r"^func\s++main\s*+\(",
}
_REQUIRED = re.compile(r"""(?:require\s*+\(|from|import)\s*+["'](\.[^"'\n]{0,200}+)["']""")
# How a build tool's file names the main class, program or script.
_DECLARED = {
    "pom.xml": r"[<.]mainClass>\s*+([\w.]++)",
    "build.gradle": r"""(?:mainClass|Main-Class)[^\n]{0,20}?["']([\w.]++)["']""",
    "MANIFEST.MF": r"Main-Class: *+([\w.]++)",
    "Cargo.toml": r"""default-run\s*+=\s*+["']([\w-]++)""",
    "package.json": r'"start"\s*+:\s*+"node +(?:\./)?([^" ]++)"|"main"\s*+:\s*+"(?:\./)?([^"]++)"',
}
_WRAPPERS = ("gradlew", "mvnw")
_MAX_SEARCHED_MB = 32
_MAX_PROJECT_FILES = 100


def looks_like_a_bot(folder: Path) -> bool:
    """By its top alone, since a folder of several bots also has main files further down."""
    names = [entry.name for entry in folder.iterdir()]
    has_project = "src" in names or any(map(project_languages, names))
    return has_project or any(language_of(folder / file) for file in _top_files(folder))


def main_candidates(folder: Path) -> Files:
    """The files that could be the bot. If there is exactly one, it is."""
    top = _at_the_top(folder)
    if len(top) == 1 and not _is_only_a_class(folder, top[0]):
        # A lone test.py is the bot, unless it only stands at the top of a project.
        names = [file.name for file in _top_files(folder)]
        is_project = any(name in _WRAPPERS or project_languages(name) for name in names)
        if not (is_project and is_aside(top[0])):
            return top
    return project_mains(folder) or [file for file in top if file.name not in _WRAPPERS]


def project_mains(folder: Path) -> Files:
    """As `main_candidates`, with no preference for a file at the top."""
    files = list(project_files(folder))
    sources = [file for file in files if source_language(file) and not file.name.startswith(".")]
    if sum((folder / file).stat().st_size for file in sources) > _MAX_SEARCHED_MB * MB:
        return sources
    languages = {each for file in files for each in project_languages(file.name)}
    programs = _programs(folder, sources)
    own = [file for file in programs if not is_aside(file)]
    own = [file for file in own if source_language(file) in languages] or own
    if found := _declared(folder, files, programs) or _best_named(own) or _jars(folder):
        return found
    if any(file.name not in _WRAPPERS for file in _at_the_top(folder)):
        return []
    return _best_named(programs or [file for file in sources if not is_aside(file)])


def has_main(file: Path) -> bool:
    """Whether a program can start in it. Any JavaScript can."""
    sign = _MAIN.get(language := source_language(file) or "", "")
    code = text_of(file) if language == "python" else code_of(file)
    return re.search(sign, code, re.MULTILINE) is not None


def _top_files(folder: Path) -> Files:
    files = (file for file in folder.iterdir() if file.is_file() and not file.name.startswith("."))
    return sorted(PurePosixPath(file.name) for file in files)


def _at_the_top(folder: Path) -> Files:
    """Go and jars are left out: beside a script or a program, they are what that is made of."""
    kinds = {file: language_of(folder / file) for file in _top_files(folder)}
    files = [file for file, kind in kinds.items() if kind not in (None, "go", JAR)]
    return _best_named([file for file in files if source_language(file)] or files)


def _best_named(files: Files) -> Files:
    return [file for file in files if file.stem.lower() in MAIN_STEMS] or files


def _is_only_a_class(folder: Path, file: PurePosixPath) -> bool:
    """Such as a Bot.java that App.java starts. A subclass may inherit its main."""
    if source_language(file) != "java":
        return False
    return not has_main(folder / file) and "extends" not in code_of(folder / file)


def _programs(folder: Path, sources: Files) -> Files:
    required = {name for file in sources for name in _required_by(folder, file)}
    return [
        file
        for file in sources
        if required.isdisjoint(_module_names(file)) and has_main(folder / file)
    ]


def _required_by(folder: Path, file: PurePosixPath) -> Iterator[str]:
    if source_language(file) == "javascript" and not is_aside(file):
        for name in _REQUIRED.findall(text_of(folder / file)):
            yield posixpath.normpath(file.parent / name)


def _module_names(file: PurePosixPath) -> Iterable[str]:
    if source_language(file) != "javascript":
        return ()
    return map(str, (file, file.with_suffix(""), *[file.parent] * (file.stem == "index")))


def _declared(folder: Path, files: Files, programs: Files) -> Files:
    found: Files = []
    projects = [file for file in files if file.name.removesuffix(".kts") in _DECLARED]
    for project in [file for file in projects if not is_aside(file)][:_MAX_PROJECT_FILES]:
        sign = _DECLARED[project.name.removesuffix(".kts")]
        # npm writes a "main" whether or not there is one, so its "start" counts first.
        said = re.finditer(sign, text_of(folder / project))
        names = [each[each.lastindex or 0] for each in sorted(said, key=lambda m: not m[1])]
        named = (_named(name, project, files, programs) for name in names[:2])
        found += next(filter(None, named), [])
    return list(dict.fromkeys(found))


def _named(name: str, project: PurePosixPath, files: Files, programs: Files) -> Files:
    if project.name == "package.json":
        script = project.parent / name
        return [script] if source_language(script) and script in files else []
    path = "/" + name.replace(".", "/")
    return [f for f in programs if f"/{f}".endswith((f"{path}{f.suffix}", f"{path}/main.rs"))]


def _jars(folder: Path) -> Files:
    jars = [f for f in project_files(folder, with_output=True) if f.suffix.lower() == ".jar"]
    # Libraries and build tools have runnable jars of their own.
    jars = [jar for jar in jars if jar.parts[0] not in ("lib", "libs", "gradle")]
    return _best_named([jar for jar in jars[:_MAX_PROJECT_FILES] if is_runnable_jar(folder / jar)])
