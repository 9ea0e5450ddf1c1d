"""Turns a tournament file into the request that creates it."""

import hashlib
import secrets
from collections.abc import Sequence

from turnhall.bots.params import split_settings, with_settings
from turnhall.client.errors import Refused
from turnhall.client.hall import HallClient
from turnhall.client.protos import clock_message, ruleset_message, settings_message
from turnhall.client.transfers import send_ruleset
from turnhall.errors import TurnhallError
from turnhall.tournaments.file import TournamentFile, placed
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb


def create_request(
    client: HallClient, file: TournamentFile, references: Sequence[str] | None = None
) -> pb.CreateTournamentRequest:
    """`references` stand for the file's bots, once those that are paths have been uploaded."""
    references = references or [bot.reference for bot in file.bots]
    return pb.CreateTournamentRequest(
        request_id=secrets.token_hex(16),
        settings=settings_message(
            file.settings, send_ruleset(client, file.ruleset), with_book=True
        ),
        entries=[
            pb.Entry(
                bot=reference and with_settings(reference, bot.settings),
                name=bot.name,
                clock=clock_message(bot.clock) if bot.clock else None,
            )
            for bot, reference in zip(file.bots, references, strict=True)
        ],
        seed=file.settings.seed,
    )


def resume_key(
    client: HallClient, file: TournamentFile, request: pb.CreateTournamentRequest
) -> str:
    """The same while the settings and the bots are, whatever else in the file is edited."""
    same = pb.CreateTournamentRequest(settings=request.settings, seed=request.seed)
    same.settings.ClearField("description")
    if file.settings.comparison:
        same.settings.stages[0].ClearField("games")
    # A ladder takes new versions as it goes, and open entry takes them until it starts.
    fixes_versions = not (file.settings.plan.is_ladder or request.settings.open_entry)
    for entry in request.entries:
        bot, settings = split_settings(entry.bot, lambda _: False)
        same.entries.append(entry)
        if fixes_versions and "/" in bot and "@" not in bot:
            version = _version_to_play(client, bot, file.ruleset.game)
            same.entries[-1].bot = with_settings(version, settings)
    return hashlib.sha256(same.SerializeToString(deterministic=True)).hexdigest()


def former_resume_key(
    client: HallClient, file: TournamentFile, request: pb.CreateTournamentRequest
) -> str:
    """The key that the file had before its game's defaults changed; empty if it is the same."""
    if (former := file.recipe.build_former()) is None:
        return ""
    then = pb.CreateTournamentRequest()
    then.CopyFrom(request)
    then.settings.ruleset.CopyFrom(ruleset_message(former))
    return resume_key(client, file, then)


def _version_to_play(client: HallClient, bot: str, game: str) -> str:
    """The start waits for one that is being checked, so that counts as if it had passed."""
    try:
        versions = client.bots.GetBot(bots_pb2.GetBotRequest(bot=bot)).versions
    except Refused:
        # Creating the tournament will say why.
        return bot
    states = (bots_pb2.VERSION_STATE_PASSED, bots_pb2.VERSION_STATE_CHECKING)
    submitted = (v for v in versions if v.state in states and not v.unchecked)
    return next((v.reference for v in submitted if game in v.games or not v.games), bot)


def placed_refusal(file: TournamentFile, refusal: Refused) -> TurnhallError:
    """The hall's refusal, with the line of the bot or the setting that it is about."""
    if refusal.reason in ("NOT_SIGNED_IN", "NOT_ALLOWED"):
        return refusal
    bots = {f"bots.{index}": bot.key for index, bot in enumerate(file.bots)}
    return placed(file.document, bots.get(refusal.field, refusal.field), str(refusal))
