"""The options of a `SimpleGame`."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from turnhall.errors import OptionError, suggestion
from turnhall.gamekit.rules import Json

Value = bool | int | float | str

_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_MAX_TEXT_CHARACTERS = 400


class Option(NamedTuple):
    """As a class attribute, it is a key of `[rules]`, a field of the forms, and `self.NAME`."""

    default: Value
    choices: Sequence[Value] = ()
    """A range or a list. With none, any value of the default's type will do."""
    label: str = ""


TIE_OPTIONS = {"tie": Option("draw", ("draw", "replay")), "max_replays": Option(3, range(101))}


def read_options(declared: Mapping[str, Option], given: Json) -> Json:
    """Every option's value. Raises `OptionError`."""
    for key in given:
        if key not in declared:
            hint = suggestion(key[:60], declared) or f" This game has: {', '.join(declared)}."
            raise OptionError(key, f'unknown key "{key[:60]}".{hint}')
    return {
        key: _read(key, option, given[key]) if key in given else option.default
        for key, option in declared.items()
    }


def _read(key: str, option: Option, given: object) -> Value:
    kind, choices = type(option.default), option.choices
    value = _converted(given, kind)
    if value is not None and choices and isinstance(value, str):
        value = next((each for each in choices if str(each).lower() == value.lower()), None)
    if value is not None and (not choices or value in choices):
        return value
    if isinstance(choices, range) and choices.step == 1:
        wanted = f"a whole number from {choices[0]} to {choices[-1]}"
    else:
        wanted = f"one of {', '.join(map(str, choices))}" if choices else _KINDS[kind]
    raise OptionError(key, f'{key} must be {wanted}, not "{str(given)[:40]}".')


def _converted(given: object, kind: type) -> Value | None:
    """A form gives text for a number, and `--rule` a number for text."""
    if not isinstance(given, Value) or len(text := str(given)) > _MAX_TEXT_CHARACTERS:
        return None
    if kind is str:
        return text
    if kind is bool:
        return {"true": True, "false": False}.get(text.strip().lower())
    with suppress(ValueError):
        number = int(text) if kind is int else float(text)
        return number if abs(number) < 2**31 else None
    return None
