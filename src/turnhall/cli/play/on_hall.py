"""Where `play` holds a match with a submitted bot: on the hall, as a friendly match."""

import contextlib
import os
import secrets
import time
from collections.abc import Iterator, Sequence
from pathlib import Path

from msgspec.structs import asdict

from turnhall.bots.bundle import pack
from turnhall.bots.needs import waits_for_text
from turnhall.bots.params import given_values, split_settings, with_settings
from turnhall.cli.common.options import clean_argument
from turnhall.cli.common.output import notice
from turnhall.cli.play.here import HUMAN, MatchTerms, told_apart
from turnhall.cli.play.screen import Screen
from turnhall.client import HallClient, Refused
from turnhall.client.calls import get_logs, list_workers
from turnhall.client.proto_json import message_dict
from turnhall.client.protos import clock_message, record_from_message
from turnhall.client.transfers import send_ruleset, submit_bot
from turnhall.errors import CheckFailed, TurnhallError, Unreachable
from turnhall.gamekit import RESIGN, Deal, Outcome, Ruling, ScoreLine, WordScore
from turnhall.matches.book import Opening
from turnhall.matches.deals import is_guarded
from turnhall.matches.record import CANCELLED, Record
from turnhall.matches.replay import Replay
from turnhall.tournaments.bot_list import names_a_file
from turnhall.v1 import bot_protocol_pb2, bots_pb2, records_pb2
from turnhall.v1 import referee_pb2 as pb
from turnhall_workers.play import TimedMove

_TIMEOUT_S = 30.0
_RETRY_PAUSE_S = 0.25
_MOVED_ON = ("WRONG_MOVE_NUMBER", "GAME_OVER", "CANCELLED")


def play_on_hall(
    client: HallClient,
    terms: MatchTerms,
    seed: int | None,
    bots: Sequence[str],
    screen: Screen,
) -> Record:
    request = pb.CreateMatchRequest(
        request_id=secrets.token_hex(16),
        seats=[_seat(client, bot) for bot in bots],
        ruleset=send_ruleset(client, terms.ruleset),
        clock=clock_message(terms.clock),
        opening=None
        if terms.position == Opening()
        else records_pb2.Opening(**asdict(terms.position)),
        seed="" if seed is None else str(seed),
    )
    created = client.referee.CreateMatch(request)
    _Friendly(client, terms, created, screen).follow()
    record = client.referee.GetRecord(pb.GetRecordRequest(match_id=created.match_id)).record
    return record_from_message(record)


def warn_if_no_worker(client: HallClient) -> None:
    if not list_workers(client):
        notice("The hall has no worker now. A submitted bot's moves wait for one.")


def _seat(client: HallClient, bot: str) -> pb.SeatRequest:
    if bot == HUMAN:
        return pb.SeatRequest(name=HUMAN)
    if names_a_file(bot):
        path, settings = split_settings(bot, os.path.exists)
        bundle = pack(Path(path))
        name = bundle.manifest.name
        given_values(bundle.manifest.params, settings, name)
        version = submit_bot(client, bundle.path, bundle.path.name, name, unchecked=True)
        bot = with_settings(version.reference, settings)
    return pb.SeatRequest(bot=clean_argument(bot))


class _Friendly:
    def __init__(
        self, client: HallClient, terms: MatchTerms, created: pb.CreateMatchResponse, screen: Screen
    ) -> None:
        self._client = client
        self._ruleset, self._position = terms.ruleset, terms.position
        self._id = created.match_id
        self._screen = screen
        self._tokens = {self._seen_by(t).seat: t for t in created.seat_tokens if t}
        self._moves: list[tuple[int, str]] = []

    def follow(self) -> None:
        for index, match in enumerate(self._updates()):
            if not index:
                self._begin(match)
            logs = self._logs() if match.HasField("outcome") else {}
            self._show_moves(match, logs)
            if match.HasField("outcome"):
                seats = range(len(match.players))
                texts = [logs[seat].log.encode() if seat in logs else b"" for seat in seats]
                self._screen.end(_outcome(match.outcome), texts)
            elif match.cancelled:
                raise CheckFailed(f"an organizer has cancelled match {self._id}. Nobody wins.")
            elif match.error:
                raise Unreachable(f"the hall has stopped the game: {match.error}")
            elif match.to_move in self._tokens:
                self._ask(match)
            elif match.lacking:
                notice(f"No worker can play this game. {waits_for_text(match.lacking)}")

    def _updates(self) -> Iterator[pb.Match]:
        """A lone person watches from their seat. Several watch as viewers between their turns."""
        token = next(iter(self._tokens.values())) if len(self._tokens) == 1 else ""
        lost_at = 0.0
        while True:
            request = pb.WatchMatchRequest(
                match_id=self._id, seat_token=token, after_move=len(self._moves)
            )
            try:
                for reply in self._client.referee.WatchMatch(request):
                    lost_at = 0.0
                    yield reply.match
                return
            except Unreachable:
                lost_at = lost_at or time.monotonic()
                if time.monotonic() - lost_at > _TIMEOUT_S:
                    raise
                time.sleep(_RETRY_PAUSE_S)

    def _begin(self, match: pb.Match) -> None:
        names = told_apart(
            [with_settings(player.bot, player.params) or player.name for player in match.players]
        )
        picture = "" if match.move_count else self._picture(match)
        self._screen.begin(self._ruleset.name, names, list(self._tokens), picture)

    def _show_moves(self, match: pb.Match, logs: dict[int, bots_pb2.BotLog]) -> None:
        for ruling in match.rulings:
            self._moves.append((ruling.seat, ruling.move))
        pictures = self._pictures(match) if match.rulings else []
        for ruling, picture in zip(match.rulings, pictures, strict=True):
            if ruling.forfeit == CANCELLED:
                break
            seat = ruling.seat
            detail = logs[seat].detail if seat in logs else "its owner can see why."
            played = TimedMove(
                seat, ruling.move, ruling.time_ms, ruling.remark, ruling.forfeit, detail
            )
            self._screen.move(_ruling(ruling), played, picture)

    def _pictures(self, match: pb.Match) -> list[str]:
        """Moves come in batches, and with secrets only a batch's last position is known."""
        count = len(match.rulings)
        if is_guarded(self._ruleset):
            if self._tokens or not match.key or count < match.move_count:
                return [""] * (count - 1) + [self._picture(match)]
            deal = self._position.deal(bytes.fromhex(match.key))
        else:
            deal = Deal()
        replay = Replay(self._ruleset.start(len(match.players), deal)).play(self._moves)
        return [
            state.draw(None if state.outcome else state.to_move) for state in replay.states[-count:]
        ]

    def _picture(self, match: pb.Match) -> str:
        if match.view_json:
            return match.text
        # A typed view leaves out a message that is unset, where a bot's view has null.
        view = {"pending": None} | message_dict(getattr(match, self._ruleset.game))
        state = self._ruleset.restore(max(0, match.seat), match.scores, view)
        return state.draw(match.seat if match.seat >= 0 else None)

    def _ask(self, match: pb.Match) -> None:
        token = self._tokens[match.to_move]
        seen = self._seen_by(token)
        picture, legal = self._picture(seen), [each.move for each in seen.legal]
        while True:
            try:
                move = self._screen.ask(match.to_move, picture, legal)
            except KeyboardInterrupt:
                # Resign, or the hall would list the match as live for days.
                with contextlib.suppress(TurnhallError):
                    self._submit(match, token, RESIGN)
                raise
            refusal = self._submit(match, token, move)
            if not refusal.reason or refusal.reason in _MOVED_ON:
                return
            self._screen.refused(refusal.reason, refusal.rule, refusal.message)

    def _submit(self, match: pb.Match, token: str, move: str) -> records_pb2.Refusal:
        request = pb.SubmitMoveRequest(
            match_id=self._id,
            seat_token=token,
            move=bot_protocol_pb2.Move(notation=move),
            after_move=match.move_count,
        )
        deadline = time.monotonic() + _TIMEOUT_S
        while True:
            try:
                return self._client.referee.SubmitMove(request).refusal
            except Unreachable:
                if time.monotonic() > deadline:
                    raise
                time.sleep(_RETRY_PAUSE_S)

    def _seen_by(self, token: str) -> pb.Match:
        request = pb.GetMatchRequest(match_id=self._id, seat_token=token)
        return self._client.referee.GetMatch(request).match

    def _logs(self) -> dict[int, bots_pb2.BotLog]:
        try:
            return get_logs(self._client, self._id)
        except Refused:
            return {}


def _lines(lines: Sequence[records_pb2.ScoreLine]) -> tuple[ScoreLine, ...]:
    return tuple(ScoreLine(line.seat, line.points, line.rule, line.label) for line in lines)


def _ruling(message: records_pb2.Ruling) -> Ruling:
    """The hall has already hidden what this viewer may not see."""
    return Ruling(
        seat=message.seat,
        move=message.move,
        public_move=message.move,
        points=message.points,
        outcome=message.outcome,
        rule=message.rule,
        scores=tuple(message.scores),
        lines=_lines(message.lines),
        words=tuple(WordScore(word.word, word.base, word.points) for word in message.words),
        note=message.note,
    )


def _outcome(message: records_pb2.Outcome) -> Outcome:
    return Outcome(
        reason=message.reason,
        rule=message.rule,
        scores=tuple(message.scores),
        winners=tuple(message.winners),
        ranks=tuple(message.ranks),
        spreads=(),
        lines=_lines(message.lines),
    )
