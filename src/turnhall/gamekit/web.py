"""What a game may add to the web site's pages. All of it is optional: see docs/web.md."""

from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from turnhall.gamekit.rules import Json


class Field(NamedTuple):
    """A menu in a form, or a text box if it has no choices."""

    name: str
    label: str
    default: str = ""
    choices: Sequence[str | tuple[str, str]] = ()
    """Each is a value, or a value with its label."""
    attributes: Mapping[str, str] = {}
    """The text box's HTML attributes."""


class BlankBoard(NamedTuple):
    """A page to print. `setup` turns the field's value into what the board's script takes."""

    field: Field
    setup: Callable[[str], Json]
    copies: int = 1


class Pages(NamedTuple):
    """What `Game.pages` gives."""

    rulesets: Mapping[str, tuple[str, str]] = {}
    """A label and a short description for each built-in ruleset."""
    options: Sequence[Field] = ()
    """Offered with a new match or tournament. An empty value keeps the ruleset's own."""
    example_option: str = ""
    """`KEY=VALUE`, for the hint under "House rules"."""
    blank_board: BlankBoard | None = None
    file_noun: str = "file"
    """What to call the download of a ruleset's own file, from `Game.files_beside`."""
    option_titles: Mapping[str, str] = {}
    """An option in a ruleset's title, by `KEY=VALUE`, or by `KEY` with `{value}`."""
    about: str = ""
    """A few sentences for the home page, for someone who has never heard of the game."""
