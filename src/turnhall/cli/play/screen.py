"""How `play` shows a match and asks a person. It knows nothing of where the match is played.

So it is given rulings and pictures of the board, never a position with its secrets.
"""

import io
import sys
from collections.abc import Sequence
from typing import TextIO

from turnhall.files.names import printable
from turnhall.gamekit import RESIGN, Outcome, Ruling
from turnhall.matches.verdict import explain
from turnhall_workers.builds.check import forfeit_text
from turnhall_workers.play import TimedMove

_MOVES_LISTED = 100


class Screen:
    """`stream` is None to show nothing. Seats are those of the match last begun."""

    def __init__(self, stream: TextIO | None, *, protocol: bool, logs: bool) -> None:
        self.shows_protocol = protocol
        self._stream = stream
        self._shows_logs = logs
        self._players: Sequence[str] = ()
        self._people: Sequence[int] = ()
        self._moves = 0
        self._picture = ""

    def begin(
        self, ruleset: str, players: Sequence[str], people: Sequence[int], picture: str
    ) -> None:
        """`people` are the seats at this keyboard."""
        self._players, self._people, self._moves = players, people, 0
        # The board shows whose box is whose by these numbers.
        seats = ", ".join(f"{name} ({seat})" for seat, name in enumerate(players))
        self.say(f"{ruleset}: {seats}.")
        self._draw(picture)

    def move(self, ruling: Ruling, played: TimedMove, picture: str) -> None:
        self._moves += 1
        name = self._players[ruling.seat]
        if played.forfeit:
            self.say(f"\n{forfeit_text(name, self._moves, played)}")
        else:
            move = ruling.public_move if self._people else ruling.move
            remark = f" # {played.remark}" if played.remark else ""
            explanation = explain(ruling, self._players)
            self.say(f"\nMove {self._moves}, {move}: {explanation}  [{name}]{remark}")
        self._draw(picture)
        self.say(self._scores(ruling.scores))

    def protocol_line(self, seat: int, to_bot: bool, line: bytes) -> None:
        text = line.decode(errors="backslashreplace")
        self.say(f"{self._players[seat]} {'>' if to_bot else '<'} {text}")

    def end(self, outcome: Outcome, logs: Sequence[bytes] = ()) -> None:
        for name, log in zip(self._players, logs, strict=False):
            if log and self._shows_logs:
                self.say(f"\nThe log of {name}:\n{log.decode(errors='replace').rstrip()}")
        self.say("")
        for line in outcome.lines:
            name = self._players[line.seat]
            self.say(f"At the end: {name} {line.points:+} for {line.label} ({line.rule})")
        winners = " and ".join(self._players[seat] for seat in outcome.winners)
        result = f"{winners} {'wins' if len(outcome.winners) == 1 else 'draw'}"
        reason = outcome.reason.replace("_", " ")
        self.say(f"{self._scores(outcome.scores)}: {result} ({reason}, {outcome.rule}).")

    def ask(self, seat: int, picture: str, legal: Sequence[str] = ()) -> str:
        """Return a person's move. `picture` is their own view. The end of input resigns."""
        if picture != self._picture:
            self._draw(picture)
        if legal:
            more = f", and {len(legal) - _MOVES_LISTED} more" if legal[_MOVES_LISTED:] else ""
            self.say(f"Legal moves: {', '.join(legal[:_MOVES_LISTED])}{more}")
        if isinstance(sys.stdin, io.TextIOWrapper) and sys.stdin.errors != "replace":
            sys.stdin.reconfigure(encoding="utf-8", errors="replace")
        while True:
            self.say(f"{self._players[seat]}, your move: ", end="")
            line = sys.stdin.readline() if sys.stdin else ""
            if not line:
                self.say(RESIGN)
                return RESIGN
            move = line.replace("\ufeff", "").strip()
            if not sys.stdin.isatty():
                self.say(move)
            if move:
                return move

    def refused(self, reason: str, rule: str, message: str) -> None:
        self.say(f"Refused ({reason}, {rule}): {message} Try again, or type {RESIGN}.")

    def say(self, text: str, end: str = "\n") -> None:
        if self._stream is not None:
            print(printable(text), end=end, file=self._stream, flush=True)

    def _draw(self, picture: str) -> None:
        self._picture = picture
        if picture:
            self.say(picture)

    def _scores(self, scores: Sequence[int]) -> str:
        pairs = zip(self._players, scores, strict=True)
        return ", ".join(f"{name} {score}" for name, score in pairs)
