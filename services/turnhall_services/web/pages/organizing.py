"""The forms that create and change a tournament. The hall decides who may."""

from starlette.responses import Response

from turnhall.client import Refused
from turnhall.client.protos import settings_message
from turnhall.games.registry import game_of
from turnhall.tournaments.plan import FORMATS
from turnhall.v1 import tournaments_pb2
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.ruleset_fields import chosen_ruleset
from turnhall_services.web.pages.settings_fields import stage_prefixes, tournament_settings
from turnhall_services.web.visit import Visit

_CHANGES = ("start", "pause", "resume", "finish", "cancel", "archive")


def tournament_form(visit: Visit) -> Response:
    visit.require_organizer("hold a tournament")
    stages = len(stage_prefixes(visit.form))
    return render(visit, "new_tournament.html", formats=FORMATS, stages=stages)


def create(visit: Visit) -> Response:
    form, ruleset = visit.form, chosen_ruleset(visit)
    request = tournaments_pb2.CreateTournamentRequest(
        request_id=form.text("request_id"),
        settings=settings_message(tournament_settings(form, game_of(ruleset.name) or ""), ruleset),
        entries=[tournaments_pb2.Entry(bot=line) for line in form.lines("bots")],
        seed=form.text("seed"),
        start=form.flag("start"),
    )
    return _show(visit.hall.tournaments.CreateTournament(request).tournament)


def change(visit: Visit) -> Response:
    step = visit.form.choice("change", _CHANGES)
    request = tournaments_pb2.ChangeTournamentRequest(
        tournament_id=visit.path["tournament_id"],
        change=tournaments_pb2.Change.Value(f"CHANGE_{step.upper()}"),
    )
    return _show(visit.hall.tournaments.ChangeTournament(request).tournament)


def enter(visit: Visit) -> Response:
    request = tournaments_pb2.EnterBotRequest(
        tournament_id=visit.path["tournament_id"],
        entry=tournaments_pb2.Entry(bot=visit.form.text("bot")),
    )
    return _show(visit.hall.tournaments.EnterBot(request).tournament)


def withdraw(visit: Visit) -> Response:
    request = tournaments_pb2.WithdrawBotRequest(
        tournament_id=visit.path["tournament_id"], bot=visit.form.text("bot")
    )
    visit.hall.tournaments.WithdrawBot(request)
    try:
        return _show(visit.report.tournament)
    except Refused:
        # It is for its entrants, and that was the author's last bot in it.
        return see("/tournaments")


def _show(tournament: tournaments_pb2.Tournament) -> Response:
    return see(f"/tournaments/{tournament.id}")
