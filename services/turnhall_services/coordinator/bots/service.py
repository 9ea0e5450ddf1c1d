"""BotService."""

import asyncio
import hashlib
from collections.abc import AsyncIterator, Sequence
from pathlib import Path

from turnhall.bots.bundle import accept_upload
from turnhall.bots.manifest import NOT_IN_BOT_NAMES
from turnhall.client.protos import timestamp, to_proto
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.games.registry import installed_games
from turnhall.runtime.limits import KB, limit
from turnhall.tournaments.settings import check_range
from turnhall.v1 import bots_pb2 as pb
from turnhall.v1.bots_pb2_grpc import BotServiceServicer
from turnhall_services.coordinator.accounts.service import LOCAL_USER
from turnhall_services.lookup.fixtures import Fixture, find_fixture
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import player_to_proto
from turnhall_services.lookup.versions import find_bot
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.errors import NotAllowed
from turnhall_services.rpc.paging import page_of
from turnhall_services.rpc.quota import check_quota
from turnhall_services.rpc.uploads import received
from turnhall_services.store import Store
from turnhall_services.store.documents import MoveLog, Version, VersionState
from turnhall_services.store.files import Shelf

# The referee itself finds a remote bot's placements.
_MAX_REMOTE_PLACEMENTS = 1000


class BotService(BotServiceServicer):
    def __init__(self, store: Store, schedules: Schedules) -> None:
        self._store = store
        self._schedules = schedules

    async def SubmitBot(
        self, requests: AsyncIterator[pb.SubmitBotRequest], _: object
    ) -> pb.SubmitBotResponse:
        async with received(requests, "upload_mb") as (first, path):
            version = await asyncio.to_thread(self._accept, first, path, current_caller())
        return pb.SubmitBotResponse(version=version)

    def _accept(self, request: pb.SubmitBotRequest, upload: Path, caller: Caller) -> pb.BotVersion:
        bundle = accept_upload(upload, request.file_name, upload.with_name("packed"))
        manifest = bundle.manifest
        version = Version(
            owner=caller.name,
            name=_bot_name(request.name or manifest.name),
            state=VersionState.PASSED if request.unchecked else VersionState.CHECKING,
            content_hash=bundle.hash,
            size=bundle.size,
            games=manifest.games,
            language=manifest.language,
            unchecked=request.unchecked,
            trusted=request.unchecked and caller.name == LOCAL_USER,
            created_ms=self._store.now_ms(),
        )
        if not _twin(version, self._store.bots.versions(version.bot)):
            check_quota(self._store, caller, bundle.size, versions=1)
        if not self._store.files.exists(Shelf.BUNDLES, bundle.hash):
            self._store.files.write(Shelf.BUNDLES, bundle.hash, bundle.path)
        return self._add(version, caller)

    def RegisterRemoteBot(
        self, request: pb.RegisterRemoteBotRequest, _: object
    ) -> pb.RegisterRemoteBotResponse:
        caller = current_caller()
        if not set(request.games) <= installed_games().keys():
            raise InputError(f"a bot's games are among: {', '.join(installed_games())}.")
        version = Version(
            owner=caller.name,
            name=_bot_name(request.name),
            content_hash=hashlib.sha256(request.SerializeToString()).hexdigest(),
            games=tuple(sorted(set(request.games))),
            placements=check_range("placements", request.placements, _MAX_REMOTE_PLACEMENTS),
            remote=True,
            created_ms=self._store.now_ms(),
        )
        if not _twin(version, self._store.bots.versions(version.bot)):
            check_quota(self._store, caller, 0, versions=1)
        shown = self._add(version, caller)
        connection = self._store.remote.connect(shown.reference)
        return pb.RegisterRemoteBotResponse(version=shown, connection=connection)

    def _add(self, version: Version, caller: Caller) -> pb.BotVersion:
        stored = self._store.bots.add(version, lambda earlier: _twin(version, earlier))
        return self._to_proto_in_full([stored], caller)[0]

    def ListBots(self, request: pb.ListBotsRequest, _: object) -> pb.ListBotsResponse:
        page = page_of(request)
        user = self._store.accounts.get(request.owner)
        owner = user.name if user else request.owner
        versions, token = page.trim(self._store.bots.newest_of(owner, page.start, page.size + 1))
        return pb.ListBotsResponse(bots=map(_version_to_proto, versions), next_page_token=token)

    def GetBot(self, request: pb.GetBotRequest, _: object) -> pb.GetBotResponse:
        bot = find_bot(self._store, request.bot)
        versions = [bot.pinned] if bot.pinned else bot.versions[::-1]
        return pb.GetBotResponse(versions=self._to_proto_in_full(versions, current_caller()))

    def _to_proto_in_full(self, versions: Sequence[Version], caller: Caller) -> list[pb.BotVersion]:
        shown = [_version_to_proto(version) for version in versions]
        if caller.may_see_source_of(versions[0].owner):
            outputs = self._store.bots.check_outputs(versions)
            for message, version, output in zip(shown, versions, outputs, strict=True):
                message.bundle_hash = "" if version.remote else version.content_hash
                message.check_output = output
        return shown

    def GetLogs(self, request: pb.GetLogsRequest, _: object) -> pb.GetLogsResponse:
        caller = current_caller()
        fixture = find_fixture(self._schedules, request.match_id, caller)
        seats = [
            seat
            for seat in range(len(fixture.entrants))
            if (version := fixture.player(seat).version) and caller.may_see_source_of(version.owner)
        ]
        if not seats:
            raise NotAllowed("only its owner and the organizers see a bot's logs.")
        log = fixture.open_log(self._store, "the logs wait")
        return pb.GetLogsResponse(logs=[self._log_of(fixture, log, seat) for seat in seats])

    def _log_of(self, fixture: Fixture, log: MoveLog, seat: int) -> pb.BotLog:
        pieces = [self._store.files.read(Shelf.LOGS, name) for s, name in log.logs if s == seat]
        text = b"".join(piece or b"" for piece in pieces)[-limit("bot_log_kb") * KB :]
        shown = pb.BotLog(
            seat=seat,
            player=player_to_proto(fixture.player(seat), fixture.entrants[seat]),
            log=text.decode(errors="replace"),
            expired=None in pieces,
        )
        for note in log.notes:
            if note.forfeit and log.seats[note.index] == seat:
                shown.forfeit, shown.detail = note.forfeit, note.detail
                shown.forfeit_move = note.index + 1
        return shown


def _bot_name(text: str) -> str:
    name = clean_name(text, "a bot's name", forbidden=NOT_IN_BOT_NAMES)
    if name in (".", ".."):
        raise InputError(f'a bot can\'t be called "{name}".')
    return name


def _twin(version: Version, earlier: list[Version]) -> Version | None:
    """An earlier version that this one would only repeat.

    Submitting old files again must make a new version, since entries play the newest.
    """
    alike = [other for other in earlier if other.unchecked == version.unchecked]
    if not version.unchecked:
        alike = [other for other in alike[-1:] if other.state is not VersionState.FAILED]
    return next((other for other in alike if other.content_hash == version.content_hash), None)


def _version_to_proto(version: Version) -> pb.BotVersion:
    return to_proto(
        pb.BotVersion,
        version,
        reference=version.reference,
        version=version.number,
        state=f"VERSION_STATE_{version.state.name}",
        create_time=timestamp(version.created_ms),
    )
