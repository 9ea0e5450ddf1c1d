"""Tries a bot in short games, and says in plain words what is wrong with it."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from msgspec import Struct

from turnhall.bots.clock import Clock
from turnhall.files.names import printable
from turnhall.gamekit import RESIGN, Json, Ruleset
from turnhall.games.registry import default_rulesets, game_named
from turnhall.games.rulesets import load_ruleset
from turnhall_workers.builds.advice import advice
from turnhall_workers.builds.trial import Trial, play_trial
from turnhall_workers.play import BotPool, TimedMove
from turnhall_workers.sandbox import Program, Sandbox

DEFAULT_CLOCK = Clock(move_time_ms=1000)

_CLOSE_TO_THE_CLOCK = 0.9
_NAME_A_GAME = (
    'It names no game, so each was tried. To name one, put games = ["{0}"] in bot.toml, or '
    "turnhall: games = {0} in a comment."
)


class CheckReport(Struct, frozen=True):
    passed: bool
    games: tuple[str, ...]
    """The games that it played without a fault."""
    text: str


class _Finding(NamedTuple):
    game: str
    ruleset: str
    passed: bool
    has_moved: bool
    text: str


def forfeit_text(name: str, number: int, forfeit: TimedMove) -> str:
    return f"{name} forfeits at move {number} ({forfeit.forfeit}): {forfeit.detail}"


def check_bot(
    program: Program,
    sandbox: Sandbox,
    tick: Callable[[], None] = lambda: None,
    *,
    only: Ruleset | None = None,
    clock: Clock = DEFAULT_CLOCK,
) -> CheckReport:
    """It must play `only`, or else all the rulesets that it names, or else at least one game.

    A fault of this machine's is raised, never reported as the bot's.
    """
    names = program.rulesets or default_rulesets().values()
    findings = []
    for ruleset in [only] if only else [load_ruleset(name, {}, None) for name in names]:
        with BotPool(sandbox) as pool:
            examiner = _Examiner(program, clock, pool, tick)
            findings.append(examiner.examine(ruleset, with_variant=only is None))
    played = tuple(dict.fromkeys(finding.game for finding in findings if finding.passed))
    must_play_all = bool(only or program.rulesets)
    passed = all(finding.passed for finding in findings) if must_play_all else bool(played)
    rulesets_by_text: dict[str, list[str]] = {}
    for finding in findings:
        text = "it doesn't play this game." if passed and not finding.has_moved else finding.text
        rulesets_by_text.setdefault(text, []).append(finding.ruleset)
    lines = [
        f"{' and '.join(names)}: {text}".replace("\n", "\n  ")
        for text, names in rulesets_by_text.items()
    ]
    if not must_play_all and not passed and len(lines) > 1:
        lines.append(_NAME_A_GAME.format(findings[0].ruleset))
    lines.append(f"{program.name} {'passes' if passed else 'fails'} the check.")
    return CheckReport(passed, played, printable("\n".join(lines)))


class _Examiner(NamedTuple):
    program: Program
    clock: Clock
    pool: BotPool
    tick: Callable[[], None]

    def examine(self, ruleset: Ruleset, *, with_variant: bool) -> _Finding:
        """A match in each seat and then one by a variant, all through one process."""
        trials = []
        for seat in (0, 1):
            trials.append(trial := self._play(ruleset, seat))
            if trial.forfeit:
                lines = [
                    "failed in its second game, in seat 1, with the process that played the first."
                    if seat
                    else "failed.",
                    forfeit_text(self.program.name, trial.forfeit_number, trial.forfeit),
                    f"To mend it: {advice(trial.forfeit.forfeit, trial.log)}",
                ]
                return _Finding(
                    ruleset.game, ruleset.name, False, bool(trials[0].moves), "\n".join(lines)
                )
        moves = [move for trial in trials for move in trial.moves]
        slowest_ms = max((move.time_ms for move in moves), default=0)
        notes = list(self._notes(trials, slowest_ms))
        if with_variant and (variant := game_named(ruleset.game).variant):
            notes += self._variant_notes(ruleset.name, variant)
        summary = (
            f"passed. {len(moves)} moves in {len(trials)} games against house:random; "
            f"the slowest took {slowest_ms} ms."
        )
        return _Finding(ruleset.game, ruleset.name, True, True, "\nNote: ".join([summary, *notes]))

    def _play(self, ruleset: Ruleset, seat: int) -> Trial:
        return play_trial(self.program, ruleset, seat, self.clock, self.pool, self.tick)

    def _notes(self, trials: list[Trial], slowest_ms: int) -> Iterator[str]:
        if any(trial.starts > 1 for trial in trials):
            yield (
                "It had to be started again for its second game. It will play far faster if it "
                'keeps reading after "end", and answers every "start".'
            )
        if 0 < self.clock.move_time_ms * _CLOSE_TO_THE_CLOCK < slowest_ms:
            yield (
                f"That is close to the limit of {self.clock.move_time_ms} ms. "
                "Keep a margin for a busier machine."
            )
        if withdrawn := sum(trial.withdrawn for trial in trials):
            yield f"{withdrawn} of its moves were withdrawn, and each lost its turn."
        if any(move.move == RESIGN for trial in trials for move in trial.moves):
            yield "It resigned, which loses the game."

    def _variant_notes(self, built_in: str, variant: Json) -> Iterator[str]:
        trial = self._play(load_ruleset(built_in, variant, None), 1)
        if trial.forfeit:
            rules = " ".join(f"--rule {key}={value}" for key, value in variant.items())
            forfeit = forfeit_text(self.program.name, trial.forfeit_number, trial.forfeit)
            yield f"With {rules}, which an organizer may choose, {forfeit}"
