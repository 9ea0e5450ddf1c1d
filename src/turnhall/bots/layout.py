"""The parts of a project, as editors and build tools lay it out. Paths are from its top."""

import os
import re
from collections.abc import Iterator
from pathlib import Path, PurePosixPath

from turnhall.bots.contents import is_clutter

# A build tool's own file, and the languages that it stands for.
_PROJECT_FILES = {
    r"pom\.xml|(build|settings)\.gradle(\.kts)?|\.classpath": ("java",),
    r"Cargo\.toml": ("rust",),
    r"go\.mod": ("go",),
    r"CMakeLists\.txt|.*\.(sln|vcxproj|cbp)": ("c", "cpp"),
    r"package\.json": ("javascript",),
    r"pyproject\.toml|setup\.py": ("python",),
}
# A folder that a tool fills, by a file that is beside it or one that is in it.
_OUTPUT_BESIDE = {
    "target": ("pom.xml", "Cargo.toml"),
    "build": ("build.gradle", "build.gradle.kts"),
    ".gradle": ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"),
    "bin": (".classpath",),
}
_OUTPUT_HOLDS = {
    "out": ("production", "artifacts", "build"),
    "x64": ("Debug", "Release"),
}
_NOT_THE_AUTHORS = ("node_modules", "vendor", "site-packages", "CMakeFiles")
_SIDE_FOLDER = re.compile(
    r"(__)?tests?(__)?|spec|bench(es|marks?)?|examples|samples|docs?|tools|scripts"
    r"|build|dist|out|target|third[_-]?party|extern(al)?",
    re.IGNORECASE,
)
_SIDE_FILE = re.compile(
    r"tests?(_.*)?\.\w+|.*(_tests?|\.test|\.spec|Tests?)\.\w+"
    r"|(setup|conftest|noxfile)\.py|build\.rs|.*\.config\.[cm]?js|gradlew|mvnw"
)


def project_languages(file_name: str) -> tuple[str, ...]:
    """Empty unless that is the name of a build tool's own file."""
    found = (each for sign, each in _PROJECT_FILES.items() if re.fullmatch(sign, file_name))
    return next(found, ())


def is_output(folder: Path) -> bool:
    """Whether a compiler made all that is in it."""
    signs = [folder.parent / name for name in _OUTPUT_BESIDE.get(folder.name, ())]
    signs += (folder / name for name in _OUTPUT_HOLDS.get(folder.name, ()))
    if not (folder / "CMakeLists.txt").exists():
        signs.append(folder / "CMakeCache.txt")
    return any(map(os.path.exists, signs))


def project_files(top: Path, *, with_output: bool = False) -> Iterator[PurePosixPath]:
    """In order, and without hidden folders and installed packages."""
    for folder, folders, names in os.walk(top):
        folders[:] = sorted(
            name
            for name in folders
            if not (name.startswith(".") or name in _NOT_THE_AUTHORS or is_clutter((name,)))
            and not os.path.exists(Path(folder, name, "pyvenv.cfg"))
            and (with_output or not is_output(Path(folder, name)))
        )
        for name in sorted(names):
            if not is_clutter((name,)) and os.path.isfile(path := os.path.join(folder, name)):
                yield PurePosixPath(os.path.relpath(path, top))


def is_aside(file: PurePosixPath) -> bool:
    """Whether it is named as tests, examples and tools' files are, and a bot hardly ever."""
    folders = file.parts[:-1]
    # Below src the names are those of the author's own packages.
    if "src" in folders:
        depth = folders.index("src")
        if folders[depth + 1 : depth + 2] in (("test",), ("tests",)):
            return True
        folders = folders[:depth]
    return bool(_SIDE_FILE.fullmatch(file.name)) or any(map(_SIDE_FOLDER.fullmatch, folders))


def nearest(top: Path, source: PurePosixPath, file_name: str) -> PurePosixPath | None:
    """The file of that name which is beside `source`, or closest above it."""
    places = (folder / file_name for folder in source.parents)
    return next((place for place in places if (top / place).is_file()), None)
