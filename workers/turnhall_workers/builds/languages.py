"""The table of languages: how each is built and started.

Suffixes are in `turnhall.bots.sources`, and tools in `turnhall.bots.tools`. The sandbox sizes
Java's and Node's heaps and thread pools by a bot's limits, so those fit whatever starts a bot.
"""

from collections.abc import Callable
from pathlib import Path, PurePosixPath

from msgspec.structs import replace

from turnhall.bots.imports import imports_of
from turnhall.bots.layout import nearest
from turnhall.bots.mains import has_main
from turnhall.bots.manifest import Manifest
from turnhall.bots.sources import EXECUTABLE, JAR
from turnhall_workers.builds.cargo import cargo_recipe
from turnhall_workers.builds.encodings import recode_sources
from turnhall_workers.builds.java import java_recipe
from turnhall_workers.builds.native import c_recipe, cpp_recipe
from turnhall_workers.builds.recipe import PROGRAM, Project, Recipe, as_argument

# A pair from two installations would not work together.
COMES_WITH = {"java": "javac", "cargo": "rustc"}
INTERPRETERS = ("python", "node", "java")
# Go would otherwise wait for the network, or ask git for a version.
_GO_OFFLINE = ("GOPROXY=off", "GOTOOLCHAIN=local", "GOFLAGS=-buildvcs=false")


def _python(project: Project) -> Recipe:
    folder, main = project.folder, project.main
    if any(not (each.module or each.is_optional) for each in imports_of(folder / main)):
        return _python_module(folder, main)
    # An editor lets a file import from every folder above it.
    above = tuple(map(str, main.parents)) if main.parent.parts else ()
    # -P, or a lone random.py would import itself. -u would hide a missing flush from its author.
    flags = ("-P",) if len(list(folder.iterdir())) == 1 else ()
    return Recipe((), ("python", *flags, as_argument(main)), import_from=above)


def _python_module(folder: Path, main: PurePosixPath) -> Recipe:
    """For a main file with relative imports. The bot's own folder may be its package."""
    package = (folder / main).parent
    while package != folder and (package.parent / "__init__.py").exists():
        package = package.parent
    module = ".".join((folder / main).relative_to(package.parent).with_suffix("").parts)
    above = tuple(map(str, package.relative_to(folder).parents)) or ("..",)
    return Recipe((), ("python", "-P", "-m", module), import_from=above)


def _javascript(project: Project) -> Recipe:
    return Recipe((), ("node", as_argument(project.main)))


def _rust(project: Project) -> Recipe:
    if project.manifest.cargo_file:
        return cargo_recipe(project)
    flags = ("--edition=2021", "-Copt-level=3", "--crate-name=bot", "-o", PROGRAM)
    return Recipe(("rustc", *flags, as_argument(project.main)), (PROGRAM,))


def _go(project: Project) -> Recipe:
    folder, main = project.folder, project.main
    beside = [file for file in project.beside("go") if not file.stem.endswith("_test")]
    own = [file for file in beside if file == main or not has_main(folder / file)]
    module = nearest(folder, main, "go.mod")
    home = module.parent if module else main.parent
    # Named as a package, its files are chosen by their build constraints.
    targets = [main.parent] if module and own == beside else own
    output = "../" * len(home.parts) + PROGRAM
    build = (
        "go",
        "build",
        "-o",
        output,
        *(as_argument(each.relative_to(home)) for each in targets),
    )
    enter = ("sh", "-c", 'cd "$0" && exec "$@"', as_argument(home)) if home.parts else ()
    return Recipe((*enter, "env", *_GO_OFFLINE, *build), (PROGRAM,))


def _jar(project: Project) -> Recipe:
    return Recipe((), ("java", "-XX:+UseSerialGC", "-jar", as_argument(project.main)))


def _executable(project: Project) -> Recipe:
    interpreter = project.manifest.interpreter
    return Recipe((), (*interpreter, as_argument(project.main)), interpreter[:1], is_open=True)


LANGUAGES: dict[str, Callable[[Project], Recipe]] = {
    "python": _python,
    "javascript": _javascript,
    "c": c_recipe,
    "cpp": cpp_recipe,
    "rust": _rust,
    "java": java_recipe,
    "go": _go,
    JAR: _jar,
    EXECUTABLE: _executable,
}


def recipe_for(manifest: Manifest, folder: Path) -> Recipe:
    """`folder` holds the bot, freshly unpacked, and is made ready for the recipe."""
    recode_sources(folder, manifest.language)
    if manifest.run:
        return Recipe(manifest.build, manifest.run, manifest.tools, is_open=True)
    recipe = LANGUAGES[manifest.language](Project(folder, manifest))
    needs = recipe.needs or manifest.tools or ("python",) * (manifest.language == "python")
    return replace(recipe, run=(*recipe.run, *manifest.arguments), needs=needs)
