"""A `SimpleGame` as a `Game`."""

import sys
from collections.abc import Callable
from inspect import cleandoc
from pathlib import Path
from typing import TYPE_CHECKING, Any

from msgspec import json

from turnhall.gamekit.game import Game
from turnhall.gamekit.rules import BrokenGame, Json, Ruleset
from turnhall.gamekit.simple.options import Option
from turnhall.gamekit.simple.rules import SimpleGame, overrides
from turnhall.gamekit.simple.ruleset import SimpleRuleset, options_of

if TYPE_CHECKING:
    from turnhall.gamekit.web import Field, Pages

_METHODS_THAT_HIDE = ("play_together", "public_move", "hide")
_MAX_MENU_CHOICES = 50


class SimpleDescriptor(Game):
    """The registry makes one for an entry point that names a `SimpleGame`."""

    draws_from_marks = False

    def __init__(self, rules: type[SimpleGame]) -> None:
        _check_class(rules)
        self.rules = rules
        self.name, self.title, self.rulesets = rules.name, rules.title, (rules.name,)
        self.rules_version, self.has_chance = rules.rules_version, rules.has_chance
        self.has_secrets = bool(rules.private or rules.hidden) or any(
            overrides(rules, method) for method in _METHODS_THAT_HIDE
        )
        self.may_reveal = tuple(rules.may_reveal)

    @property
    def module(self) -> str:
        return self.rules.__module__

    def load(self, name: str, options: Json, base: str, folder: Path | None) -> Ruleset:
        return SimpleRuleset(self.rules, name, options, checked=True)

    def from_setup(self, setup: Json) -> Ruleset:
        return SimpleRuleset(self.rules, self.name, setup, checked=False)

    def house_bot(self, name: str) -> Callable[[Any], str] | None:
        choose = self.rules.house_bots.get(name)
        return choose and (lambda turn: str(choose(turn)))

    def rules_text(self) -> str:
        text = super().rules_text() or cleandoc(
            self.rules.__doc__ or sys.modules[self.module].__doc__ or ""
        )
        parts = [text] if text.startswith("# ") else [f"# {self.title}", text]
        if rows := [_row(name, option) for name, option in options_of(self.rules).items()]:
            parts += ["## Options", "\n".join(["| Option | Default | Meaning |", "|-|-|-|", *rows])]
        return "\n\n".join(parts)

    def pages(self) -> "Pages":
        from turnhall.gamekit.web import Pages

        fields = [_field(name, option) for name, option in options_of(self.rules).items()]
        paragraphs = (part for part in self.rules_text().split("\n\n") if part[:1] not in "#|")
        about = " ".join(next(paragraphs, "").replace("*", "").replace("`", "").split())
        return Pages(options=fields, about=about)


def _check_class(rules: type[SimpleGame]) -> None:
    if "__init__" in {name for base in rules.__mro__[:-1] for name in vars(base)}:
        raise BrokenGame("__init__ is never called. Set the first position in start(self).")
    for name in ("seat_counts", "private", "hidden", "may_reveal"):
        if not isinstance(given := getattr(rules, name), list | tuple | range):
            raise BrokenGame(f"{name} must be a list, such as [{given!r}].")


def _row(name: str, option: Option) -> str:
    choices, default = option.choices, json.encode(option.default).decode()
    is_span = isinstance(choices, range) and choices.step == 1
    allowed = f"{choices[0]} … {choices[-1]}" if is_span else ", ".join(map(str, choices))
    cells = (f"`{name}`", f"`{default}`", ": ".join(filter(None, (option.label, allowed))))
    return "| " + " | ".join(cell.replace("|", "\\|") for cell in cells) + " |"


def _field(name: str, option: Option) -> "Field":
    from turnhall.gamekit.web import Field

    label = option.label or name.replace("_", " ").capitalize()
    choices = (False, True) if isinstance(option.default, bool) else option.choices
    if not 0 < len(choices) <= _MAX_MENU_CHOICES:
        return Field(name, label, attributes={"placeholder": str(option.default)})
    texts = {each: str(each).lower() if isinstance(each, bool) else str(each) for each in choices}
    menu = [("" if each == option.default else text, text) for each, text in texts.items()]
    return Field(name, label, choices=menu)
