"""The files of a new game's package."""

from importlib.resources import files

from turnhall.errors import InputError
from turnhall.files.document import shown
from turnhall.games.registry import entry_points, name_problem


def package_files(name: str) -> dict[str, str]:
    """The text of each, by name. The game's own file is first."""
    if problem := name_problem(name):
        raise InputError(f"{shown(name)} won't do: {problem}")
    if name in entry_points("turnhall-") or not name[-1].isalnum():
        raise InputError(f"{shown(name)} won't do as a package's name. Choose another.")
    # With a prefix, no game hides a module of Python's or of another package's.
    module, words = f"turnhall_game_{name.replace('-', '_')}", name.replace("-", "_").split("_")
    values = {
        "@NAME@": name,
        "@MODULE@": module,
        "@TITLE@": " ".join(filter(None, words)).capitalize(),
    }
    made = {}
    for template, file in (
        ("game", f"{module}.py"),
        ("pyproject", "pyproject.toml"),
        ("test", f"test_{module}.py"),
    ):
        made[file] = (files(__package__) / "template" / f"{template}.txt").read_text("utf-8")
        for marker, value in values.items():
            made[file] = made[file].replace(marker, value)
    return made
