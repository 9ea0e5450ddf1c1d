"""A position in the word game: what it shows, and the moves other than a placement."""

from collections.abc import Iterator
from copy import copy

from msgspec.structs import replace

from turnhall.gamekit import Json, Refusal, Ruling, ScoreLine, State
from turnhall.games.words.play import choices, ending, views
from turnhall.games.words.play.fields import Pending
from turnhall.games.words.play.position import Position, not_in_lexicon, replaced
from turnhall.games.words.rules import racks
from turnhall.games.words.rules.bag import Bag
from turnhall.games.words.rules.notation import Exchange, Move
from turnhall.games.words.rules.placement import as_marks
from turnhall.games.words.rules.scoring import counted
from turnhall.games.words.rules.tiles import UNKNOWN


class WordsState(Position, State):
    __slots__ = ()

    def view(self, seat: int | None, hints: int = 0) -> Json:
        return views.view(self, seat, hints)

    def thorough_view(self, seat: int, hints: int) -> Json:
        return views.view(self, seat, hints, with_redemptions=True)

    def guess(self, key: bytes) -> "WordsState":
        """The tiles that this seat can't see are dealt to the other racks, and the rest bagged."""
        tile_set, pending = self.ruleset.rules.tiles, self.pending
        known = "".join(self.racks).replace(UNKNOWN, "")
        bag, hands = Bag(tile_set, racks.unseen_tiles(tile_set, self.board, known), key), []
        for seat, rack in enumerate(self.racks):
            bag, drawn = bag.draw(seat, rack.count(UNKNOWN))
            hands.append(tile_set.in_order(rack.replace(UNKNOWN, "") + drawn))
        # A dropout's tiles have left the game.
        bag, _ = bag.draw(0, len(bag.tiles) - len(self.bag.tiles))
        after = copy(self)
        after.bag, after.racks, after.is_dealt = bag, tuple(hands), True
        if pending and UNKNOWN in self.racks[pending.seat] + pending.rack_before:
            held = racks.before_placing(
                tile_set, hands[pending.seat], self.board, pending.squares, pending.redeemed
            )
            after.pending = replace(pending, rack_before=tile_set.in_order(held))
        return after

    def legal_moves(self) -> Iterator[str]:
        """Of the placements, those whose words are all in the lexicon."""
        return choices.legal_moves(self)

    def draw(self, seat: int | None) -> str:
        return views.draw(self, seat)

    def idle_move(self) -> str:
        return "pass" if self.pending is None else "accept"

    def holdings(self) -> tuple[str, ...]:
        """The racks, with `*` for a tile that isn't known."""
        return self.racks

    def draws(self) -> str | None:
        return self.bag.drawn if self.bag.drawn.strip(UNKNOWN) else None

    def skipped_checks(self) -> tuple[str, ...]:
        if self.is_dealt:
            return ()
        blocked = ("W16a",) if self.ruleset.rules.ending == "blocked" else ()
        return ("the rack checks", *blocked, "W18")

    def _play_other(self, seat: int, move: Move) -> Ruling:
        if move == "resign":
            return self._resign(seat)
        if self.pending is not None:
            if move == "accept":
                self._ask_next(self.pending)
                return self._ruling(seat, "accept", "accepted", "W15")
            if move == "challenge":
                return self._challenge(seat, self.pending)
            raise Refusal(
                "ANSWER_EXPECTED", "W15", f"accept or challenge {self.pending.move} first."
            )
        if isinstance(move, Exchange):
            return self._exchange(seat, move)
        if move == "pass":
            self.passes = replaced(self.passes, seat, self.passes[seat] + 1)
            self._end_scoreless_turn(seat)
            return self._ruling(seat, "pass", "passed", "W6")
        raise Refusal("NOTHING_TO_CHALLENGE", "W15", f"there is no placement to {move} now.")

    def _is_blocked(self) -> bool:
        return ending.is_blocked(self)

    def _end(self, reason: str, rule: str, went_out: int | None = None) -> None:
        self.outcome = ending.outcome(self, reason, rule, ending.rack_lines(self, went_out))

    def _challenge(self, seat: int, pending: Pending) -> Ruling:
        rules = self.ruleset.rules
        if missing := self.ruleset.missing(pending.words):
            return self._withdraw(seat, pending, not_in_lexicon(missing))
        lines: tuple[ScoreLine, ...] = ()
        if rules.failed_challenge == "points":
            self._add_points(pending.seat, rules.challenge_points)
            lines = (ScoreLine(pending.seat, rules.challenge_points, "W15", "a failed challenge"),)
            note = "every word is in the lexicon"
        else:
            self.owed_turns = replaced(self.owed_turns, seat, self.owed_turns[seat] + 1)
            note = "every word is in the lexicon, so the challenger misses a turn"
        self._let_stand(pending.seat, pending.words, self.racks[pending.seat])
        move = "challenge"
        return Ruling(seat, move, move, 0, "dismissed", "W15", self.scores, lines, note=note)

    def _withdraw(self, challenger: int, pending: Pending, note: str) -> Ruling:
        rules = self.ruleset.rules
        self.pending = None
        self.board = pending.board_before
        self.blank_owners = pending.blank_owners_before
        self._hold(pending.seat, pending.rack_before)
        self._add_points(pending.seat, -pending.points)
        self._end_scoreless_turn(pending.seat)
        lines = (ScoreLine(pending.seat, -pending.points, "W14", f"{pending.move} withdrawn"),)
        restored = {square: self.board[square] for square in pending.redeemed}
        marks = as_marks(rules, restored | dict.fromkeys(pending.squares, ""))
        move = "challenge"
        return Ruling(
            challenger, move, move, 0, "upheld", "W15", self.scores, lines, marks, (), note
        )

    def _exchange(self, seat: int, exchange: Exchange) -> Ruling:
        rules = self.ruleset.rules
        given, kept = racks.exchanged(rules, self.board, self.racks[seat], exchange)
        if len(self.bag.tiles) < rules.rack_size:
            raise Refusal(
                "BAG_TOO_SMALL",
                "W6",
                f"an exchange needs {counted(rules.rack_size, 'tile')} in the bag,"
                f" and it holds {counted(len(self.bag.tiles), 'tile')}.",
            )
        self.bag, drawn = self.bag.draw(seat, len(given), returned=given)
        self._hold(seat, kept + drawn)
        self._restart_passes()
        self._end_scoreless_turn(seat)
        public = f"exchange {len(given)}"
        move = public if UNKNOWN in given else f"exchange {given}"
        return Ruling(seat, move, public, 0, "exchanged", "W6", self.scores)

    def _resign(self, seat: int) -> Ruling:
        self.out += (seat,)
        self._hold(seat, "")
        self._restart_passes()
        if len(self.out) == len(self.scores) - 1:
            self.pending = None
            self.outcome = ending.outcome(self, "resigned", "G3", ())
        elif self.pending is not None:
            self._ask_next(self.pending)
        else:
            self._end_turn(seat)
        return self._ruling(seat, "resign", "resigned", "G3")

    def _ruling(self, seat: int, move: str, outcome: str, rule: str) -> Ruling:
        return Ruling(seat, move, move, 0, outcome, rule, self.scores)
