"""What a contest's organizer decides, with its defaults and limits.

A file, the site's form and a gRPC request are each read into `ContestSettings`. A fault is an
`OptionError` whose key is that of a contest file.
"""

import re

from msgspec import Struct, field

from turnhall.errors import InputError, OptionError
from turnhall.files.document import shown
from turnhall.gamekit import Ruleset
from turnhall.runtime.limits import limit
from turnhall.tournaments.settings import Settings, check_range, check_settings

ROSTER, CODE, OPEN = WAYS_TO_JOIN = ("roster", "code", "open")
DEFAULT_SUBMISSIONS_PER_DAY = 10
DEFAULT_BASELINE_GAMES = 20
DEFAULT_PRACTICE_GAMES_PER_HOUR = 600
_MAX_BASELINES = 16
_MAX_PAGE_CHARACTERS = 100_000

_LANGUAGE = re.compile("([a-z]{2,3}(_[a-z0-9]{2,8})?)?")
_MAX_LANGUAGES = 16
_MAX_ASSISTANTS = 100
_CODE_CHARACTERS = range(6, 65)
_DAY_MINUTES = 24 * 60


class Baseline(Struct):
    name: str
    bot: str


class ContestSettings(Struct, kw_only=True):
    name: str
    final: Settings
    """Its clock, limits and openings are those of all the contest's games."""
    deadline_ms: int
    opens_ms: int = 0
    utc_offset_minutes: int = 0
    """Of the deadline as it was written. A day's uploads are counted from midnight there."""
    pages: dict[str, str] = field(default_factory=dict)
    """Markdown by language, or under "" for all."""
    join: str = ROSTER
    code: str = ""
    """What a new team gives, with `join = "code"`. Where it is empty, the hall makes one."""
    team_size: int = 1
    submissions_per_day: int = DEFAULT_SUBMISSIONS_PER_DAY
    """0 is no limit."""
    baselines: list[Baseline] = field(default_factory=list)
    baseline_games: int = DEFAULT_BASELINE_GAMES
    practice_games_per_hour: int = DEFAULT_PRACTICE_GAMES_PER_HOUR
    entrants_only: bool = False
    assistants: list[str] = field(default_factory=list)


def upper_limits() -> dict[str, int]:
    """Of each setting that is a count."""
    return {
        "team_size": 100,
        "submissions_per_day": 10_000,
        "baseline_games": 10_000,
        "practice_games_per_hour": limit("tournament_games"),
    }


def check_contest_settings(settings: ContestSettings, ruleset: Ruleset) -> None:
    for key, most in upper_limits().items():
        check_range(key, getattr(settings, key), most)
    if not settings.team_size:
        raise OptionError("team_size", "a team has one member or more.")
    _check_dates(settings)
    _check_joining(settings)
    _check_pages(settings.pages)
    _check_baselines(settings, ruleset)
    if settings.final.plan.is_ladder:
        raise OptionError("final.format", "a ladder never ends, so it can't be the final.")
    try:
        check_settings(settings.final, ruleset, None)
    except OptionError as error:
        raise OptionError(f"final.{error.key}", str(error)) from None


def _check_dates(settings: ContestSettings) -> None:
    if settings.deadline_ms <= 0 or abs(settings.utc_offset_minutes) >= _DAY_MINUTES:
        raise OptionError("deadline", "a contest needs a deadline.")
    if not 0 <= settings.opens_ms < settings.deadline_ms:
        raise OptionError("opens", "the contest must open before its deadline.")
    if 0 < settings.final.starts_ms < settings.deadline_ms:
        raise OptionError("final.starts", "the final can't start before the deadline.")


def _check_joining(settings: ContestSettings) -> None:
    if settings.join not in WAYS_TO_JOIN:
        raise OptionError("join", f"the ways to join are {', '.join(WAYS_TO_JOIN)}.")
    if settings.code and settings.join != CODE:
        raise OptionError("code", "a code is for a contest that is joined by a code. Remove it.")
    if settings.code and len(settings.code) not in _CODE_CHARACTERS:
        least, most = _CODE_CHARACTERS[0], _CODE_CHARACTERS[-1]
        raise OptionError("code", f"a code has {least} to {most} characters.")
    if len(settings.assistants) > _MAX_ASSISTANTS:
        raise OptionError("assistants", f"a contest has at most {_MAX_ASSISTANTS} assistants.")


def _check_pages(pages: dict[str, str]) -> None:
    if len(pages) > _MAX_LANGUAGES:
        raise OptionError("page", f"the page has at most {_MAX_LANGUAGES} languages.")
    for language, text in pages.items():
        if not _LANGUAGE.fullmatch(language):
            raise OptionError("page", f"{shown(language)} is no language's code, such as uk.")
        if len(text) > _MAX_PAGE_CHARACTERS:
            raise OptionError("page", f"a page has at most {_MAX_PAGE_CHARACTERS:,} characters.")


def _check_baselines(settings: ContestSettings, ruleset: Ruleset) -> None:
    if len(settings.baselines) > _MAX_BASELINES:
        raise OptionError("baselines", f"a contest has at most {_MAX_BASELINES} baselines.")
    if settings.baselines and 2 not in ruleset.seat_counts:
        raise OptionError("baselines", f"{ruleset.name} is not for two, so it has no baselines.")
    if not settings.baseline_games or settings.baseline_games % 2:
        raise OptionError(
            "baseline_games",
            f"the games against each baseline are {settings.baseline_games}. They must be an even "
            f"number, since seats are swapped: try {settings.baseline_games // 2 * 2 + 2}.",
        )


def check_announcement(text: str) -> str:
    text = text.strip()
    if not 0 < len(text) <= limit("announcement_characters"):
        most = limit("announcement_characters")
        raise InputError(f"an announcement has 1 to {most:,} characters.")
    return text
