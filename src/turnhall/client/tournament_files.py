"""Turns a tournament file into the request that creates it."""

import hashlib
import secrets
from collections.abc import Sequence

from turnhall.client.errors import Refused
from turnhall.client.hall import HallClient
from turnhall.client.protos import stage_message
from turnhall.client.transfers import send_ruleset
from turnhall.errors import TurnhallError
from turnhall.tournaments.file import TournamentFile
from turnhall.v1 import bot_protocol_pb2, bots_pb2
from turnhall.v1 import tournaments_pb2 as pb

_ABOUT_THE_CALLER = ("NOT_SIGNED_IN", "NOT_ALLOWED")


def create_request(
    client: HallClient, file: TournamentFile, references: Sequence[str] | None = None
) -> pb.CreateTournamentRequest:
    """`references` stand for the file's bots, once those that are paths have been uploaded."""
    settings = pb.TournamentSettings(
        name=file.name,
        ruleset=send_ruleset(client, file.ruleset),
        stages=map(stage_message, file.plan.stages),
        seats=file.plan.seats,
        clock=bot_protocol_pb2.Clock(
            move_time_ms=file.move_time_ms, bank_ms=file.bank_ms, increment_ms=file.increment_ms
        ),
        start_time_ms=file.start_time_ms,
        memory_mb=file.memory_mb,
        openings=file.openings,
        pace_ms=file.pace_ms,
        open_entry=file.entry == "open",
        entries_per_author=file.entries_per_author if file.entry == "open" else 0,
        unrated=not file.rated,
        entrants_only=file.visibility == "entrants",
    )
    if file.deadline:
        settings.deadline.FromDatetime(file.deadline)
    references = references or [bot.reference for bot in file.bots]
    return pb.CreateTournamentRequest(
        request_id=secrets.token_hex(16),
        settings=settings,
        entries=[
            pb.Entry(bot=reference, name=bot.name)
            for bot, reference in zip(file.bots, references, strict=True)
        ],
        seed=file.seed or "",
    )


def resume_key(
    client: HallClient, file: TournamentFile, request: pb.CreateTournamentRequest
) -> str:
    """The same while the settings and the bots are, whatever else in the file is edited."""
    same = pb.CreateTournamentRequest(settings=request.settings, seed=request.seed)
    # A ladder takes new versions as it goes, and open entry takes them until it starts.
    fixes_versions = not (file.plan.is_ladder or request.settings.open_entry)
    for entry in request.entries:
        is_unpinned = "/" in entry.bot and "@" not in entry.bot
        bot = _last_passed(client, entry.bot) if fixes_versions and is_unpinned else entry.bot
        same.entries.add(bot=bot, name=entry.name)
    return hashlib.sha256(same.SerializeToString(deterministic=True)).hexdigest()


def _last_passed(client: HallClient, bot: str) -> str:
    try:
        versions = client.bots.GetBot(bots_pb2.GetBotRequest(bot=bot)).versions
    except Refused:
        # Creating the tournament will say why.
        return bot
    return next((v.reference for v in versions if v.state == bots_pb2.VERSION_STATE_PASSED), bot)


def placed(file: TournamentFile, refusal: Refused) -> TurnhallError:
    """The hall's refusal, with the line of the bot or the key that it speaks of."""
    if refusal.reason in _ABOUT_THE_CALLER:
        return refusal
    message, document = str(refusal), file.document
    keys = {f'"{key}"': key for key in document.data} | {"the deadline": "deadline"}
    for bot in reversed(file.bots):
        bare = bot.reference.partition("@")[0]
        mentions = (f'"{bot.reference}"', f'"{bare}"', f"{bare}@", f"{bare} ", f'"{bot.name}"')
        keys |= dict.fromkeys(mentions, bot.key)
    found = [mention for mention in keys if mention in message]
    return document.error(keys[max(found, key=len)] if found else "", message)
