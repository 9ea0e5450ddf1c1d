"""Where `play` holds a match that needs no hall: in this process."""

from collections.abc import Sequence
from itertools import count
from time import monotonic
from typing import NamedTuple

from turnhall.bots.bundle import Bundle
from turnhall.cli.common.local_bots import LocalBot
from turnhall.cli.play.screen import Screen
from turnhall.gamekit import Deal, Outcome, Refusal, Ruleset, Ruling, State
from turnhall.house import HOUSE_PREFIX
from turnhall.matches.book import Opening
from turnhall.matches.clock import Clock
from turnhall.matches.deals import derive, is_guarded, needs_rematch, seated
from turnhall.matches.record import Record
from turnhall.tournaments.bot_list import names_a_file
from turnhall_workers.play import BotPool, MatchSetup, PipedSeat, Seat, TimedMove, play_match
from turnhall_workers.play.recording import record_match
from turnhall_workers.sandbox import Limits, Program, Sandbox

HUMAN = "human"


class MatchTerms(NamedTuple):
    ruleset: Ruleset
    clock: Clock
    seed: int
    openings: int
    position: Opening


class _Player(NamedTuple):
    name: str
    program: Program | None
    """None for a person."""


class _Person(Seat):
    def __init__(self, screen: Screen, ruleset: Ruleset) -> None:
        self._screen, self._ruleset = screen, ruleset

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        asked_at = monotonic()
        legal = list(state.legal_moves()) if self._ruleset.lists_legal_moves else []
        move = self._screen.ask(state.to_move, state.draw(state.to_move), legal)
        return move, "", round((monotonic() - asked_at) * 1000)

    def refused(self, refusal: Refusal) -> None:
        self._screen.refused(refusal.reason, refusal.rule, refusal.message)


def is_submitted(bot: str) -> bool:
    """A file or a folder of that name counts first."""
    return not (bot == HUMAN or bot.startswith(HOUSE_PREFIX) or names_a_file(bot))


def play_here(terms: MatchTerms, bots: Sequence[str], screen: Screen, no_sandbox: bool) -> Record:
    """Each of `bots` is `human`, `house:NAME` or a path. After rematches, it returns the last."""
    ruleset = terms.ruleset
    # Refuses a wrong number of players before anything slow is done.
    ruleset.start(len(bots), Deal(bytes(32)))
    found = [None if bot == HUMAN else LocalBot.find(bot, ruleset) for bot in bots]
    own = next((bot for bot in found if bot and isinstance(bot.source, Bundle)), None)
    sandbox = own.sandbox(no_sandbox) if own else Sandbox.detect(no_sandbox)
    programs = [bot.program(sandbox) if bot else None for bot in found]
    names = told_apart([program.name if program else HUMAN for program in programs])
    players = list(map(_Player, names, programs))
    key = derive(str(terms.seed), "seating")
    with BotPool(sandbox) as pool:
        for rematch in count():
            in_seats = [players[index] for index in seated(ruleset, range(len(bots)), key, rematch)]
            record, outcome = _play_once(terms, rematch, in_seats, pool, screen)
            if not needs_rematch(ruleset, outcome, rematch):
                break
            screen.say("\nA draw is played again, with the other player starting (G4).")
    return record


def told_apart(names: list[str]) -> list[str]:
    return [
        f"{name} ({names[: index + 1].count(name)})" if names.count(name) > 1 else name
        for index, name in enumerate(names)
    ]


def _play_once(
    terms: MatchTerms, number: int, players: list[_Player], pool: BotPool, screen: Screen
) -> tuple[Record, Outcome]:
    ruleset, seed = terms.ruleset, str(terms.seed)
    key = derive(seed, f"deal {number}")
    seeds = tuple(derive(seed, f"seat {number} {seat}") for seat in range(len(players)))
    opening = [] if is_guarded(ruleset) else ruleset.opening(terms.openings, key, len(players))
    deal, opening = terms.position.deal(key), opening or list(terms.position.moves)
    setup = MatchSetup(f"play-{number + 1}", ruleset, deal, terms.clock, seeds, opening)
    seats = [
        PipedSeat(pool, name, program, Limits(), ruleset) if program else _Person(screen, ruleset)
        for name, program in players
    ]
    names = [player.name for player in players]
    people = [seat for seat, player in enumerate(players) if player.program is None]
    moves: list[TimedMove] = []

    def picture(state: State) -> str:
        """A lone person always sees their own secrets. With no person, the mover's are shown."""
        if people:
            return state.draw(people[0] if len(people) == 1 else None)
        return state.revealed().draw(None) if state.outcome else state.draw(state.to_move)

    def on_ruling(state: State, ruling: Ruling, played: TimedMove) -> None:
        # Of a saved game's moves, only the last is drawn.
        screen.move(
            ruling, played, "" if len(moves) < len(terms.position.moves) else picture(state)
        )

    screen.begin(ruleset.name, names, people, picture(ruleset.start(len(players), setup.deal)))
    on_line = screen.protocol_line if screen.shows_protocol else None
    end = play_match(setup, seats, moves, on_ruling=on_ruling, on_line=on_line)
    outcome = end.state.outcome
    assert outcome is not None, "Only a match with an external seat stops before its end."
    screen.end(outcome, end.logs)
    return record_match(setup, names, [player.program for player in players], moves), outcome
