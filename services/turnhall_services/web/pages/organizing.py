"""The forms that create and change a tournament. The hall decides who may."""

from starlette.responses import Response

from turnhall.bots.clock import Clock
from turnhall.client.protos import settings_message
from turnhall.games.registry import built_in_rulesets
from turnhall.tournaments.plan import FORMATS, LADDER, SINGLE_ELIMINATION, SWISS, Plan, Stage
from turnhall.tournaments.settings import DEFAULT_MOVE_TIME_MS, Settings, default_openings
from turnhall.v1 import tournaments_pb2
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.ruleset_fields import chosen_ruleset
from turnhall_services.web.visit import Fields, Visit

_CHANGES = ("start", "pause", "resume", "finish", "cancel", "archive")


def tournament_form(visit: Visit) -> Response:
    visit.require_organizer("hold a tournament")
    return render(visit, "new_tournament.html", formats=FORMATS)


def create(visit: Visit) -> Response:
    form, ruleset = visit.form, chosen_ruleset(visit.form)
    request = tournaments_pb2.CreateTournamentRequest(
        request_id=form.text("request_id"),
        settings=settings_message(_settings(form, built_in_rulesets()[ruleset.name]), ruleset),
        entries=[tournaments_pb2.Entry(bot=line) for line in form.lines("bots")],
        start=form.flag("start"),
    )
    return _show(visit.hall.tournaments.CreateTournament(request).tournament)


def _settings(form: Fields, game: str) -> Settings:
    """The hall checks them."""
    chosen = form.choice("format", FORMATS)
    stage = Stage(
        chosen,
        games=form.number("games", 2),
        rounds=form.number("rounds") if chosen == SWISS else 0,
        third_place=chosen == SINGLE_ELIMINATION and form.flag("third_place"),
    )
    return Settings(
        name=form.text("name"),
        plan=Plan((stage,), form.number("seats", 2)),
        clock=Clock(form.number("move_time_ms", DEFAULT_MOVE_TIME_MS, 1)),
        openings=form.number("openings", default_openings(game, repeats_pairings=chosen == LADDER)),
        pace_ms=form.number("pace_ms"),
        games_per_hour=form.number("games_per_hour") if chosen == LADDER else 0,
        open_entry=form.flag("open_entry"),
        rated=not form.flag("unrated"),
        entrants_only=form.flag("entrants_only"),
    )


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
    return _show(visit.hall.tournaments.WithdrawBot(request).tournament)


def _show(tournament: tournaments_pb2.Tournament) -> Response:
    return see(f"/tournaments/{tournament.id}")
