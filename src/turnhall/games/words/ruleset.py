"""House rules together with a lexicon."""

from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import cast

from turnhall.gamekit import Countdown, Deal, InputError, Json, MoveAnalysis, Ruleset, Ruling, State
from turnhall.games.words.lexicon.lexicon import Lexicon
from turnhall.games.words.play.fields import Rulebook
from turnhall.games.words.play.restore import restore
from turnhall.games.words.play.state import WordsState
from turnhall.games.words.rules.bag import full_bag
from turnhall.games.words.rules.notation import notation_of
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.seating import draw_for_seats

_MAX_SEATS = 6


class WordsRuleset(Rulebook, Ruleset):
    game = "words"
    lists_legal_moves = False

    def __init__(self, name: str, rules: Rules, lexicon: Lexicon | None) -> None:
        self.name = name
        self.rules = rules
        self.lexicon = lexicon
        self.tie = rules.tie
        self.max_replays = rules.max_replays
        full_racks = len(rules.tiles.full_bag) // rules.rack_size
        self.seat_counts = range(2, min(full_racks, _MAX_SEATS) + 1)

    def options(self) -> Json:
        return self.rules.as_options() | {"lexicon_hash": self.lexicon.hash if self.lexicon else ""}

    def start(self, seats: int, deal: Deal) -> WordsState:
        rules = self.rules
        if not 2 <= seats <= _MAX_SEATS:
            raise InputError(f"{self.name} is for 2 to {_MAX_SEATS} players, not {seats}.")
        if seats not in self.seat_counts:
            raise InputError(
                f"{self.name} has {len(rules.tiles.full_bag)} tiles, too few for {seats} racks of"
                f' {rules.rack_size}. Seat fewer players, add "tiles" or lower "rack_size".'
            )
        state = WordsState(self, seats, full_bag(rules.tiles, deal, rules.draw_from != "one-end"))
        racks = []
        for seat in range(seats):
            state.bag, drawn = state.bag.draw(seat, rules.rack_size)
            racks.append(rules.tiles.in_order(drawn))
        state.racks = tuple(racks)
        return state

    def setup(self, locate: Callable[[str], str]) -> Json:
        return self.options() | {
            "board": list(self.rules.layout.premiums),
            "tiles": [
                {"letter": letter, "value": value, "count": copies}
                for letter, value, copies in self.rules.tiles.kinds
            ],
            "draw_from": self.rules.draw_from,
            "lexicon_path": locate(self.lexicon.hash) if self.lexicon else "",
        }

    def notation(self, move: Json) -> str:
        return notation_of(move)

    def restore(self, seat: int, scores: Sequence[int], view: Json) -> WordsState:
        return restore(self, seat, scores, view)

    def analyse(
        self, states: Sequence[State], moves: Sequence[str], seconds_left: Countdown | None = None
    ) -> list[MoveAnalysis]:
        # Bots and referees load the rules too, and have no use for the engine.
        from turnhall.games.words.engine.analysis import analyse_game

        return analyse_game(cast(Sequence[WordsState], states), moves, seconds_left)

    def review(self, analyses: list[MoveAnalysis], rulings: Sequence[Ruling]) -> list[MoveAnalysis]:
        from turnhall.games.words.engine.analysis import after_challenges

        return after_challenges(analyses, rulings)

    def files(self) -> Mapping[str, Path]:
        return {self.lexicon.hash: self.lexicon.text_file()} if self.lexicon else {}

    def bot_files(self) -> Mapping[str, Path]:
        if self.lexicon is None:
            return {}
        return {path.name: path for path in (self.lexicon.text_file(), self.lexicon.dawg_file())}

    def seating(self, seats: int, key: bytes) -> tuple[int, ...]:
        if self.rules.order == "given":
            return super().seating(seats, key)
        return draw_for_seats(self.rules.tiles, seats, key)
