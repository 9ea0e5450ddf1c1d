"""A tournament file, read and checked. Every error names the file and the line."""

import datetime
from itertools import pairwise
from math import log2
from pathlib import Path, PurePath
from typing import Literal

from msgspec import Struct

from turnhall.errors import InputError, OptionError
from turnhall.files.document import Document, read_document, shown
from turnhall.files.names import clean_name
from turnhall.gamekit import Json, Ruleset
from turnhall.games.registry import game_named
from turnhall.games.rulesets import ruleset_in
from turnhall.runtime.limits import limit
from turnhall.tournaments.bot_list import BotEntry, read_bots
from turnhall.tournaments.plan import FORMATS, ROUND_ROBIN, Plan, Stage, check_plan

__all__ = [
    "BotEntry",
    "TournamentFile",
    "check_open_seed",
    "parse_tournament_file",
    "read_tournament_file",
]

DEFAULT_MOVE_TIME_MS = 1000
LADDER_OPENINGS = 4
_MAX_OPENINGS = 1000
_MAX_SEED_CHARACTERS = 256
_MIN_OPEN_SEED_CHARACTERS = 32
_MIN_OPEN_SEED_BITS = 64

_STAGE_KEYS = ("format", "games", "rounds", "third_place", "groups", "advance")
_ENTRY_KEYS = ("deadline", "entries_per_author")
_OWN_KEYS = (
    *("name", "game", "rules", "bots", "stages", "seats", "seed", "openings", "entry"),
    *("move_time_ms", "bank_ms", "increment_ms", "start_time_ms", "memory_mb", "pace_ms"),
    *("rated", "visibility", *_ENTRY_KEYS),
)


class TournamentFile(Struct, frozen=True, kw_only=True):
    name: str
    ruleset: Ruleset
    plan: Plan
    seed: str | None
    move_time_ms: int
    """0 is no cap, which needs a bank."""
    bank_ms: int
    increment_ms: int
    start_time_ms: int
    """0 leaves it to the hall, as with `memory_mb`."""
    memory_mb: int
    openings: int
    entry: Literal["list", "open"]
    deadline: datetime.datetime | None
    entries_per_author: int
    rated: bool
    visibility: Literal["public", "entrants"]
    pace_ms: int
    bots: list[BotEntry]
    document: Document
    """For placing errors that only a hall can find."""


def read_tournament_file(path: Path, rules: Json | None = None) -> TournamentFile:
    """`rules` are a command's `--rule` options, which override the file's."""
    return parse_tournament_file(read_document(path), rules)


def parse_tournament_file(document: Document, rules: Json | None = None) -> TournamentFile:
    _check_keys(document)
    is_open = document.choice("entry", ("list", "open"), "list") == "open"
    for key in _ENTRY_KEYS:
        if key in document.data and not is_open:
            raise document.error(key, f'"{key}" belongs to open entry. Add entry = "open".')
    if "bots" not in document.data and not is_open:
        raise document.error("", 'the key "bots" is missing. List them, or set entry = "open".')
    bank_ms = document.integer("bank_ms", 0)
    if document.integer("increment_ms", 0) and not bank_ms:
        raise document.error("increment_ms", '"increment_ms" tops up a bank. Add "bank_ms".')
    move_time_ms = document.integer(
        "move_time_ms", 0 if bank_ms else DEFAULT_MOVE_TIME_MS, least=0 if bank_ms else 1
    )
    bots = read_bots(document)
    ruleset = ruleset_in(document, rules=rules)
    plan = _plan(document, ruleset, None if is_open else len(bots))
    return TournamentFile(
        name=_name(document),
        ruleset=ruleset,
        plan=plan,
        seed=_seed(document, is_open),
        move_time_ms=move_time_ms,
        bank_ms=bank_ms,
        increment_ms=document.integer("increment_ms", 0),
        start_time_ms=_above_zero_if_given(document, "start_time_ms"),
        memory_mb=_above_zero_if_given(document, "memory_mb"),
        openings=_openings(document, ruleset, plan),
        entry="open" if is_open else "list",
        deadline=_deadline(document),
        entries_per_author=document.integer(
            "entries_per_author", 1, least=1, most=limit("tournament_bots")
        ),
        rated=document.flag("rated", True),
        visibility=document.choice("visibility", ("public", "entrants"), "public"),
        pace_ms=document.integer("pace_ms", 0),
        bots=bots,
        document=document,
    )


def check_open_seed(seed: str) -> None:
    """Raise `OptionError` for a seed that an entrant could guess, and so know every bag.

    It catches what is short, repeats or counts up. It can't know a phrase for a famous one.
    """
    steps = [ord(after) - ord(before) for before, after in pairwise(seed)]
    surprises = len(set(pairwise(steps)))
    if (
        len(seed) < _MIN_OPEN_SEED_CHARACTERS
        or surprises * log2(len(set(seed))) < _MIN_OPEN_SEED_BITS
    ):
        raise OptionError(
            "seed",
            "with open entry, an entrant who guessed this seed would know every deal. Remove"
            f' "seed", or give at least {_MIN_OPEN_SEED_CHARACTERS} random characters.',
        )


def _check_keys(document: Document) -> None:
    document.check_keys(document.data, (*_OWN_KEYS, *_STAGE_KEYS))
    stages = [f"stages.{index}" for index in range(len(document.items("stages", [])))]
    for table in ("rules", *stages):
        strays = _OWN_KEYS if table in stages else (*_OWN_KEYS, *_STAGE_KEYS)
        for key in document.table(table, {}):
            if key in strays:
                heading = "[[stages]]" if table in stages else "[rules]"
                raise document.error(
                    f"{table}.{key}",
                    f'"{key}" is under {heading}, where it has no meaning.'
                    " Move it above the first [heading].",
                )
    for stage in stages:
        document.check_keys(document.table(stage), _STAGE_KEYS, stage)


def _above_zero_if_given(document: Document, key: str) -> int:
    return 0 if document.get(key) is None else document.integer(key, least=1)


def _name(document: Document) -> str:
    stem = PurePath(document.where).stem[: limit("name_characters")]
    name = document.text("name", stem)
    try:
        return clean_name(name, "a tournament's name")
    except InputError as error:
        raise document.error("name", str(error)) from None


def _plan(document: Document, ruleset: Ruleset, entrants: int | None) -> Plan:
    seats, allowed = document.integer("seats", 2), ruleset.seat_counts
    if seats not in allowed:
        span = f"{allowed[0]} to {allowed[-1]}" if len(allowed) > 1 else f"{allowed[0]}"
        raise document.error("seats", f'"seats" is {seats}, but {ruleset.name} is for {span}.')
    # With stages, the file's own `format` and `games` are what a stage falls back on.
    own = _stage(document, "", Stage(ROUND_ROBIN, games=seats))
    stages = [own]
    if has_stages := "stages" in document.data:
        for key in _STAGE_KEYS:
            if key in document.data and key not in ("format", "games"):
                raise document.error(key, f'"{key}" belongs to one stage. Move it into that one.')
        stages = [
            _stage(document, f"stages.{index}.", own)
            for index in range(len(document.items("stages")))
        ]
    plan = Plan(tuple(stages), seats, ruleset.max_replays)
    try:
        check_plan(plan, entrants)
    except OptionError as error:
        key, name = error.key, error.key.rpartition(".")[2]
        if has_stages and key in _STAGE_KEYS:
            key = f"stages.0.{key}"
        if document.get(key) is None and name in document.data:
            key = name
        if not has_stages and document.get(key) is None:
            key = "bots"
        raise document.error(key, str(error)) from None
    if entrants is not None and entrants < seats:
        raise document.error(
            "bots", f'a ladder needs {seats} bots, or entry = "open", and this one has {entrants}.'
        )
    return plan


def _stage(document: Document, prefix: str, fallback: Stage) -> Stage:
    return Stage(
        format=document.choice(f"{prefix}format", FORMATS, fallback.format),
        games=document.integer(f"{prefix}games", fallback.games, least=1),
        rounds=_above_zero_if_given(document, f"{prefix}rounds"),
        third_place=document.flag(f"{prefix}third_place", False),
        groups=document.integer(f"{prefix}groups", 1, least=1),
        advance=_above_zero_if_given(document, f"{prefix}advance"),
    )


def _seed(document: Document, is_open: bool) -> str | None:
    given = document.get("seed")
    if given is None:
        return None
    seed = str(given)
    if type(given) not in (int, str) or not 0 < len(seed) <= _MAX_SEED_CHARACTERS:
        raise document.error(
            "seed",
            f"seed must be a whole number, or text of 1 to {_MAX_SEED_CHARACTERS} characters,"
            f" not {shown(given)}.",
        )
    if is_open:
        try:
            check_open_seed(seed)
        except OptionError as error:
            raise document.error("seed", str(error)) from None
    return seed


def default_openings(*, hides: bool, is_ladder: bool) -> int:
    return LADDER_OPENINGS if is_ladder and not hides else 0


def _openings(document: Document, ruleset: Ruleset, plan: Plan) -> int:
    default = default_openings(hides=game_named(ruleset.game).has_chance, is_ladder=plan.is_ladder)
    openings = document.integer("openings", default, most=_MAX_OPENINGS)
    if openings and game_named(ruleset.game).has_chance:
        raise document.error(
            "openings", f"{ruleset.name} has no openings, since its deals already vary. Remove it."
        )
    return openings


def _deadline(document: Document) -> datetime.datetime | None:
    """A time with no offset is local, and a date alone means the end of that day."""
    value = given = document.get("deadline")
    if given is None:
        return None
    try:
        if isinstance(value, str):
            text = value.strip().upper()
            is_date = len(text) <= len("2030-01-31")
            value = (datetime.date if is_date else datetime.datetime).fromisoformat(text)
        if type(value) is datetime.date:
            value = datetime.datetime.combine(value, datetime.time(23, 59, 59))
        if isinstance(value, datetime.datetime):
            return value.astimezone(datetime.UTC)
    except (ValueError, OverflowError, OSError):
        pass
    raise document.error(
        "deadline",
        f"deadline must be a date and time, such as 2030-01-31T18:00:00+03:00, not {shown(given)}.",
    )
