"""Our own interpreter and libraries, as a bot is given them.

A bot gets the real interpreter with our libraries on its path, not our virtual environment, whose
links may lead through any number of private folders.
"""

import compileall
import os
import site
import subprocess
import sys
import sysconfig
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import turnhall
from turnhall.games.registry import entry_points

PROMISED_PACKAGES = ("turnhall", "msgspec", "numpy")
_OUR_PACKAGES_FOR_BOTS = ("sdk", "house", "gamekit", "games", "bots", "files", "runtime")
_COMMON_IMPORTS = ("json", "random", "msgspec", "numpy")


def interpreter() -> Path:
    return Path(getattr(sys, "_base_executable", sys.executable)).resolve()


def is_ours(word: str) -> bool:
    """Whether a command's first word names this interpreter by a path that bots can't see."""
    path = Path(word)
    return path.parent == Path(sys.executable).parent and path.name.startswith("python")


@cache
def libraries() -> tuple[tuple[Path, ...], tuple[Path, ...]]:
    """The folders to import from, and the folders that a bot must see for that.

    They differ in an editable install, where a bot sees our package and not the checkout.
    """
    installed = [
        Path(folder).resolve() for folder in site.getsitepackages() if os.path.isdir(folder)
    ]
    # The SDK and the house bots find a game as we do, so they need its code and its metadata.
    games = entry_points().values()
    names = [*PROMISED_PACKAGES, *(game.module for game in games if game.module.isidentifier())]
    origins = [Path(spec.origin) for spec in map(find_spec, names) if spec and spec.origin]
    found = [path.parent if path.stem == "__init__" else path for path in origins]
    found += [Path(game.metadata) for game in games]
    packages = list(dict.fromkeys(path.resolve() for path in found))
    search_path = dict.fromkeys([*(package.parent for package in packages), *installed])
    elsewhere = [package for package in packages if package.parent not in installed]
    # NumPy's wheel keeps its BLAS beside the package.
    beside = [package.with_suffix(".libs") for package in elsewhere]
    return tuple(search_path), (*installed, *elsewhere, *filter(Path.is_dir, beside))


@cache
def virtual_environment() -> dict[str, str]:
    """The files, by their paths, that make a folder with bin/python a virtual environment.

    It has the interpreter's own packages, but not the code in their .pth files. Such hooks of the
    host's can take several times as long as the rest of a start.
    """
    folders = [
        Path(each) for each in site.getsitepackages([sys.base_prefix]) if os.path.isdir(each)
    ]
    listed = (
        folder / line.rstrip()
        for folder in folders
        for file in sorted(folder.glob("*.pth"))
        if os.access(file, os.R_OK)
        for line in file.read_text("utf-8", "replace").splitlines()
        if line.strip() and not line.startswith(("#", "import ", "import\t"))
    )
    packages = sysconfig.get_path("purelib", "venv", {"base": "."})
    return {
        "pyvenv.cfg": f"home = {interpreter().parent}\ninclude-system-site-packages = false\n",
        f"{packages}/host.pth": "".join(f"{folder}\n" for folder in (*folders, *listed)),
    }


def environment(*first: Path) -> dict[str, str]:
    """`first` are folders to import from before ours."""
    return {
        "PYTHONPATH": os.pathsep.join(map(str, (*first, *libraries()[0]))),
        # The order of a set of strings would otherwise differ from one process to the next.
        "PYTHONHASHSEED": "0",
        "PYTHONNOUSERSITE": "1",
    }


@cache
def compile_libraries() -> None:
    """A bot can't save bytecode: where the installer made none, each start would compile anew."""
    ours = Path(turnhall.__file__).parent
    if os.access(ours, os.W_OK):
        for package in _OUR_PACKAGES_FOR_BOTS:
            compileall.compile_dir(ours / package, quiet=2)
        compileall.compile_dir(ours, maxlevels=0, quiet=2)
    for spec in map(find_spec, _COMMON_IMPORTS):
        if not (spec and spec.origin and spec.cached) or os.path.exists(spec.cached):
            continue
        if os.access(Path(spec.origin).parent, os.W_OK):
            subprocess.run(
                [interpreter(), "-P", "-c", f"import {spec.name}"],
                env=environment() | {"OPENBLAS_NUM_THREADS": "1"},
                capture_output=True,
                check=False,
            )
