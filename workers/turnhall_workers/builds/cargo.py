"""Builds the program of a Cargo package that has a given main file."""

import tomllib
from pathlib import PurePosixPath

import msgspec
from msgspec import Struct

from turnhall.bots.sources import text_of
from turnhall_workers.builds.recipe import OUTPUT, Project, Recipe, as_argument


class _Target(Struct):
    name: str = ""
    path: str = ""


class _CargoFile(Struct):
    package: _Target = msgspec.field(default_factory=_Target)
    bin: list[_Target] = []


def cargo_recipe(project: Project) -> Recipe:
    cargo_file = PurePosixPath(project.manifest.cargo_file)
    name = _program_name(text_of(project.folder / cargo_file), cargo_file.parent, project.main)
    flags = ("--release", "--offline", "--target-dir", OUTPUT, f"--bin={name}")
    build = ("cargo", "build", *flags, "--manifest-path", as_argument(cargo_file))
    return Recipe(build, (f"{OUTPUT}/release/{name}",))


def _program_name(text: str, package: PurePosixPath, main: PurePosixPath) -> str:
    try:
        said = msgspec.convert(tomllib.loads(text), _CargoFile)
    except (ValueError, RecursionError, msgspec.ValidationError):
        # Cargo will say what is wrong with it.
        return "bot"
    named = (target.name for target in said.bin if package / target.path == main)
    if main == package / "src/main.rs":
        usual = said.package.name
    else:
        usual = main.parent.name if main.stem == "main" else main.stem
    return next(named, usual).replace("\0", "")
