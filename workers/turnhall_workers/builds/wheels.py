"""Installs the wheels that a bot brings along, by unpacking them: no pip, no network."""

import platform
import shutil
from pathlib import Path

from packaging.tags import sys_tags
from packaging.utils import InvalidWheelFilename, NormalizedName, parse_wheel_filename

from turnhall.bots.archives import extract
from turnhall.bots.contents import Contents
from turnhall.errors import InputError
from turnhall_workers.builds.errors import BuildFailed


def wheels_in(folder: Path) -> list[Path]:
    return sorted(filter(Path.is_file, [*folder.glob("*.whl"), *folder.glob("wheels/*.whl")]))


def install_wheels(folder: Path, into: Path) -> bool:
    """Say whether the bot in `folder` has any. Together they have one upload's limits."""
    wheels = _best_of_each_project(wheels_in(folder))
    if not wheels:
        return False
    into.mkdir()
    contents = Contents(into, "")
    for wheel in wheels:
        contents.where = wheel.name
        try:
            with wheel.open("rb") as file:
                extract(file, contents)
        except InputError as error:
            raise BuildFailed(str(error)) from None
    for library in [*into.glob("*.data/purelib/"), *into.glob("*.data/platlib/")]:
        try:
            shutil.copytree(library, into, dirs_exist_ok=True)
        except (shutil.Error, NotADirectoryError):
            raise BuildFailed(
                f"{library.parent.name} clashes with another wheel's files."
            ) from None
    return True


def _best_of_each_project(wheels: list[Path]) -> list[Path]:
    """An author may bring a wheel for each kind of machine."""
    if not wheels:
        return []
    preference = {tag: -rank for rank, tag in enumerate(sys_tags())}
    projects: dict[NormalizedName, list[Path]] = {}
    merit = {}
    for wheel in wheels:
        try:
            project, version, _, tags = parse_wheel_filename(wheel.name)
        except InvalidWheelFilename:
            raise BuildFailed(
                f"{wheel.name} is not named as a wheel. Keep the name that pip download gave it."
            ) from None
        projects.setdefault(project, []).append(wheel)
        if fits := [preference[tag] for tag in tags if tag in preference]:
            merit[wheel] = (version, max(fits))
    for project, choices in projects.items():
        if merit.keys().isdisjoint(choices):
            raise BuildFailed(_wrong_platform(project, choices[0]))
    return [max(merit.keys() & choices, key=merit.__getitem__) for choices in projects.values()]


def _wrong_platform(project: str, wheel: Path) -> str:
    python = ".".join(platform.python_version_tuple()[:2])
    tag = next(tag.platform for tag in sys_tags() if not tag.platform.startswith("linux_"))
    return (
        f"{wheel.name} is not for Python {python} on {platform.system()} {platform.machine()}, "
        f"which runs bots here. Fetch one that is: pip download {project} --dest wheels "
        f"--only-binary :all: --python-version {python} --platform {tag}"
    )
