"""A tournament file, read and checked. Every error names the file and the line."""

import datetime
import os
from pathlib import Path, PurePath
from typing import Any

from msgspec import Struct

from turnhall.errors import InputError, OptionError
from turnhall.files.document import Document, read_document, shown
from turnhall.files.names import clean_name
from turnhall.gamekit import Json, Ruleset
from turnhall.games.rulesets import Recipe, recipe_in
from turnhall.matches.book import Opening
from turnhall.matches.clock import Clock
from turnhall.runtime.limits import limit
from turnhall.tournaments.bot_list import BotEntry, read_bots
from turnhall.tournaments.plan import FORMATS, ROUND_ROBIN, Plan, Stage
from turnhall.tournaments.settings import (
    DEFAULT_MOVE_TIME_MS,
    Settings,
    check_settings,
    default_openings,
    upper_limits,
)

_STAGE_KEYS = (
    "format",
    "games",
    "rounds",
    "third_place",
    "groups",
    "advance",
    "hold",
    "same_deals",
)
PLAN_KEYS = (*_STAGE_KEYS, "pace_ms", "stages", "seats")
"""What `read_plan` reads."""
TERMS_KEYS = ("move_time_ms", "bank_ms", "increment_ms", "start_time_ms", "memory_mb", "openings")
START_OF_DAY, END_OF_DAY = datetime.time(0), datetime.time(23, 59, 59)
_OTHER_KEYS = (
    "name",
    "game",
    "rules",
    "bots",
    "stages",
    "seats",
    "seed",
    "entry",
    "deadline",
    "rated",
    "visibility",
    "description",
    "starts",
    "allow_remote",
    "book",
    "book_move",
)


class TournamentFile(Struct, frozen=True, kw_only=True):
    settings: Settings
    ruleset: Ruleset
    recipe: Recipe
    """For finding a tournament that an earlier release made from this file."""
    bots: list[BotEntry]
    document: Document
    """For placing errors that only a hall can find."""


def read_tournament_file(
    path: Path, rules: Json | None = None, *, has_bots: bool = False
) -> TournamentFile:
    """`rules` are a command's `--rule` options, which override the file's.

    With `has_bots` the tournament exists already, so the file needn't list any.
    """
    return parse_tournament_file(read_document(path), rules, has_bots=has_bots)


def parse_tournament_file(
    document: Document, rules: Json | None = None, *, has_bots: bool = False
) -> TournamentFile:
    _check_keys(document)
    is_open = document.choice("entry", ("list", "open"), "list") == "open"
    if not is_open:
        _refuse_keys_of_open_entry(document)
    is_whole_field = not is_open and ("bots" in document.data or not has_bots)
    if is_whole_field and "bots" not in document.data:
        raise document.error("", 'the key "bots" is missing. List them, or set entry = "open".')
    bots = read_bots(document)
    recipe = recipe_in(document, rules=rules)
    ruleset = recipe.build()
    settings = _settings(document, ruleset, is_open=is_open)
    try:
        check_settings(settings, ruleset, len(bots) if is_whole_field else None)
    except OptionError as error:
        raise placed(document, error.key, str(error)) from None
    if is_whole_field and len(bots) < (seats := settings.plan.seats):
        raise document.error(
            "bots", f'a ladder needs {seats} bots, or entry = "open", and this one has {len(bots)}.'
        )
    return TournamentFile(
        settings=settings, ruleset=ruleset, recipe=recipe, bots=bots, document=document
    )


def _refuse_keys_of_open_entry(document: Document) -> None:
    advice = 'belongs to open entry. Add entry = "open"'
    if "entries_per_author" in document.data:
        raise document.error("entries_per_author", f'"entries_per_author" {advice}.')
    if "deadline" in document.data and "starts" not in document.data:
        raise document.error("deadline", f'"deadline" alone {advice}, or say when it "starts".')


def read_terms(document: Document, ruleset: Ruleset, *, repeats_pairings: bool) -> dict[str, Any]:
    """The fields of `Settings` that `TERMS_KEYS` give."""
    bank_ms = document.integer("bank_ms", 0)
    move_time_ms = document.integer(
        "move_time_ms", 0 if bank_ms else DEFAULT_MOVE_TIME_MS, least=0 if bank_ms else 1
    )
    openings = default_openings(ruleset.game, repeats_pairings=repeats_pairings)
    return {
        "clock": Clock(move_time_ms, bank_ms, document.integer("increment_ms", 0)),
        "start_time_ms": _above_zero_if_given(document, "start_time_ms"),
        "memory_mb": _above_zero_if_given(document, "memory_mb"),
        "openings": document.integer("openings", openings),
    }


def _settings(document: Document, ruleset: Ruleset, *, is_open: bool) -> Settings:
    plan = read_plan(document, ruleset)
    book = _book(document, ruleset, plan.seats)
    return Settings(
        name=_name(document),
        plan=plan,
        seed=_seed(document),
        **read_terms(document, ruleset, repeats_pairings=plan.is_ladder and not book),
        book=book,
        pace_ms=document.integer("pace_ms", 0),
        open_entry=is_open,
        deadline_ms=read_time_ms(document, "deadline", END_OF_DAY),
        starts_ms=read_time_ms(document, "starts", START_OF_DAY),
        entries_per_author=document.integer("entries_per_author", 1, least=1) if is_open else 0,
        games_per_hour=_above_zero_if_given(document, "games_per_hour"),
        rated=document.flag("rated", True),
        entrants_only=document.choice("visibility", ("public", "entrants"), "public") != "public",
        description=document.text("description", "").strip(),
        allow_remote=document.flag("allow_remote", True),
    )


def _book(document: Document, ruleset: Ruleset, seats: int) -> tuple[Opening, ...]:
    move = None if document.get("book_move") is None else document.integer("book_move")
    if document.get("book") is None:
        if move is not None:
            raise document.error("book_move", "there is no book to take moves from. Name one.")
        return ()
    # Slow to import, and seldom needed.
    from turnhall.records.positions import read_book

    written = os.path.expanduser(document.text("book").replace("\\", "/").replace("\0", ""))
    with document.at("book"):
        if document.folder is None:
            raise InputError("a book is made of files, and files can't be read from here.")
        return read_book(document.folder / written, move, ruleset, seats)


def placed(document: Document, key: str, message: str, prefix: str = "") -> InputError:
    """An error about a setting, at the line that gives it or that it falls back on."""

    def has(name: str) -> bool:
        return document.get(prefix + name) is not None

    name = key.rpartition(".")[2]
    if has("stages") and (key in _STAGE_KEYS or has(f"stages.0.{key}")):
        key = f"stages.0.{key}"
    if not has(key) and has(name):
        key = name
    if not has("stages") and key in _STAGE_KEYS and not has(key):
        key = "bots"
    return document.error(prefix + key, message)


def _check_keys(document: Document) -> None:
    own_keys = (*_OTHER_KEYS, *upper_limits())
    document.check_keys(document.data, (*own_keys, *_STAGE_KEYS))
    stages = [f"stages.{index}" for index in range(len(document.items("stages", [])))]
    for table in ("rules", *stages):
        strays = own_keys if table in stages else (*own_keys, *_STAGE_KEYS)
        for key in document.table(table, {}):
            if key in strays and not (key == "pace_ms" and table in stages):
                heading = "[[stages]]" if table in stages else "[rules]"
                raise document.error(
                    f"{table}.{key}",
                    f'"{key}" is under {heading}, where it has no meaning.'
                    " Move it above the first [heading].",
                )


def _above_zero_if_given(document: Document, key: str) -> int:
    return 0 if document.get(key) is None else document.integer(key, least=1)


def _name(document: Document) -> str:
    stem = PurePath(document.where).stem[: limit("name_characters")]
    name = document.text("name", stem)
    try:
        return clean_name(name, "a tournament's name")
    except InputError as error:
        raise document.error("name", str(error)) from None


def read_plan(document: Document, ruleset: Ruleset, prefix: str = "") -> Plan:
    """With a `prefix` such as "final.", from that table. `check_plan` says if it makes sense."""
    allowed = ruleset.seat_counts
    seats = document.integer(f"{prefix}seats", allowed[0])
    if seats not in allowed:
        span = f"{allowed[0]} to {allowed[-1]}" if len(allowed) > 1 else f"{allowed[0]}"
        raise document.error(
            f"{prefix}seats", f'"seats" is {seats}, but {ruleset.name} is for {span}.'
        )
    # With stages, the file's own `format`, `games` and `pace_ms` are what a stage falls back on.
    own = _stage(document, prefix, Stage(ROUND_ROBIN, games=seats))
    if document.get(f"{prefix}stages") is None:
        return Plan((own,), seats, ruleset.max_replays)
    for key in _STAGE_KEYS:
        if document.get(prefix + key) is not None and key not in ("format", "games"):
            raise document.error(
                prefix + key, f'"{key}" belongs to one stage. Move it into that one.'
            )
    stages = []
    for index in range(len(document.items(f"{prefix}stages"))):
        table = f"{prefix}stages.{index}"
        document.check_keys(document.table(table), (*_STAGE_KEYS, "pace_ms"), table)
        stages.append(_stage(document, f"{table}.", own))
    return Plan(tuple(stages), seats, ruleset.max_replays)


def _stage(document: Document, prefix: str, fallback: Stage) -> Stage:
    # At the top of a file, the pace is a setting of the whole tournament.
    has_pace = prefix and document.get(f"{prefix}pace_ms") is not None
    return Stage(
        format=document.choice(f"{prefix}format", FORMATS, fallback.format),
        games=document.integer(f"{prefix}games", fallback.games, least=1),
        rounds=_above_zero_if_given(document, f"{prefix}rounds"),
        third_place=document.flag(f"{prefix}third_place", False),
        groups=document.integer(f"{prefix}groups", 1, least=1),
        advance=_above_zero_if_given(document, f"{prefix}advance"),
        pace_ms=document.integer(f"{prefix}pace_ms") if has_pace else fallback.pace_ms,
        hold=document.flag(f"{prefix}hold", False),
        same_deals=document.flag(f"{prefix}same_deals", False),
    )


def _seed(document: Document) -> str:
    given = document.get("seed")
    if given is not None and (type(given) not in (int, str) or given == ""):
        raise document.error("seed", f"seed must be a whole number or text, not {shown(given)}.")
    return "" if given is None else str(given)


def read_time_ms(document: Document, key: str, time_of_day: datetime.time = END_OF_DAY) -> int:
    """0 if it is absent. A time with no offset is local, and a date alone gets `time_of_day`."""
    value = given = document.get(key)
    if given is None:
        return 0
    try:
        if isinstance(value, str):
            text = value.strip().upper()
            is_date = len(text) <= len("2030-01-31")
            value = (datetime.date if is_date else datetime.datetime).fromisoformat(text)
        if type(value) is datetime.date:
            value = datetime.datetime.combine(value, time_of_day)
        if isinstance(value, datetime.datetime):
            # 0 would mean that there is none.
            return max(1, int(1000 * value.astimezone(datetime.UTC).timestamp()))
    except (ValueError, OverflowError, OSError):
        pass
    raise document.error(
        key,
        f"{key.rpartition('.')[2]} must be a date and time, such as 2030-01-31T18:00:00+03:00, "
        f"not {shown(given)}.",
    )
