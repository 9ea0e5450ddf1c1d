"""Writes a two-player `classic` game as GCG."""

from collections.abc import Sequence
from functools import cache

from turnhall.gamekit import InputError, Ruleset, Ruling, State
from turnhall.games.words.rules.notation import Placement, parse_move
from turnhall.games.words.rules.options import Rules, parse_rules
from turnhall.games.words.rules.placement import lay, new_tiles
from turnhall.games.words.rules.scoring import score
from turnhall.games.words.rules.tiles import UNKNOWN

# A GCG file can't state these, so other programs would score it as the classic game.
_SCORING_OPTIONS = (
    "board",
    "tiles",
    "rack_size",
    "redeem",
    "repeated_words",
    "tile_bonus",
    "word_bonus",
)


@cache
def _classic_rules() -> Rules:
    return parse_rules({}, "classic")


def check_fits(ruleset: Ruleset, seats: int) -> None:
    options, classic = ruleset.options(), _classic_rules().as_options()
    if seats != 2 or any(options.get(key) != classic[key] for key in _SCORING_OPTIONS):
        raise InputError(
            f"GCG holds two-player classic games, and this is {ruleset.name} for "
            f"{seats}. Export it as a sheet."
        )


def write_gcg(players: Sequence[str], states: Sequence[State], rulings: Sequence[Ruling]) -> str:
    writer = _Writer(players)
    for before, after, ruling in zip(states, states[1:], rulings, strict=False):
        writer.add(before, after, ruling)
    writer.finish(states[-1])
    return "\n".join(writer.lines) + "\n"


class _Writer:
    def __init__(self, players: Sequence[str]) -> None:
        self.rules = _classic_rules()
        names = [" ".join(player.split()) or "player" for player in players]
        self._nicknames = [name.replace(" ", "_") for name in names]
        if len(set(self._nicknames)) < len(names):
            self._nicknames = [f"{name}_{n}" for n, name in enumerate(self._nicknames, 1)]
        self.lines = ["#character-encoding UTF-8"]
        for number, (nickname, name) in enumerate(zip(self._nicknames, names, strict=True), 1):
            self.lines.append(f"#player{number} {nickname} {name}")
        self._totals = [0] * len(players)
        self._board = self._earlier_board = self.rules.layout.empty_board
        self._placed = (0, "", 0)
        self._last_turn: int | None = None

    def add(self, before: State, after: State, ruling: Ruling) -> None:
        seat, move = ruling.seat, parse_move(ruling.move)
        rack = _rack(before, seat)
        if move == "resign":
            self.lines.append(f"#note {self._nicknames[seat]} resigns.")
        elif move not in ("accept", "challenge"):
            # A missed or skipped turn leaves no ruling, and GCG writes it as a pass.
            if self._last_turn == seat:
                self._event(1 - seat, _rack(before, 1 - seat), "-", 0)
            self._last_turn = seat
            if isinstance(move, Placement):
                self._place(seat, rack, move)
            else:
                given = ruling.move.removeprefix("exchange ")
                self._event(seat, rack, "-" if move == "pass" else f"-{given}", 0)
        placer, placer_rack, points = self._placed
        if ruling.outcome in ("withdrawn", "upheld"):
            self._board = self._earlier_board
            self._event(placer, placer_rack, "--", -points)
        elif bonus := ruling.scores[placer] - self._totals[placer]:
            self._event(placer, _rack(after, placer), "(challenge)", bonus)

    def finish(self, state: State) -> None:
        if state.outcome is None or not state.outcome.lines:
            return
        changes = [
            final - now for final, now in zip(state.outcome.scores, self._totals, strict=True)
        ]
        for seat in sorted((0, 1), key=lambda seat: -changes[seat]):
            if rack := _rack(state, seat):
                self._event(seat, rack, f"({rack})", changes[seat], sign="-")
            elif state.outcome.reason == "went_out":
                self._event(seat, "", f"({_rack(state, 1 - seat)})", changes[seat])

    def _place(self, seat: int, rack: str, move: Placement) -> None:
        tiles = new_tiles(self.rules, self._board, move)
        laid = lay(self.rules, self._board, tiles, move.down)
        squares = range(len(laid.board))[laid.runs[0]]
        word = "".join([tiles.get(square, ".") for square in squares])
        self._earlier_board, self._board = self._board, laid.board
        self._placed = (seat, rack, score(self.rules, laid).points)
        self._event(seat, rack, f"{laid.move.split()[0]} {word}", self._placed[2])

    def _event(self, seat: int, rack: str, move: str, points: int, sign: str = "+") -> None:
        self._totals[seat] += points
        signed = f"{'-' if points < 0 or move == '--' else sign}{abs(points)}"
        self.lines.append(f">{self._nicknames[seat]}: {rack} {move} {signed} {self._totals[seat]}")


def _rack(state: State, seat: int) -> str:
    return "".join(sorted(state.holdings()[seat].replace(UNKNOWN, "_")))
