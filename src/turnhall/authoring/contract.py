"""Plays seeded games, and reports the first that breaks a promise of `promises.py`."""

import hashlib
import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random

from msgspec import Struct, json

from turnhall.authoring import promises
from turnhall.authoring.leaks import Leaks
from turnhall.authoring.promises import BrokenPromise, Promise
from turnhall.gamekit import RESIGN, Deal, Json, Refusal, Ruleset, Ruling, State
from turnhall.games.faults import GameHangs, game_fault, watch_for_hangs
from turnhall.games.registry import broken_games, game_named, ruleset_named
from turnhall.games.rulesets import load_ruleset, options_json, thaw_ruleset
from turnhall.matches.replay import Replay

DEFAULT_GAMES = 200
# Fewer are played of games that are longer than this.
_MOVES_OF_A_GAME = 30
_MIN_GAMES = 4
_MAX_MOVES = 20_000
_OTHER_MOVES_TRIED = 6
_GAMES_REPLAYED_ELSEWHERE = 10
_RESIGNS_IN_ONE_OF = 4
_SPOT_CHECKS_EVERY = 8
_MOVES_SHOWN = 200


class Example(Struct):
    """A game, up to the move that shows a fault."""

    seats: int
    key: str
    moves: list[str] = []
    draws: str | None = None


class Report(Struct):
    game: str
    games: int = 0
    moves: int = 0
    promise: str = ""
    """The one that is broken, if any."""
    detail: str = ""
    example: Example | None = None
    notices: list[str] = []

    @property
    def passed(self) -> bool:
        return not self.promise

    @property
    def text(self) -> str:
        if self.passed:
            verdict = f"{self.game} passes the check: {self.moves:,} moves in {self.games} games."
            return "\nNote: ".join([verdict, *self.notices])
        lines = [f"{self.game} breaks a promise: {self.promise}.", self.detail]
        if (example := self.example) is not None:
            moves, more = example.moves[:_MOVES_SHOWN], len(example.moves) - _MOVES_SHOWN
            lines += ["", "This game shows it. Save it as a sheet for `turnhall verify`:"]
            lines += [f"game = {_toml(self.game.partition(' ')[0])}"]
            lines += [f"players = {_toml([f'seat {seat}' for seat in range(example.seats)])}"]
            lines += [f"draws = {_toml(example.draws)}"] if example.draws else []
            lines += [f"moves = {_toml(moves)}" + (f"  # and {more:,} more" if more > 0 else "")]
        return "\n".join(lines)


def _toml(value: object) -> str:
    return json.format(json.encode(value), indent=0).decode()


def check_game(game: str, rules: Json | None = None, games: int = DEFAULT_GAMES) -> Report:
    """`game` is as in a command. Raises `InputError` if there is none such."""
    watch_for_hangs()
    report = Report(game)
    if why := broken_games().get(game):
        report.promise, report.detail = Promise.LOADS, why
        return report
    with _reporting(report):
        ruleset = load_ruleset(ruleset_named(game) or game, rules or {}, Path())
        report.game = ruleset.name
        _Check(ruleset, report).run(games)
    return report


@contextmanager
def _reporting(report: Report) -> Iterator[None]:
    try:
        yield
    except BrokenPromise as broken:
        report.promise, report.detail = broken.promise, str(broken)
    except Exception as error:
        if not (fault := game_fault(error)):
            raise
        report.promise, report.detail = Promise.RUNS, fault
        if isinstance(error, GameHangs):
            report.promise = Promise.ENDS
        elif isinstance(error.__cause__, Refusal):
            report.promise = Promise.LEGAL


class _Check:
    def __init__(self, ruleset: Ruleset, report: Report) -> None:
        self._ruleset, self._report, self._game = ruleset, report, game_named(ruleset.game)
        self._leaks = Leaks(self._game.may_reveal)
        self._in_a_bot = promises.ruleset_in_a_bot(ruleset)
        self._played: list[tuple[Example, str]] = []

    def run(self, games: int) -> None:
        report, counts, unended = self._report, self._ruleset.seat_counts, []
        promises.check_ruleset(self._ruleset)
        while report.games < games:
            if report.games >= _MIN_GAMES and report.moves > games * _MOVES_OF_A_GAME:
                break
            key = hashlib.sha256(b"game check %d" % report.games).digest()
            report.example = Example(counts[report.games % len(counts)], key.hex())
            if not self._play(report.example, Random(key), resigns=self._resigns()):
                unended.append(report.example)
            report.games += 1
        if unended:
            report.example = unended[0]
            raise BrokenPromise(
                Promise.ENDS,
                f"{len(unended)} of {report.games} random games had not ended by their own rules "
                f"after {len(unended[0].moves):,} moves.",
            )
        self._replay_elsewhere()
        if leak := self._leaks.worst():
            report.example, count = self._played[leak.game][0], leak.move_count
            del report.example.moves[count:]
            raise BrokenPromise(Promise.SECRETS, leak.text)
        report.example = None
        for name in self._leaks.dealt_in_the_open():
            report.notices.append(
                f"Everyone sees {name}, which chance has set. If it is a secret, list it in hidden "
                "or private; if not, in may_reveal."
            )
        if self._game.has_secrets and not self._leaks.has_seen_secrets:
            report.notices.append("It names no seat's secrets, so no view was searched for them.")

    def _resigns(self) -> bool:
        count = self._report.games // len(self._ruleset.seat_counts)
        return count % _RESIGNS_IN_ONE_OF == _RESIGNS_IN_ONE_OF - 1

    def _play(self, example: Example, random: Random, *, resigns: bool) -> bool:
        """Return whether it ended."""
        state = self._ruleset.start(example.seats, Deal(bytes.fromhex(example.key)))
        first, rulings = state, list[Ruling]()
        first_look = look = promises.appearance(state)
        resigns_at = random.randrange(6) if resigns else -1
        example.draws = state.draws()
        self._leaks.begin(state)
        while state.outcome is None and len(rulings) < _MAX_MOVES:
            legal = promises.legal_moves(state)
            if self._report.games < _MIN_GAMES and len(rulings) % _SPOT_CHECKS_EVERY == 0:
                promises.check_house_bots(self._ruleset, state)
            for other in random.sample(legal, min(len(legal), _OTHER_MOVES_TRIED)):
                example.moves.append(other)
                promises.play_legal(state, other)
                example.moves.pop()
            example.moves.append(RESIGN if len(rulings) == resigns_at else random.choice(legal))
            after, ruling = promises.play_legal(state, example.moves[-1])
            example.draws = after.draws()
            look_after = promises.appearance(after)
            promises.check_move(state, look, ruling, after, look_after)
            if len(rulings) % _SPOT_CHECKS_EVERY == self._report.games % _SPOT_CHECKS_EVERY:
                promises.check_refusals(state)
            promises.check_in_a_bot(self._in_a_bot, state, ruling)
            self._leaks.observe(ruling, after)
            state, look = after, look_after
            rulings.append(ruling)
            self._report.moves += 1
        if promises.appearance(first) != first_look:
            raise BrokenPromise(Promise.UNCHANGED, "the first position is another after the game.")
        self._played.append((example, _digest(state, rulings)))
        if state.outcome is None or state.outcome.reason == "move_limit":
            return False
        promises.check_end(state, rulings)
        self._replay(example, Deal(bytes.fromhex(example.key)), "played again")
        sheet = Deal(draws=example.draws)
        self._replay(example, sheet, "played from a sheet, which has its draws but not its key")
        return True

    def _replay(self, example: Example, deal: Deal, how: str) -> None:
        if _replayed(self._ruleset, example, deal) != self._played[-1][1]:
            raise BrokenPromise(
                Promise.REPLAY, f"it goes otherwise when {how}. {promises.NO_RANDOM}"
            )

    def _replay_elsewhere(self) -> None:
        """As the referee will. A set of texts has another order in each process."""
        ruleset, played = self._ruleset, self._played[:_GAMES_REPLAYED_ELSEWHERE]
        files = {file_hash: str(path) for file_hash, path in ruleset.files().items()}
        asked = (ruleset.game, options_json(ruleset), files, [example for example, _ in played])
        for hash_seed in "12":
            done = subprocess.run(
                [sys.executable, "-P", "-c", f"import {__name__} as c; c.replay_for_parent()"],
                input=json.encode(asked),
                env=os.environ | {"PYTHONHASHSEED": hash_seed},
                capture_output=True,
                check=False,
            )
            digests = done.stdout.decode(errors="replace").split()[-len(played) :]
            for index, (example, digest) in enumerate(played):
                if digests[index : index + 1] != [digest]:
                    self._report.example = example
                    raise BrokenPromise(
                        Promise.REPLAY,
                        "it goes otherwise in another process. Does it rest on the order of a set, "
                        f"or on a variable outside the position? {promises.NO_RANDOM}\n"
                        + done.stderr.decode(errors="replace")[-500:],
                    )


def _digest(state: State, rulings: list[Ruling]) -> str:
    return hashlib.sha256(json.encode([rulings, promises.appearance(state)])).hexdigest()


def _replayed(ruleset: Ruleset, example: Example, deal: Deal) -> str:
    with suppress(Refusal):
        played = Replay(ruleset.start(example.seats, deal))
        played.play((None, move) for move in example.moves)
        return _digest(played.state, played.rulings)
    return "refused"


def replay_for_parent() -> None:
    watch_for_hangs()
    game, options, files, examples = json.decode(
        sys.stdin.buffer.read(), type=tuple[str, str, dict[str, str], list[Example]]
    )
    ruleset = thaw_ruleset(game, game, json.decode(options), lambda name: Path(files[name]))
    print(*[_replayed(ruleset, each, Deal(bytes.fromhex(each.key))) for each in examples])
