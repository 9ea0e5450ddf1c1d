"""A position in the word game, and what each move does to it."""

from collections.abc import Iterator
from copy import copy
from typing import TypeVar

from msgspec.structs import replace

from turnhall.gamekit import Json, Refusal, Ruling, ScoreLine, WordScore
from turnhall.games.words.play import choices, turns, views
from turnhall.games.words.play.fields import Pending, StateFields
from turnhall.games.words.rules import racks
from turnhall.games.words.rules.bag import Bag
from turnhall.games.words.rules.core import placement, scoring
from turnhall.games.words.rules.notation import Exchange, Placement, parse_move, redemption_prefix
from turnhall.games.words.rules.tiles import BLANK, UNKNOWN

_Item = TypeVar("_Item")


def _with(items: tuple[_Item, ...], seat: int, item: _Item) -> tuple[_Item, ...]:
    changed = list(items)
    changed[seat] = item
    return tuple(changed)


class WordsState(StateFields):
    """`play` changes a copy, which nobody sees unless the move is accepted (G2)."""

    def play(self, seat: int, move: str) -> tuple["WordsState", Ruling]:
        if self.outcome is not None:
            raise Refusal("GAME_OVER", "G1", "the game is over.")
        if seat != self.to_move:
            raise Refusal("NOT_YOUR_TURN", "G1", "it is another player's turn.")
        parsed = parse_move(move)
        after = object.__new__(WordsState)
        after.__dict__ = self.__dict__.copy()
        if isinstance(parsed, Placement) and self.pending is None:
            return after, after._place(seat, parsed)
        if parsed == "resign":
            return after, after._resign(seat)
        if self.pending is not None:
            if parsed == "accept":
                after._ask_next(self.pending)
                return after, after._ruling(seat, "accept", "accepted", "W15")
            if parsed == "challenge":
                return after, after._challenge(seat, self.pending)
            raise Refusal(
                "ANSWER_EXPECTED", "W15", f"accept or challenge {self.pending.move} first."
            )
        if isinstance(parsed, Exchange):
            return after, after._exchange(seat, parsed)
        if parsed == "pass":
            after.passes = _with(self.passes, seat, self.passes[seat] + 1)
            after._end_scoreless_turn(seat)
            return after, after._ruling(seat, "pass", "passed", "W6")
        raise Refusal("NOTHING_TO_CHALLENGE", "W15", f"there is no placement to {parsed} now.")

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

    def _place(self, seat: int, parsed: Placement) -> Ruling:
        rules, board, rack = self.ruleset.rules, self.board, self.racks[seat]
        redeemed: placement.Tiles = {}
        if parsed.redeem:
            board, rack, redeemed = racks.redeemed(
                rules, board, rack, self.blank_owners, seat, parsed.redeem
            )
        tiles = placement.new_tiles(rules, board, parsed)
        taken = placement.rack_tiles(rules.tiles, tiles)
        kept = racks.without(rules.tiles, rack, taken, "W2")
        if UNKNOWN in rack:
            racks.check_supply(rules.tiles, board, taken, "NOT_ON_RACK", "W2")
        laid = placement.lay(rules, board, tiles, parsed.down)
        move = laid.move
        if redeemed:
            if rules.redeem == "any" and taken.count(BLANK) < len(redeemed):
                message = "each blank redeemed must be played in this move."
                raise Refusal("CANNOT_REDEEM", "W7", message)
            move = redemption_prefix([rules.layout.names[square] for square in redeemed]) + move
        scored = scoring.score(rules, laid, seat, self.played_words)
        self._restart_passes()
        if rules.checking == "challenge":
            self.pending = Pending(
                seat=seat,
                move=move,
                words=scored.formed,
                points=scored.points,
                squares=tuple(tiles),
                redeemed=tuple(redeemed),
                board_before=self.board,
                rack_before=self.racks[seat],
                blank_owners_before=self.blank_owners,
            )
        elif missing := self.ruleset.missing(scored.formed):
            self._end_scoreless_turn(seat)
            unscored = tuple(WordScore(word.word, word.base, 0) for word in scored.words)
            note = _not_in_lexicon(missing)
            return Ruling(
                seat, move, move, 0, "withdrawn", "W14", self.scores, (), (), unscored, note
            )

        self.board = laid.board
        if BLANK in taken:
            blanks = {at: seat for at, tile in zip(tiles, taken, strict=True) if tile == BLANK}
            self.blank_owners = {**self.blank_owners, **blanks}
        self._add_points(seat, scored.points)
        if self.pending is None:
            self._let_stand(seat, scored.formed, kept)
        else:
            self._hold(seat, kept)
            self._ask_next(self.pending)
        marks = placement.marks(rules, redeemed | tiles)
        points, lines = scored.points, scored.lines
        return Ruling(
            seat, move, move, points, "played", "W8", self.scores, lines, marks, scored.words
        )

    def _ask_next(self, pending: Pending) -> None:
        """W15: ask the next player still in; when all have accepted, the placement stands."""
        self.to_move = turns.next_still_in(self, self.to_move)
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
        turns.end_turn(self, seat)

    def _challenge(self, seat: int, pending: Pending) -> Ruling:
        rules = self.ruleset.rules
        if missing := self.ruleset.missing(pending.words):
            return self._withdraw(seat, pending, _not_in_lexicon(missing))
        lines: tuple[ScoreLine, ...] = ()
        if rules.failed_challenge == "points":
            self._add_points(pending.seat, rules.challenge_points)
            lines = (ScoreLine(pending.seat, rules.challenge_points, "W15", "a failed challenge"),)
            note = "every word is in the lexicon"
        else:
            self.owed_turns = _with(self.owed_turns, seat, self.owed_turns[seat] + 1)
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
        marks = placement.marks(rules, restored | dict.fromkeys(pending.squares, ""))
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
                f"an exchange needs {scoring.counted(rules.rack_size, 'tile')} in the bag,"
                f" and it holds {scoring.counted(len(self.bag.tiles), 'tile')}.",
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
            self.outcome = turns.outcome(self, "resigned", "G3", ())
        elif self.pending is not None:
            self._ask_next(self.pending)
        else:
            turns.end_turn(self, seat)
        return self._ruling(seat, "resign", "resigned", "G3")

    def _hold(self, seat: int, rack: str) -> None:
        # With no deal, a tile glimpsed once (a redeemed blank) could be exchanged unseen.
        rack = self.ruleset.rules.tiles.in_order(rack) if self.is_dealt else UNKNOWN * len(rack)
        self.racks = _with(self.racks, seat, rack)

    def _add_points(self, seat: int, points: int) -> None:
        self.scores = _with(self.scores, seat, self.scores[seat] + points)

    def _restart_passes(self) -> None:
        self.passes = (0,) * len(self.passes)

    def _end_scoreless_turn(self, seat: int) -> None:
        self.scoreless_turns += 1
        turns.end_turn(self, seat)

    def _ruling(self, seat: int, move: str, outcome: str, rule: str) -> Ruling:
        return Ruling(seat, move, move, 0, outcome, rule, self.scores)


def _not_in_lexicon(words: list[str]) -> str:
    if len(words) == 1:
        return f"{words[0]} is not in the lexicon"
    return f"{', '.join(words)} are not in the lexicon"
