"""What an organizer decides, with its defaults and limits.

A file, the site's form and a gRPC request are each read into `Settings`, and a hall stores it.
A fault is an `OptionError` whose key is that of a tournament file.
"""

from itertools import pairwise
from math import log2

from msgspec import Struct
from msgspec.structs import asdict

from turnhall.errors import InputError, OptionError
from turnhall.gamekit import Deal, Ruleset
from turnhall.games.registry import game_named
from turnhall.matches.book import Opening, check_book
from turnhall.matches.clock import Clock
from turnhall.runtime.limits import DAY_MS, KB, limit
from turnhall.tournaments.comparison import Comparison
from turnhall.tournaments.plan import Plan, check_plan, stage_key
from turnhall.tournaments.tuning import Tuning

DEFAULT_MOVE_TIME_MS = 1000
LADDER_OPENINGS = 4
_MAX_SEED_CHARACTERS = 1000
_MIN_OPEN_SEED_CHARACTERS = 32
_MIN_OPEN_SEED_BITS = 64


class MatchSettings(Struct, kw_only=True):
    """How games are played, in a tournament or a friendly match."""

    name: str = ""
    seed: str = ""
    """Where it is empty, the hall makes a random one."""
    clock: Clock = Clock(DEFAULT_MOVE_TIME_MS)
    start_time_ms: int = 0
    """0 leaves it to the hall, as with `memory_mb`."""
    memory_mb: int = 0
    openings: int = 0
    pace_ms: int = 0
    book: tuple[Opening, ...] = ()
    """The positions that its deals start from, in turn."""

    def pace_of(self, stage: int) -> int:
        return self.pace_ms


class Settings(MatchSettings, kw_only=True):
    plan: Plan
    open_entry: bool = False
    deadline_ms: int = 0
    """Entry closes then, and later versions don't play."""
    entries_per_author: int = 0
    """0 is no limit."""
    rated: bool = True
    entrants_only: bool = False
    games_per_hour: int = 0
    """Of a ladder. 0 is as fast as the workers go."""
    experiment: bool = False
    """An author's own trial, such as `compare` plays. It is private, and is not kept for ever."""
    description: str = ""
    """Markdown."""
    starts_ms: int = 0
    allow_remote: bool = True
    comparison: Comparison | None = None
    tuning: Tuning | None = None

    @property
    def is_test(self) -> bool:
        """A comparison or a tuning, whose next games follow from its results so far."""
        return bool(self.comparison or self.tuning)

    @property
    def due_ms(self) -> int:
        """When it starts by itself; 0 if it waits for an organizer."""
        return self.starts_ms or self.deadline_ms

    def pace_of(self, stage: int) -> int:
        own = self.plan.stages[stage].pace_ms
        return self.pace_ms if own is None else own

    @property
    def is_public_and_rated(self) -> bool:
        """Whether its games count on a leaderboard, which anyone can read."""
        return self.rated and not self.entrants_only


def upper_limits(*, is_staff: bool = True) -> dict[str, int]:
    """Of each count. Users who aren't staff get less, since a thinking bot holds a slot."""
    return {
        "move_time_ms": DAY_MS if is_staff else 10_000,
        "bank_ms": DAY_MS if is_staff else 600_000,
        "increment_ms": DAY_MS if is_staff else 10_000,
        "pace_ms": DAY_MS if is_staff else 10_000,
        "start_time_ms": 3_600_000 if is_staff else limit("bot_start_ms"),
        "memory_mb": 1024 * 1024 if is_staff else limit("bot_memory_mb"),
        "openings": 10_000,
        "games_per_hour": limit("tournament_games"),
        "entries_per_author": limit("tournament_bots"),
    }


def clock_of(move_time_ms: int, bank_ms: int = 0, increment_ms: int = 0) -> Clock:
    """With neither a time for each move nor a bank, the default time applies."""
    return Clock(move_time_ms or (0 if bank_ms else DEFAULT_MOVE_TIME_MS), bank_ms, increment_ms)


def shared_clock(clock: Clock) -> Clock:
    """For all but staff. A game gives way only between moves, so no move may take a whole bank."""
    most_ms = upper_limits(is_staff=False)["move_time_ms"]
    if clock.move_time_ms or (clock.bank_ms <= most_ms and not clock.increment_ms):
        return clock
    return Clock(most_ms, clock.bank_ms, clock.increment_ms)


def default_openings(game: str, *, repeats_pairings: bool) -> int:
    """Without chance, deterministic bots that meet again would play the same game again."""
    is_guarded = game_named(game).is_guarded
    return LADDER_OPENINGS if repeats_pairings and not is_guarded else 0


def check_range(key: str, value: int, most: int) -> int:
    if not 0 <= value <= most:
        raise OptionError(key, f'"{key}" is {value:,}. It must be from 0 to {most:,}.')
    return value


def check_clock(clock: Clock, *, is_staff: bool) -> None:
    for key, value in asdict(clock).items():
        check_range(key, value, upper_limits(is_staff=is_staff)[key])
    if clock.increment_ms and not clock.bank_ms:
        raise OptionError("increment_ms", '"increment_ms" tops up a bank. Add "bank_ms".')


def check_match_settings(
    settings: MatchSettings, ruleset: Ruleset, seats: int, *, is_staff: bool = True
) -> None:
    try:
        ruleset.start(seats, Deal(key=bytes(32)))
    except InputError as error:
        raise OptionError("seats", str(error)) from None
    check_clock(settings.clock, is_staff=is_staff)
    for key, most in upper_limits(is_staff=is_staff).items():
        check_range(key, getattr(settings, key, 0), most)
    if settings.openings and settings.book:
        raise OptionError("openings", "games start from a book or from random openings, not both.")
    check_book(settings.book, ruleset, seats, is_staff=is_staff)
    if settings.openings and game_named(ruleset.game).has_chance:
        raise OptionError(
            "openings",
            f"{ruleset.name} has no openings, since its deals already vary. Leave them out.",
        )
    if settings.openings and game_named(ruleset.game).has_secrets:
        raise OptionError(
            "openings", f"{ruleset.name} has no openings, which would make a seat's secret choices."
        )
    if len(settings.seed) > _MAX_SEED_CHARACTERS:
        raise OptionError("seed", f"the seed is longer than {_MAX_SEED_CHARACTERS} characters.")


def check_settings(
    settings: Settings, ruleset: Ruleset, entrants: int | None, *, is_staff: bool = True
) -> None:
    """`entrants` is None while entry is still open."""
    check_match_settings(settings, ruleset, settings.plan.seats, is_staff=is_staff)
    if settings.seed and settings.open_entry:
        check_open_seed(settings.seed)
    check_plan(settings.plan, entrants)
    if settings.games_per_hour and not settings.plan.is_ladder:
        raise OptionError("games_per_hour", '"games_per_hour" belongs to a ladder. Remove it.')
    for index, stage in enumerate(settings.plan.stages):
        try:
            check_range("pace_ms", stage.pace_ms or 0, upper_limits(is_staff=is_staff)["pace_ms"])
        except OptionError as error:
            raise OptionError(stage_key(settings.plan, index, "pace_ms"), str(error)) from None
    if 0 < settings.starts_ms < settings.deadline_ms and not settings.plan.is_ladder:
        raise OptionError(
            "starts", "the start is before the deadline. Only a ladder can start while it is open."
        )
    if len(settings.description.encode()) > limit("description_kb") * KB:
        raise OptionError(
            "description", f"the description is longer than {limit('description_kb')} KB."
        )


def check_open_seed(seed: str) -> None:
    """Raise `OptionError` for a seed that an entrant could guess, and so know every bag.

    It catches what is short, repeats or counts up. It can't recognize a famous phrase.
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
