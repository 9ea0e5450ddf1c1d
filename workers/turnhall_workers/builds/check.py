"""Tries a bot in short games, and says in plain words what is wrong with it."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import NamedTuple

from msgspec import Struct

from turnhall.files.names import printable
from turnhall.gamekit import RESIGN, Ruleset
from turnhall.games.faults import game_fault
from turnhall.games.registry import default_rulesets, game_named
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall.matches.record import Record
from turnhall_workers.builds.advice import advice
from turnhall_workers.builds.encodings import encoding_note
from turnhall_workers.builds.notes import other_main_note, profile_note
from turnhall_workers.builds.packages import missing_imports, requirements_note
from turnhall_workers.builds.trial import Trial, play_trial
from turnhall_workers.play import BotPool, TimedMove
from turnhall_workers.sandbox import Limits, Program, Sandbox

DEFAULT_CLOCK = Clock(move_time_ms=1000)
USUAL_GAMES = 2

_HOW_IT_FAILED = (
    "failed.",
    "failed in its second game, in seat 1, with the process that played the first.",
    "failed in game {0}, in seat {1}, with the process that played those before.",
)
_CLOSE_TO_THE_CLOCK = 0.9
_NAME_A_GAME = (
    'It names no game, so each was tried. To name one, put games = ["{0}"] in bot.toml, or '
    "turnhall: games = {0} in a comment."
)


class Failure(NamedTuple):
    """A game that a bot forfeited."""

    record: Record
    ruleset: Ruleset


class CheckReport(Struct, frozen=True):
    passed: bool
    games: tuple[str, ...]
    """The games that it played without a fault."""
    text: str
    failure: Failure | None = None


class _Finding(NamedTuple):
    game: str
    ruleset: str
    passed: bool
    text: str
    failed_variant: str = ""
    """The rules, as options, under which it forfeited after passing the usual ones."""
    failure: Failure | None = None


def forfeit_text(name: str, number: int, forfeit: TimedMove) -> str:
    return f"{name} forfeits at move {number} ({forfeit.forfeit}): {forfeit.detail}"


def check_bot(
    program: Program,
    sandbox: Sandbox,
    tick: Callable[[], None] = lambda: None,
    *,
    only: Ruleset | None = None,
    clock: Clock = DEFAULT_CLOCK,
    limits: Limits | None = None,
    games: int = USUAL_GAMES,
    as_for_any_hall: bool = False,
) -> CheckReport:
    """It must play `only`, or else all the rulesets that it names, or else at least one game.

    A fault of this machine's is raised, never reported as the bot's. With `as_for_any_hall`, it
    also fails for importing what only this machine may have.
    """
    names = program.rulesets or default_rulesets().values()
    findings = []
    must_play_all = bool(only or program.rulesets)
    for name in [only.name] if only else names:
        with BotPool(sandbox) as pool:
            examiner = _Examiner(program, clock, limits or Limits(), pool, tick, games)
            try:
                findings.append(examiner.examine(only or _built_in(name), with_variant=not only))
            except Exception as error:
                # A broken game that the bot never asked for is passed over.
                if must_play_all or not game_fault(error):
                    raise
    played = tuple(dict.fromkeys(finding.game for finding in findings if finding.passed))
    passed = all(finding.passed for finding in findings) if must_play_all else bool(played)
    rulesets_by_text: dict[str, list[str]] = {}
    for finding in findings:
        rulesets_by_text.setdefault(finding.text, []).append(finding.ruleset)
    lines = [
        f"{' and '.join(names)}: {text}".replace("\n", "\n  ")
        for text, names in rulesets_by_text.items()
    ]
    if not must_play_all and len(lines) > 1 and not all(finding.passed for finding in findings):
        best = max(findings, key=lambda finding: finding.passed)
        lines.append(_NAME_A_GAME.format(best.ruleset))
    for missing in missing_imports(program) if as_for_any_hall else ():
        lines.append(missing.text() if missing.is_certain else f"Note: {missing.text()}")
        passed &= not missing.is_certain
    notes = [requirements_note(program), encoding_note(program), profile_note(program)]
    notes += program.notices
    if not played:
        notes.append(other_main_note(program))
    lines += (f"Note: {note}" for note in notes if note)
    lines.append(_verdict(program.name, findings) if passed else f"{program.name} fails the check.")
    worst_first = sorted(findings, key=lambda finding: finding.passed)
    failure = next((finding.failure for finding in worst_first if finding.failure), None)
    return CheckReport(passed, played, printable("\n".join(lines)), failure)


def _verdict(name: str, findings: list[_Finding]) -> str:
    """For a bot that may play. It "passes" only if nothing failed."""
    failures = [
        f"in {finding.ruleset} {finding.failed_variant}".strip()
        for finding in findings
        if not finding.passed or finding.failed_variant
    ]
    if not failures:
        return f"{name} passes the check."
    played = " and ".join(finding.ruleset for finding in findings if finding.passed)
    return f"{name} can play {played}, but failed {' and '.join(failures)}."


# A slot checks one version after another, and a word list takes longer to load than a game to play.
@cache
def _built_in(name: str, *, variant_of: str = "") -> Ruleset:
    return load_ruleset(name, game_named(variant_of).variant if variant_of else {}, None)


class _Examiner(NamedTuple):
    program: Program
    clock: Clock
    limits: Limits
    pool: BotPool
    tick: Callable[[], None]
    games: int

    def examine(self, ruleset: Ruleset, *, with_variant: bool) -> _Finding:
        """Matches in each seat by turns, and then one by a variant, all through one process."""
        trials = []
        for number in range(self.games):
            trials.append(trial := self._play(ruleset, number))
            if trial.forfeit and trial.record:
                lines = [
                    _HOW_IT_FAILED[min(number, 2)].format(number + 1, number % 2),
                    forfeit_text(self.program.name, trial.forfeit_number, trial.forfeit),
                ]
                if trial.diagnosis and (cure := advice(trial.diagnosis, trial.log, self.program)):
                    lines.append(f"To mend it: {cure}")
                text, lost = "\n".join(lines), Failure(trial.record, ruleset)
                return _Finding(ruleset.game, ruleset.name, False, text, failure=lost)
        moves = [move for trial in trials for move in trial.moves]
        slowest_ms = max((move.time_ms for move in moves), default=0)
        notes = list(self._notes(trials, slowest_ms))
        failed_variant, failure = "", None
        if with_variant and (variant := game_named(ruleset.game).variant):
            trial = self._play(varied := _built_in(ruleset.name, variant_of=ruleset.game), 1)
            if trial.forfeit and trial.record:
                failure = Failure(trial.record, varied)
                rules = " ".join(f"--rule {key}={value}" for key, value in variant.items())
                forfeit = forfeit_text(self.program.name, trial.forfeit_number, trial.forfeit)
                notes.append(f"With {rules}, which an organizer may choose, {forfeit}")
                failed_variant = f"with {rules}"
        summary = (
            f"passed. {len(moves)} moves in {len(trials)} games against house:random; "
            f"the slowest took {slowest_ms} ms."
        )
        text = "\nNote: ".join([summary, *notes])
        return _Finding(ruleset.game, ruleset.name, True, text, failed_variant, failure)

    def _play(self, ruleset: Ruleset, number: int) -> Trial:
        return play_trial(
            self.program, ruleset, number, self.clock, self.limits, self.pool, self.tick
        )

    def _notes(self, trials: list[Trial], slowest_ms: int) -> Iterator[str]:
        if any(trial.is_new_process for trial in trials[1:]):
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
