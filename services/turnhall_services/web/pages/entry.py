"""What a tournament's page offers its viewer to enter and to withdraw. The hall decides."""

from typing import NamedTuple

from turnhall.house import HOUSE_REFERENCES
from turnhall.tournaments.plan import LADDER
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.web.lookups import unversioned
from turnhall_services.web.visit import Visit

_BOTS_OFFERED = 500


class EntryOffer(NamedTuple):
    is_open: bool
    """To authors."""
    is_manager: bool
    may_enter: bool
    bots: list[str]
    withdrawable: list[str]


def entry_offer(visit: Visit) -> EntryOffer:
    report, tournament = visit.report, visit.report.tournament
    settings, is_manager = tournament.settings, visit.manages(tournament.contest)
    is_over = tournament.state >= pb.TOURNAMENT_STATE_FINISHED
    if tournament.state == pb.TOURNAMENT_STATE_CREATED:
        takes_bots = not tournament.awaits_checks
    else:
        takes_bots = settings.stages[0].format == LADDER and not is_over
    is_for_authors = settings.open_entry and not (tournament.contest or tournament.past_deadline)
    is_open = takes_bots and is_for_authors
    if not visit.user or is_over or (tournament.contest and not is_manager):
        return EntryOffer(is_open, is_manager, may_enter=False, bots=[], withdrawable=[])

    gone = {row.player.entrant for row in report.standings.rows if row.withdrawn}
    gone.update(report.superseded)
    own = [
        player
        for player in report.entrants
        if player.entrant not in gone and (is_manager or visit.acts_for(player.owner))
    ]
    if is_manager:
        may_enter = takes_bots
        bots = [*HOUSE_REFERENCES, *_bots_for(visit, "")] if may_enter else []
    else:
        may_enter = is_open and not 0 < settings.entries_per_author <= len(own)
        entered = {unversioned(player.bot) for player in own}
        mine = _bots_for(visit, visit.user.name) if may_enter else []
        bots = [bot for bot in mine if bot not in entered]
        may_enter = may_enter and bool(bots or not own)
    return EntryOffer(is_open, is_manager, may_enter, bots, [player.name for player in own])


def _bots_for(visit: Visit, owner: str) -> list[str]:
    """Those of one owner, or of all, that could play in the tournament."""
    settings = visit.report.tournament.settings
    request = bots_pb2.ListBotsRequest(owner=owner, page_size=_BOTS_OFFERED)
    return [
        unversioned(bot.reference)
        for bot in visit.hall.bots.ListBots(request).bots
        # Where the newest version failed, an earlier one may have passed.
        if (not bot.games or settings.ruleset.game in (*bot.games, *bot.failed_games))
        and not (bot.remote and settings.no_remote)
    ]
