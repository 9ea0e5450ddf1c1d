"""A contest file, read and checked. Every error names the file and the line."""

import datetime
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from turnhall.bots.params import with_settings
from turnhall.contests import settings as contest
from turnhall.contests.names import contest_name
from turnhall.contests.settings import Baseline, ContestSettings, check_contest_settings
from turnhall.errors import InputError, OptionError
from turnhall.files.document import Document, read_document
from turnhall.files.text import read_text
from turnhall.gamekit import Ruleset
from turnhall.games.rulesets import ruleset_in
from turnhall.tournaments import file as tournament
from turnhall.tournaments.bot_list import BotEntry, read_bots
from turnhall.tournaments.settings import Settings

_KEYS = (
    *("name", "game", "rules", "page", "join", "code", "assistants", "opens", "deadline"),
    *("baselines", "visibility", "allow_remote", "final"),
    *contest.upper_limits(),
    *tournament.TERMS_KEYS,
)
_FINAL_KEYS = (*tournament.PLAN_KEYS, "starts", "rated", "description")


class ContestFile(Struct, frozen=True, kw_only=True):
    settings: ContestSettings
    ruleset: Ruleset
    bots: list[BotEntry]
    """Its baselines, in order."""
    document: Document
    """For placing errors that only a hall can find."""


def read_contest_file(path: Path) -> ContestFile:
    document = read_document(path)
    _check_keys(document)
    ruleset, bots = ruleset_in(document), read_bots(document, "baselines")
    name = document.text("name", path.stem)
    with document.at("name"):
        name = contest_name(name)
    if "deadline" not in document.data:
        raise document.error("", 'the key "deadline" is missing.')
    deadline_ms = tournament.read_time_ms(document, "deadline")
    counts = {key: document.integer(key) for key in contest.upper_limits() if key in document.data}
    settings = ContestSettings(
        name=name,
        final=_final(document, ruleset),
        opens_ms=tournament.read_time_ms(document, "opens", tournament.START_OF_DAY),
        deadline_ms=deadline_ms,
        utc_offset_minutes=_utc_offset_minutes(document.get("deadline"), deadline_ms),
        pages=_pages(document, path.parent),
        join=document.choice("join", contest.WAYS_TO_JOIN, contest.ROSTER),
        code=document.text("code", "").strip(),
        baselines=[Baseline(bot.name, with_settings(bot.reference, bot.settings)) for bot in bots],
        entrants_only=document.choice("visibility", ("public", "entrants"), "public") != "public",
        assistants=document.texts("assistants", []),
        **counts,
    )
    try:
        check_contest_settings(settings, ruleset)
    except OptionError as error:
        raise placed(document, error.key, str(error)) from None
    return ContestFile(settings=settings, ruleset=ruleset, bots=bots, document=document)


def placed(document: Document, key: str, message: str) -> InputError:
    """An error about a setting, at the line that gives it."""
    table, _, own = key.partition(".")
    if table != "final" or not own:
        return document.error(key, message)
    if own in tournament.TERMS_KEYS:
        return document.error(own, message)
    return tournament.placed(document, own, message, "final.")


def _check_keys(document: Document) -> None:
    for table, allowed in (("final", _FINAL_KEYS), ("rules", ())):
        for key in document.table(table, {}):
            if key in _KEYS and key not in allowed:
                raise document.error(
                    f"{table}.{key}",
                    f'"{key}" is under [{table}], where it has no meaning. '
                    "Move it above the first [heading].",
                )
    for key in _FINAL_KEYS:
        if key in document.data:
            raise document.error(key, f'"{key}" belongs to the final. Move it under [final].')
    document.check_keys(document.data, _KEYS)
    document.check_keys(document.table("final", {}), _FINAL_KEYS, "final")


def _final(document: Document, ruleset: Ruleset) -> Settings:
    return Settings(
        plan=tournament.read_plan(document, ruleset, "final."),
        **tournament.read_terms(document, ruleset, repeats_pairings=True),
        pace_ms=document.integer("final.pace_ms", 0),
        starts_ms=tournament.read_time_ms(document, "final.starts", tournament.START_OF_DAY),
        rated=document.flag("final.rated", True),
        description=document.text("final.description", "").strip(),
        allow_remote=document.flag("allow_remote", False),
    )


def _utc_offset_minutes(given: object, time_ms: int) -> int:
    """As it is written, or else this machine's on that day."""
    with suppress(ValueError, OverflowError, OSError):
        if isinstance(given, str):
            given = datetime.datetime.fromisoformat(given.strip().upper())
        if not (isinstance(given, datetime.datetime) and given.tzinfo):
            given = datetime.datetime.fromtimestamp(time_ms / 1000).astimezone()
        return (given.utcoffset() or datetime.timedelta()) // datetime.timedelta(minutes=1)
    return 0


def _pages(document: Document, folder: Path) -> dict[str, str]:
    given = document.get("page")
    if given is None:
        return {}
    keys = {name: f"page.{name}" for name in given} if isinstance(given, dict) else {"": "page"}
    pages = {}
    for language, key in keys.items():
        path = folder / document.text(key).replace("\\", "/").replace("\0", "")
        with document.at(key):
            pages[language] = read_text(path, "document_mb").strip()
    return pages
