"""Creates a tournament from its file, and takes it through its life."""

import contextlib
import re
from collections.abc import Iterator

from turnhall.bots.bundle import Bundle
from turnhall.bots.manifest import NOT_IN_BOT_NAMES
from turnhall.cli.common.output import notice
from turnhall.cli.common.tournaments.packing import Bundles
from turnhall.client import HallClient, Refused
from turnhall.client.tournament_files import (
    create_request,
    former_resume_key,
    placed_refusal,
    resume_key,
)
from turnhall.client.transfers import submit_bot
from turnhall.errors import Unreachable
from turnhall.tournaments.file import TournamentFile
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb


def upload(client: HallClient, bundle: Bundle, name: str) -> str:
    """Store a bot's files as they are, with no check, and return the version's reference."""
    name = re.sub(rf"[{NOT_IN_BOT_NAMES}]|^\.(?=\.?$)", "-", name)
    return submit_bot(client, bundle.path, bundle.path.name, name, unchecked=True).reference


def create(
    client: HallClient, file: TournamentFile, bundles: Bundles, *, start: bool, resume: bool = False
) -> pb.Tournament:
    """With `resume`, an unfinished tournament of the same settings and bots goes on instead."""
    if bundles:
        _check_versions_exist(client, file)
    try:
        references = [
            upload(client, bundles[bot.path], bot.own_name or bot.name)
            if bot.path
            else bot.reference
            for bot in file.bots
        ]
        request = create_request(client, file, references)
        request.start = start
        if resume:
            request.resume_key = resume_key(client, file, request)
            request.former_resume_key = former_resume_key(client, file, request)
        response = client.tournaments.CreateTournament(request)
    except Refused as refusal:
        raise placed_refusal(file, refusal) from None
    return _resumed(client, response) if resume else response.tournament


def _check_versions_exist(client: HallClient, file: TournamentFile) -> None:
    """Before any upload, which could take a missing version's number and then play itself."""
    for bot in file.bots:
        if not bot.path and "@" in bot.reference:
            try:
                client.bots.GetBot(bots_pb2.GetBotRequest(bot=bot.reference))
            except Refused as refusal:
                raise file.document.error(bot.key, str(refusal)) from None


def create_or_resume(client: HallClient, request: pb.CreateTournamentRequest) -> pb.Tournament:
    return _resumed(client, client.tournaments.CreateTournament(request))


def _resumed(client: HallClient, response: pb.CreateTournamentResponse) -> pb.Tournament:
    tournament = response.tournament
    if response.existed:
        notice(f"Resuming {titled(tournament)}, after {tournament.games:,} games.")
    if tournament.state == pb.TOURNAMENT_STATE_PAUSED:
        return change(client, tournament.id, pb.CHANGE_RESUME)
    return tournament


def titled(tournament: pb.Tournament) -> str:
    return f"{tournament.settings.name} ({tournament.id})"


def is_local(client: HallClient) -> bool:
    """Only a local hall is reached through a socket file."""
    return client.address.startswith("unix:")


def change(client: HallClient, tournament_id: str, step: "pb.Change.ValueType") -> pb.Tournament:
    request = pb.ChangeTournamentRequest(tournament_id=tournament_id, change=step)
    return client.tournaments.ChangeTournament(request).tournament


def stop(client: HallClient, tournament_id: str, step: "pb.Change.ValueType") -> bool:
    """Pause or cancel. False if it is not running: it may have ended just now."""
    try:
        change(client, tournament_id, step)
    except Refused as refusal:
        if refusal.reason != "WRONG_STATE":
            raise
        return False
    return True


@contextlib.contextmanager
def stopped_on_leaving(client: HallClient, step: "pb.Change.ValueType") -> Iterator[list[str]]:
    """Stop the listed tournaments on leaving, so that they don't take a later command's workers."""
    tournament_ids: list[str] = []
    try:
        yield tournament_ids
    finally:
        for tournament_id in tournament_ids:
            try:
                stop(client, tournament_id, step)
            except Unreachable:
                verb = pb.Change.Name(step).removeprefix("CHANGE_").lower()
                notice(f"The hall is away. Later, `turnhall tournament {verb} {tournament_id}`.")


def fetch_report(client: HallClient, tournament_id: str) -> pb.GetTournamentResponse:
    return client.tournaments.GetTournament(pb.GetTournamentRequest(tournament_id=tournament_id))
