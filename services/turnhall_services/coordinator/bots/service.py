"""BotService."""

import asyncio
import hashlib
from collections.abc import AsyncIterator
from functools import partial
from pathlib import Path

from msgspec.structs import replace

from turnhall.bots.bundle import accept_upload
from turnhall.bots.fingerprints import source_hash
from turnhall.bots.manifest import NOT_IN_BOT_NAMES
from turnhall.bots.params import parse_declared
from turnhall.contests.names import contest_of
from turnhall.errors import InputError
from turnhall.files.names import clean_name
from turnhall.games.registry import installed_games, is_available
from turnhall.tournaments.settings import check_range
from turnhall.v1 import bots_pb2 as pb
from turnhall.v1.bots_pb2_grpc import BotServiceServicer
from turnhall_services.coordinator.accounts.making import LOCAL_USER
from turnhall_services.coordinator.bots.bundles import keep_bundle
from turnhall_services.coordinator.bots.deleting import delete_bot
from turnhall_services.coordinator.bots.logs import logs_of
from turnhall_services.coordinator.contests.uploads import TeamUpload
from turnhall_services.lookup.fixtures import find_fixture
from turnhall_services.lookup.posing import refuse_house_name
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.to_proto import version_to_proto, versions_in_full
from turnhall_services.lookup.versions import find_bot, find_version, is_visible
from turnhall_services.rpc.access import Caller, current_caller
from turnhall_services.rpc.paging import page_of
from turnhall_services.rpc.quota import admit_version
from turnhall_services.rpc.uploads import received
from turnhall_services.store import Store
from turnhall_services.store.documents import Role, Version, VersionState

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
        team = TeamUpload(self._store, request.contest, caller) if request.contest else None
        owner, waited_ms = team.owner if team else caller.name, self._waited_ms(request)
        with self._store.bots.receiving(owner, waited_ms) as received_ms:
            bundle = accept_upload(upload, request.file_name, upload.with_name("packed"))
            version = Version(
                owner=caller.name,
                name="" if team else _bot_name(request.name or bundle.manifest.name),
                state=VersionState.PASSED if request.unchecked else VersionState.CHECKING,
                content_hash=bundle.hash,
                size=bundle.size,
                games=bundle.manifest.games,
                language=bundle.manifest.language,
                tools=bundle.manifest.tools,
                has_manifest=True,
                placements=bundle.manifest.placements,
                redemptions=bundle.manifest.redemptions,
                params=bundle.manifest.params,
                unchecked=request.unchecked,
                private=request.unchecked,
                trusted=request.unchecked and caller.name == LOCAL_USER,
                created_ms=received_ms,
            )
            if team:
                version = replace(version, source_hash=source_hash(bundle.path))
                version = team.adopt(version, waited_ms)
            # Asked early too, so that a refusal stores no files.
            if not _to_store(version, team, self._store.bots.versions(version.bot)).number:
                admit_version(caller)(self._store.bots.count(version.owner))
            keep_bundle(self._store, bundle, version.owner, caller)
            return self._add(version, team, caller)

    def _waited_ms(self, request: pb.SubmitBotRequest) -> int:
        site = self._store.accounts.holder_of(request.site_token) if request.site_token else None
        if not (site and site.role is Role.GUEST and request.HasField("sent_time")):
            return 0
        waited_ms = self._store.now_ms() - 1000 * request.sent_time.seconds
        waited_ms -= request.sent_time.nanos // 1_000_000
        return max(0, min(waited_ms, self._store.timings.upload_delay_ms))

    def RegisterRemoteBot(
        self, request: pb.RegisterRemoteBotRequest, _: object
    ) -> pb.RegisterRemoteBotResponse:
        caller = current_caller()
        if not all(map(is_available, request.games)):
            raise InputError(f"a bot's games are among: {', '.join(installed_games())}.")
        team = TeamUpload(self._store, request.contest, caller) if request.contest else None
        version = Version(
            owner=caller.name,
            name="" if team else _bot_name(request.name),
            content_hash=hashlib.sha256(request.SerializeToString()).hexdigest(),
            games=tuple(sorted(set(request.games))),
            placements=check_range("placements", request.placements, _MAX_REMOTE_PLACEMENTS),
            redemptions=request.redemptions,
            params=parse_declared(request.params_json),
            remote=True,
            created_ms=self._store.now_ms(),
        )
        shown = self._add(team.adopt(version) if team else version, team, caller)
        connection = self._store.remote.connect(shown.reference)
        return pb.RegisterRemoteBotResponse(version=shown, connection=connection)

    def _add(self, version: Version, team: TeamUpload | None, caller: Caller) -> pb.BotVersion:
        choose = partial(_to_store, version, team)
        stored = self._store.bots.put(version.owner, version.bot, choose, admit_version(caller))
        self._store.storage.hold(stored)
        return versions_in_full(self._store, [stored], caller)[0]

    def DeleteBot(self, request: pb.DeleteBotRequest, _: object) -> pb.DeleteBotResponse:
        caller, storage = current_caller(), self._store.storage
        owner = find_version(self._store, request.bot, caller).owner
        before = storage.used_bytes(owner)
        deleted = delete_bot(self._store, self._schedules, request.bot, caller)
        after = storage.used_bytes(owner)
        return pb.DeleteBotResponse(
            versions=[version.reference for version in deleted],
            freed_bytes=max(0, before - after),
            stored_bytes=after,
        )

    def ListBots(self, request: pb.ListBotsRequest, _: object) -> pb.ListBotsResponse:
        (place, size), response = page_of(request), pb.ListBotsResponse()
        user, caller = self._store.accounts.get(request.owner), current_caller()
        owner = user.name if user else request.owner

        def is_listed(version: Version) -> bool:
            # A contest's page lists its bots.
            if contest_of(version.owner) and not (owner and caller.may_see_source_of(owner)):
                return False
            return version.state is not VersionState.DELETED and is_visible(version, caller)

        while found := self._store.bots.newest_of(owner, place, size + 1):
            for newest in found:
                versions = [newest] if is_listed(newest) else self._store.bots.versions(newest.bot)
                if listed := [*filter(is_listed, versions)]:
                    if len(response.bots) == size:
                        response.next_page_token = str(place)
                        return response
                    response.bots.append(version_to_proto(listed[-1]))
                    if caller.may_see_source_of(newest.owner) and not listed[-1].remote:
                        response.bots[-1].bundle_hash = listed[-1].content_hash
                place += 1
        return response

    def GetBot(self, request: pb.GetBotRequest, _: object) -> pb.GetBotResponse:
        caller = current_caller()
        bot = find_bot(self._store, request.bot, caller)
        versions = [bot.pinned] if bot.pinned else bot.versions[::-1]
        return pb.GetBotResponse(versions=versions_in_full(self._store, versions, caller))

    def GetLogs(self, request: pb.GetLogsRequest, _: object) -> pb.GetLogsResponse:
        caller = current_caller()
        fixture = find_fixture(self._schedules, request.match_id, caller)
        return pb.GetLogsResponse(logs=logs_of(self._store, fixture, caller))


def _bot_name(text: str) -> str:
    name = clean_name(text, "a bot's name", forbidden=NOT_IN_BOT_NAMES)
    refuse_house_name(name)
    if name in (".", ".."):
        raise InputError(f'a bot can\'t be called "{name}".')
    return name


def _to_store(version: Version, team: TeamUpload | None, earlier: list[Version]) -> Version:
    """The version itself, unless an earlier one has the same files and can stand for it."""
    kept = [other for other in earlier if other.state is not VersionState.DELETED]
    if version.unchecked:
        fit = [o for o in kept if o.state is VersionState.PASSED and o.trusted >= version.trusted]
    elif kept and kept[-1].private and kept[-1].content_hash == version.content_hash:
        # Its author tried it out first, and now submits it.
        return replace(version, number=kept[-1].number)
    else:
        # Submitting old files again must make a new version, since entries play the newest.
        submitted = [other for other in kept if not other.unchecked]
        fit = [other for other in submitted[-1:] if other.state is not VersionState.FAILED]
    stored = next((other for other in fit if other.content_hash == version.content_hash), version)
    if team:
        team.admit(version, earlier, is_new=not stored.number)
    return stored
