"""What a position holds, and how a placement leads to the next. state.py adds the other moves."""

from collections.abc import Mapping
from typing import Self, TypeVar

from turnhall.gamekit import Outcome, Refusal, Ruling, WordScore
from turnhall.games.words.compiled import use_compiled
from turnhall.games.words.play.fields import Pending, Rulebook
from turnhall.games.words.rules.bag import Bag
from turnhall.games.words.rules.notation import Move, Placement, parse_move, redemption_prefix
from turnhall.games.words.rules.placement import Tiles, as_marks, lay, new_tiles, rack_tiles
from turnhall.games.words.rules.racks import check_supply, redeemed, without
from turnhall.games.words.rules.scoring import score
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN

_Item = TypeVar("_Item")


def replaced(items: tuple[_Item, ...], seat: int, item: _Item) -> tuple[_Item, ...]:
    changed = list(items)
    changed[seat] = item
    return tuple(changed)


def not_in_lexicon(words: list[str]) -> str:
    if len(words) == 1:
        return f"{words[0]} is not in the lexicon"
    return f"{', '.join(words)} are not in the lexicon"


class Position:
    """`play` changes a copy, which nobody sees unless the move is accepted (G2)."""

    def __init__(self, ruleset: Rulebook, seats: int, bag: Bag) -> None:
        """An empty board, with no racks dealt."""
        self.ruleset = ruleset
        self.board = ruleset.rules.layout.empty_board
        self.blank_owners: Mapping[int, int] = {}
        """Who played the blank on a square. It may list one that has since been redeemed."""
        self.bag = bag
        self.is_dealt = UNKNOWN not in bag.tiles
        """False where the deal is unknown, as on a paper score sheet."""
        self.racks = ("",) * seats
        self.scores = (0,) * seats
        self.played_words: dict[str, None] = {}
        """A set that keeps its order."""
        self.pending: Pending | None = None
        self.to_move = 0
        self.passes = (0,) * seats
        self.owed_turns = (0,) * seats
        self.scoreless_turns = 0
        self.out: tuple[int, ...] = ()
        self.outcome: Outcome | None = None

    def __copy__(self) -> Self:
        return self._copied()

    def _copied(self) -> Self:
        twin = Position.__new__(type(self))
        twin.ruleset = self.ruleset
        twin.board = self.board
        twin.blank_owners = self.blank_owners
        twin.bag = self.bag
        twin.is_dealt = self.is_dealt
        twin.racks = self.racks
        twin.scores = self.scores
        twin.played_words = self.played_words
        twin.pending = self.pending
        twin.to_move = self.to_move
        twin.passes = self.passes
        twin.owed_turns = self.owed_turns
        twin.scoreless_turns = self.scoreless_turns
        twin.out = self.out
        twin.outcome = self.outcome
        return twin

    def play(self, seat: int, move: str) -> tuple[Self, Ruling]:
        if self.outcome is not None:
            raise Refusal("GAME_OVER", "G1", "the game is over.")
        if seat != self.to_move:
            raise Refusal("NOT_YOUR_TURN", "G1", "it is another player's turn.")
        parsed = parse_move(move)
        after = self._copied()
        if isinstance(parsed, Placement) and self.pending is None:
            return after, after._place(seat, parsed)
        return after, after._play_other(seat, parsed)

    def _play_other(self, seat: int, move: Move) -> Ruling:
        """Anything but a placement that is due."""
        raise NotImplementedError

    def _is_blocked(self) -> bool:
        """W16a: nobody can place a tile."""
        raise NotImplementedError

    def _end(self, reason: str, rule: str, went_out: int | None = None) -> None:
        """Count the racks (W18), and set the outcome."""
        raise NotImplementedError

    def _place(self, seat: int, parsed: Placement) -> Ruling:
        rules, board, rack = self.ruleset.rules, self.board, self.racks[seat]
        restored: Tiles = {}
        if parsed.redeem:
            board, rack, restored = redeemed(
                rules, board, rack, self.blank_owners, seat, parsed.redeem
            )
        tiles = new_tiles(rules, board, parsed)
        taken = rack_tiles(rules.tiles, tiles)
        kept = without(rules.tiles, rack, taken, "W2")
        if UNKNOWN in rack:
            check_supply(rules.tiles, board, taken, "NOT_ON_RACK", "W2")
        laid = lay(rules, board, tiles, parsed.down)
        move = laid.move
        if restored:
            if rules.redeem == "any" and taken.count(BLANK) < len(restored):
                message = "each blank redeemed must be played in this move."
                raise Refusal("CANNOT_REDEEM", "W7", message)
            move = redemption_prefix([rules.layout.names[square] for square in restored]) + move
        scored = score(rules, laid, seat, self.played_words)
        points, words = scored.points, scored.formed
        self._restart_passes()
        if rules.checking == "challenge":
            self.pending = Pending(
                seat=seat,
                move=move,
                words=words,
                points=points,
                squares=tuple(tiles),
                redeemed=tuple(restored),
                board_before=self.board,
                rack_before=self.racks[seat],
                blank_owners_before=self.blank_owners,
            )
        elif missing := self.ruleset.missing(words):
            self._end_scoreless_turn(seat)
            unscored = tuple([WordScore(word.word, word.base, 0) for word in scored.words])
            note = not_in_lexicon(missing)
            return Ruling(
                seat, move, move, 0, "withdrawn", "W14", self.scores, (), (), unscored, note
            )

        self.board = laid.board
        if BLANK in taken:
            blanks = {at: seat for at, tile in zip(tiles, taken, strict=True) if tile == BLANK}
            self.blank_owners = {**self.blank_owners, **blanks}
        self._add_points(seat, points)
        if self.pending is None:
            self._let_stand(seat, words, kept)
        else:
            self._hold(seat, kept)
            self._ask_next(self.pending)
        marks = as_marks(rules, restored | tiles if restored else tiles)
        return Ruling(
            seat, move, move, points, "played", "W8", self.scores, scored.lines, marks, scored.words
        )

    def _ask_next(self, pending: Pending) -> None:
        """W15: ask the next player still in; when all have accepted, the placement stands."""
        self.to_move = self._next_still_in(self.to_move)
        if self.to_move == pending.seat:
            self._let_stand(pending.seat, pending.words, self.racks[pending.seat])

    def _let_stand(self, seat: int, words: tuple[str, ...], kept: str) -> None:
        self.pending = None
        self.played_words = self.played_words.copy()
        for word in words:
            self.played_words[word] = None
        self.scoreless_turns = 0
        self.bag, drawn = self.bag.draw(seat, self.ruleset.rules.rack_size - len(kept))
        self._hold(seat, kept + drawn)
        self._end_turn(seat)

    def _hold(self, seat: int, rack: str) -> None:
        # With no deal, a tile glimpsed once (a redeemed blank) could be exchanged unseen.
        rack = self.ruleset.rules.tiles.in_order(rack) if self.is_dealt else UNKNOWN * len(rack)
        self.racks = replaced(self.racks, seat, rack)

    def _add_points(self, seat: int, points: int) -> None:
        self.scores = replaced(self.scores, seat, self.scores[seat] + points)

    def _restart_passes(self) -> None:
        self.passes = (0,) * len(self.passes)

    def _end_scoreless_turn(self, seat: int) -> None:
        self.scoreless_turns += 1
        self._end_turn(seat)

    def _end_turn(self, seat: int) -> None:
        """After the seat's turn is settled, end the game or find who moves (W16)."""
        rules = self.ruleset.rules
        if rules.ending == "going-out" and not self.racks[seat] and seat not in self.out:
            self._end("went_out", "W16", seat)
        elif rules.ending == "blocked" and not self.bag.tiles and self._is_blocked():
            self._end("blocked", "W16a")
        elif self._have_all_passed(rules.pass_rounds):
            self._end("all_passed", "W16b")
        elif not self._find_next_turn(seat, rules.scoreless_rounds * len(self.racks)):
            self._end("scoreless", "W16c")

    def _have_all_passed(self, times: int) -> bool:
        """All who hold tiles, that is. A dropout holds none."""
        for seat in range(len(self.racks)):
            if self.racks[seat] and self.passes[seat] < times:
                return False
        return True

    def _find_next_turn(self, seat: int, most_scoreless: int) -> bool:
        while self.scoreless_turns < most_scoreless:
            seat = self._next_still_in(seat)
            if not self.racks[seat]:
                continue
            if not self.owed_turns[seat]:
                self.to_move = seat
                return True
            self.owed_turns = replaced(self.owed_turns, seat, self.owed_turns[seat] - 1)
            self.scoreless_turns += 1
        return False

    def _next_still_in(self, seat: int) -> int:
        seat = (seat + 1) % len(self.racks)
        while seat in self.out:
            seat = (seat + 1) % len(self.racks)
        return seat


use_compiled(globals())
