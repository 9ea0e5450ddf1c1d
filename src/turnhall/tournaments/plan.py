"""What a tournament will play: its stages, whether they make sense, and how big they are."""

from collections.abc import Iterator
from math import comb

from msgspec import Struct

from turnhall.errors import OptionError, suggestion
from turnhall.runtime.limits import limit

ROUND_ROBIN = "round-robin"
GAUNTLET = "gauntlet"
SWISS = "swiss"
SINGLE_ELIMINATION = "single-elimination"
DOUBLE_ELIMINATION = "double-elimination"
LADDER = "ladder"
KNOCKOUTS = (SINGLE_ELIMINATION, DOUBLE_ELIMINATION)
# A knockout pairing's `decided_by`, as the terminal and the site say it.
DECIDER_NAMES = {
    "replays": "after replays",
    "spread": "by spread",
    "seed": "by seed",
    "walkover": "by walkover",
    "disqualification": "by disqualification",
    "upheld": "as first played",
}
FORMATS = (ROUND_ROBIN, GAUNTLET, SWISS, *KNOCKOUTS, LADDER)

MAX_SEATS = 6
MAX_STAGES = 16
# The store keeps a bit for each game number, so no setting of the limits may pass this.
GAME_NUMBERS = 2**25


class Stage(Struct, frozen=True):
    """One format, played by everyone who has got this far."""

    format: str
    games: int = 2
    """For each pairing."""
    rounds: int = 0
    """Of a Swiss. 0 is as many as a knockout of the field would take."""
    third_place: bool = False
    groups: int = 1
    advance: int = 0
    """How many go on to the next stage, from each group."""
    pace_ms: int | None = None
    """None for the tournament's."""
    hold: bool = False
    """It waits for an organizer."""
    same_deals: bool = False
    """Of a gauntlet: every rival gets the same."""


class Plan(Struct, frozen=True):
    stages: tuple[Stage, ...]
    seats: int = 2
    max_replays: int = 3
    """How many further pairs of games a tied knockout pairing may play."""

    @property
    def is_ladder(self) -> bool:
        return any(stage.format == LADDER for stage in self.stages)

    @property
    def has_dependent_pairings(self) -> bool:
        """Whether results decide who is to meet whom. A ladder has no fixed schedule to redraw."""
        return len(self.stages) > 1 or self.stages[0].format in (SWISS, *KNOCKOUTS)


def most_games() -> int:
    """How many games one tournament may hold."""
    return min(limit("tournament_games"), GAME_NUMBERS)


def swiss_rounds(stage: Stage, largest_group: int) -> int:
    return stage.rounds or (largest_group - 1).bit_length()


def knockout_games(plan: Plan, stage: Stage) -> int:
    """The most games that one knockout pairing can take."""
    return stage.games + 2 * plan.max_replays


def group_sizes(plan: Plan, entrants: int) -> Iterator[list[int]]:
    """For each stage the sizes of its groups, largest first, if nobody withdraws."""
    for stage in plan.stages:
        size, larger = divmod(entrants, stage.groups)
        sizes = [size + (group < larger) for group in range(stage.groups)]
        yield sizes
        entrants = sum(min(size, stage.advance) for size in sizes)


def stage_size(plan: Plan, stage: Stage, sizes: list[int]) -> tuple[int, int]:
    """The least and the most games of a stage with groups of these sizes."""
    playing = [size for size in sizes if size >= plan.seats]
    if stage.format == LADDER or not playing:
        return 0, 0
    if stage.format == DOUBLE_ELIMINATION:
        pairings = sum(2 * size - 2 for size in playing)
        return pairings * stage.games, (pairings + len(playing)) * knockout_games(plan, stage)
    if stage.format == SINGLE_ELIMINATION:
        pairings = sum(size - 1 + (stage.third_place and size >= 4) for size in playing)
        return pairings * stage.games, pairings * knockout_games(plan, stage)
    if stage.format == SWISS:
        pairings = swiss_rounds(stage, max(playing)) * sum(size // 2 for size in playing)
    elif stage.format == GAUNTLET:
        pairings = sum(size - 1 for size in playing)
    else:
        pairings = sum(comb(size, plan.seats) for size in playing)
    return pairings * stage.games, pairings * stage.games


def plan_size(plan: Plan, entrants: int) -> tuple[int, int]:
    """The least and the most games, if nobody withdraws. A ladder has no size: (0, 0)."""
    bounds = [
        stage_size(plan, stage, sizes)
        for stage, sizes in zip(plan.stages, group_sizes(plan, entrants), strict=True)
    ]
    return sum(least for least, _ in bounds), sum(most for _, most in bounds)


def fewest_entrants(plan: Plan) -> int:
    """The smallest field that fills every group of the first stage."""
    first = plan.stages[0]
    return first.groups * max(plan.seats, first.advance)


def check_plan(plan: Plan, entrants: int | None) -> None:
    """Raise `OptionError` unless this many can play the plan. None: entry is still open.

    A stage's key is `games` in a plan of one stage, and otherwise `stages.0.games`, from 0.
    """
    if not 1 <= len(plan.stages) <= MAX_STAGES:
        raise OptionError("stages", f"there are {len(plan.stages)} stages. Give 1 to {MAX_STAGES}.")
    if not 2 <= plan.seats <= MAX_SEATS:
        raise OptionError("seats", f'"seats" is {plan.seats}. A table seats 2 to {MAX_SEATS}.')
    if plan.max_replays < 0:
        raise OptionError("max_replays", '"max_replays" can\'t be below 0.')
    for index, stage in enumerate(plan.stages):
        try:
            _check_format(plan, stage)
            _check_counts(plan, stage, is_last=index == len(plan.stages) - 1)
        except OptionError as error:
            key = error.key if error.key == "seats" else stage_key(plan, index, error.key)
            raise OptionError(key, str(error)) from None
    if entrants is None:
        fewest = fewest_entrants(plan)
        _check_bot_limit(fewest, stage_key(plan, 0, "advance"))
        _check_field(plan, fewest)
    else:
        _check_bot_limit(entrants, "bots")
        # A ladder may start empty, and wait for its bots.
        if not plan.is_ladder:
            _check_field(plan, entrants)


def stage_key(plan: Plan, index: int, key: str) -> str:
    return key if len(plan.stages) == 1 else f"stages.{index}.{key}"


def _check_format(plan: Plan, stage: Stage) -> None:
    if stage.format not in FORMATS:
        raise OptionError(
            "format",
            f'unknown format "{stage.format}".{suggestion(stage.format, FORMATS)}'
            f" The formats are {', '.join(FORMATS)}.",
        )
    if stage.format == LADDER and len(plan.stages) > 1:
        raise OptionError("format", "a ladder never ends, so it can't be one of several stages.")
    if stage.format == LADDER and stage.groups != 1:
        raise OptionError("groups", 'a ladder has no groups. Remove "groups".')
    if plan.seats > 2 and stage.format not in (ROUND_ROBIN, LADDER):
        raise OptionError(
            "seats",
            f'"seats" is {plan.seats}, but {stage.format} pairs two bots at a time.'
            " Larger tables need round-robin or ladder.",
        )
    if stage.rounds and stage.format != SWISS:
        raise OptionError(
            "rounds", f'"rounds" belongs to swiss, not {stage.format}. For more play, set "games".'
        )
    if stage.same_deals and stage.format != GAUNTLET:
        raise OptionError(
            "same_deals", f'"same_deals" belongs to a gauntlet, not {stage.format}. Remove it.'
        )
    if stage.third_place and stage.format != SINGLE_ELIMINATION:
        raise OptionError(
            "third_place",
            f'"third_place" belongs to single-elimination, not {stage.format}. Remove it.',
        )


def _check_counts(plan: Plan, stage: Stage, *, is_last: bool) -> None:
    if stage.games < 1 or stage.games % plan.seats:
        rule = (
            "an even number, since seats are swapped"
            if plan.seats == 2
            else f"a multiple of {plan.seats}, since each bot takes each seat"
        )
        example = max(1, stage.games // plan.seats + 1) * plan.seats
        raise OptionError("games", f'"games" is {stage.games}. It must be {rule}: try {example}.')
    if stage.games > most_games():
        raise OptionError(
            "games", f'"games" is {stage.games:,}; the limit is {most_games():,} in a tournament.'
        )
    if stage.rounds < 0:
        raise OptionError("rounds", f'"rounds" is {stage.rounds}. It must be 1 or more.')
    most_groups = limit("tournament_bots") // plan.seats
    if not 1 <= stage.groups <= max(1, most_groups):
        raise OptionError("groups", f'"groups" is {stage.groups}. It must be 1 to {most_groups}.')
    if is_last and stage.advance:
        raise OptionError(
            "advance", '"advance" is set, but no stage follows. Add a stage, or remove it.'
        )
    if not is_last and stage.advance < 1:
        raise OptionError(
            "advance", 'another stage follows, so set "advance": how many go on from each group.'
        )


def _check_bot_limit(entrants: int, key: str) -> None:
    most = limit("tournament_bots")
    if entrants > most:
        raise OptionError(key, f"the tournament takes {entrants:,} bots; the limit is {most:,}.")


def _check_field(plan: Plan, entrants: int) -> None:
    for index, sizes in enumerate(group_sizes(plan, entrants)):
        stage, field = plan.stages[index], sum(sizes)
        if field < plan.seats and index == 0:
            raise OptionError(
                "bots", f"a game needs {plan.seats} bots, and the tournament has {field}."
            )
        if field < plan.seats:
            raise OptionError(
                stage_key(plan, index - 1, "advance"),
                f"only {field} would reach stage {index + 1}, which needs {plan.seats}."
                ' Raise "advance".',
            )
        if sizes[-1] < plan.seats:
            raise OptionError(
                stage_key(plan, index, "groups"),
                f"{field} bots can't fill {stage.groups} groups of at least {plan.seats}."
                " Use fewer groups.",
            )
        if stage.advance > sizes[-1]:
            raise OptionError(
                stage_key(plan, index, "advance"),
                f'"advance" is {stage.advance}, but a group has only {sizes[-1]} bots.',
            )
    _, most = plan_size(plan, entrants)
    if most > most_games():
        raise OptionError(
            stage_key(plan, 0, "games"),
            f"{entrants:,} bots would play up to {most:,} games; the limit is {most_games():,}."
            " Use fewer games, rounds or bots.",
        )
