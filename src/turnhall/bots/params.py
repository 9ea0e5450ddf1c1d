"""A bot's parameters: declared in its `bot.toml`, and set after its name, as `mine,depth=4`."""

import json
import math
import re
from collections.abc import Callable, Mapping

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from turnhall.errors import InputError, suggestion
from turnhall.files.document import Document, shown
from turnhall.files.names import printable

Value = bool | int | float | str
Values = dict[str, Value]

MAX_PARAMS = 100
_MAX_TEXT_CHARACTERS = 200
# What every language reads from JSON exactly.
_MAX_INTEGER = 2**53
_NAME = re.compile(r"[^\W\d][\w-]{0,39}")
_SETTING = re.compile(r',\s*+([\w-]++)\s*+=\s*+("(?:[^"\\]|\\.)*+"|[^,]*+)\s*+')
_BARE_TEXT = re.compile(r"[^\W\d][\w.-]*")
_KINDS = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}
_MAX_COMMAS_IN_NAME = 16


class Param(Struct, frozen=True, omit_defaults=True):
    """Its values have the type of its default."""

    default: Value
    min: int | float | None = None
    max: int | float | None = None
    step: int | float | None = None
    """How far `tune` varies it by the end. None: a share of its range."""

    @property
    def is_tunable(self) -> bool:
        return self.min is not None and self.max is not None and self.min < self.max


Declared = Mapping[str, Param]


def defaults(declared: Declared) -> Values:
    return {name: param.default for name, param in declared.items()}


def with_defaults(declared: Declared, values: Values) -> dict[str, Param]:
    return {n: replace(p, default=values.get(n, p.default)) for n, p in declared.items()}


def read_params(document: Document) -> dict[str, Param]:
    """The table `params` of a manifest."""
    table = document.table("params", {})
    if len(table) > MAX_PARAMS:
        raise document.error("params", f"a bot has at most {MAX_PARAMS} parameters.")
    declared = {}
    for name, given in table.items():
        key = f"params.{name}"
        if isinstance(given, dict):
            document.check_keys(given, Param.__struct_fields__, key)
        with document.at(key):
            if isinstance(given, dict) and "default" not in given:
                raise InputError(f"{name} needs a default, as in {{ default = 3, min = 1 }}.")
            param = Param(**given) if isinstance(given, dict) else Param(given)
            declared[name] = checked_param(name, param)
    return declared


def checked_param(name: str, param: Param) -> Param:
    """A float as its default, min or max makes all its values floats. Its step doesn't."""
    if not _NAME.fullmatch(name):
        raise InputError(
            f"{shown(name)} can't name a parameter. Use up to 40 letters, digits, _ and -."
        )
    if type(param.default) not in _KINDS:
        raise InputError(
            f"{name} must be a number, true, false or text, not {shown(param.default)}."
        )
    bounds = {"min": param.min, "max": param.max, "step": param.step}
    bounds = {key: value for key, value in bounds.items() if value is not None}
    for key, value in bounds.items():
        if not (_is_number(value) and _is_number(param.default)):
            raise InputError(f"{name} has a {key}, so that and its default must be numbers.")
        if key == "step" and not (value and value > 0):
            raise InputError(f"the step of {name} must be above 0.")
    if param.min is not None and param.max is not None and param.min > param.max:
        raise InputError(f"the min of {name} is above its max.")
    if float in (type(param.min), type(param.max)):
        param = replace(param, default=float(param.default))
    _check_value(name, param, param.default)
    return param


def _is_number(value: object) -> bool:
    is_numeric = isinstance(value, int | float) and not isinstance(value, bool)
    return is_numeric and abs(value) <= _MAX_INTEGER  # type: ignore[arg-type]


def _check_value(name: str, param: Param, value: Value) -> None:
    if isinstance(value, str):
        if len(value) > _MAX_TEXT_CHARACTERS or printable(value) != value:
            raise InputError(
                f"{name} must be up to {_MAX_TEXT_CHARACTERS} characters that can be printed."
            )
    elif not isinstance(value, bool):
        least = -_MAX_INTEGER if param.min is None else param.min
        most = _MAX_INTEGER if param.max is None else param.max
        if not least <= value <= most:
            raise InputError(f"{name} is {shown(value)}. It must be from {least} to {most}.")


def split_settings(text: str, exists: Callable[[str], bool]) -> tuple[str, str]:
    """Split a bot from the settings after it. A name that `exists` may have commas of its own."""
    if "," not in text or exists(text):
        return text, ""
    commas = [at for at, character in enumerate(text) if character == ","][:_MAX_COMMAS_IN_NAME]
    cuts = [at for at in commas if _pairs(text[at + 1 :]) is not None]
    for at in reversed(cuts):
        if exists(text[:at].rstrip()):
            return text[:at].rstrip(), text[at + 1 :].strip()
    for at in commas:
        if exists(text[:at]):
            raise InputError(_unreadable(text[at + 1 :]))
    return (text[: cuts[0]].rstrip(), text[cuts[0] + 1 :].strip()) if cuts else (text, "")


def with_settings(bot: str, settings: str) -> str:
    return f"{bot},{settings}" if settings else bot


def _unreadable(settings: str) -> str:
    return (
        f"{shown(settings)} sets no parameter. Write NAME=VALUE after each comma, as in "
        "mine,depth=4, and put text with a comma in double quotes."
    )


def _pairs(settings: str) -> list[tuple[str, str]] | None:
    text, at, pairs = f",{settings}", 0, []
    while at < len(text):
        if not (found := _SETTING.match(text, at)):
            return None
        pairs.append((found[1], found[2].strip()))
        at = found.end()
    return pairs


def parse_settings(declared: Declared, settings: str, bot: str) -> Values:
    """The values that differ from the defaults, by name: the same however they were written."""
    values = given_values(declared, settings, bot)
    return {name: values[name] for name in sorted(values) if values[name] != declared[name].default}


def given_values(declared: Declared, settings: str, bot: str) -> Values:
    """`bot` is for the messages."""
    if (pairs := _pairs(settings) if settings else []) is None:
        raise InputError(_unreadable(settings))
    values: Values = {}
    for name, written in pairs:
        if name not in declared:
            known = f" Its parameters are: {', '.join(declared)}." if declared else ""
            hint = suggestion(name[:60], declared) or known or " It declares none."
            raise InputError(f"{bot} has no parameter {shown(name)}.{hint}")
        if name in values:
            raise InputError(f"{name} is set twice for {bot}. Keep one.")
        values[name] = _parse_value(name, type(declared[name].default), written)
        _check_value(name, declared[name], values[name])
    return values


def _parse_value(name: str, kind: type, written: str) -> Value:
    try:
        if kind is str:
            return str(json.loads(written)) if written.startswith('"') else written
        if kind is bool:
            return {"true": True, "false": False}[written.lower()]
        number = float(written)
        if math.isfinite(number) and (kind is float or number.is_integer()):
            return number if kind is float else int(number)
    except (KeyError, ValueError):
        pass
    given = written.strip('"') if written.startswith('"') else written
    raise InputError(f"{name} must be {_KINDS[kind]}, not {shown(given)}.")


def settings_text(values: Mapping[str, Value]) -> str:
    """As `parse_settings` reads them."""

    def written(value: Value) -> str:
        is_bare = isinstance(value, str) and _BARE_TEXT.fullmatch(value)
        return str(value) if is_bare and value not in ("true", "false") else _literal(value)

    return ",".join(f"{name}={written(value)}" for name, value in values.items())


def read_settings(document: Document, key: str) -> str:
    """A file's table of values, as text. Only the bot can say whether they fit."""
    table = document.table(key, {})
    for name, value in table.items():
        if type(value) not in _KINDS or not _NAME.fullmatch(name):
            raise document.error(
                key, f"{shown(name)} needs a number, true, false or text, as in depth = 4."
            )
    return settings_text(table)


def declaration(name: str, param: Param) -> str:
    """Its line under `[params]`."""
    fields = ((key, getattr(param, key)) for key in Param.__struct_fields__)
    inner = ", ".join(f"{key} = {_literal(value)}" for key, value in fields if value is not None)
    return f"{name if name.isascii() else _literal(name)} = {{ {inner} }}"


def _literal(value: Value) -> str:
    """The same in JSON and in TOML."""
    return json.dumps(value, ensure_ascii=False)


def values_json(values: Values) -> str:
    return json.dumps(values, ensure_ascii=False, separators=(",", ":"))


def declared_json(declared: Declared) -> str:
    return msgspec.json.encode(declared).decode()


def parse_declared(text: str) -> dict[str, Param]:
    """The reverse of `declared_json`, for text from anyone."""
    try:
        declared = msgspec.json.decode(text or "{}", type=dict[str, Param])
    except msgspec.DecodeError as error:
        raise InputError(f"params_json is wrong: {str(error)[:200]}.") from None
    if len(declared) > MAX_PARAMS:
        raise InputError(f"a bot has at most {MAX_PARAMS} parameters.")
    return {name: checked_param(name, param) for name, param in declared.items()}
