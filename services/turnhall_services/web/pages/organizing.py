"""The forms that create and change a tournament. The hall decides who may."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.errors import InputError
from turnhall.games.registry import built_in_rulesets, game_named
from turnhall.tournaments.file import default_openings
from turnhall.tournaments.plan import FORMATS, LADDER, SINGLE_ELIMINATION, SWISS
from turnhall.v1 import bot_protocol_pb2, tournaments_pb2
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.ruleset_fields import chosen_ruleset
from turnhall_services.web.visit import Fields, Visit

_CHANGES = ("start", "pause", "resume", "cancel", "archive")


def tournament_form(visit: Visit) -> Response:
    visit.require_user("hold a tournament")
    if not visit.is_organizer:
        raise HTTPException(403, "only an organizer can hold a tournament.")
    return render(visit, "new_tournament.html", formats=FORMATS)


def create(visit: Visit) -> Response:
    request = _from_fields(visit.form)
    request.request_id = visit.form.text("request_id")
    request.start = visit.form.flag("start")
    return _show(visit.hall.tournaments.CreateTournament(request).tournament)


def _from_fields(form: Fields) -> tournaments_pb2.CreateTournamentRequest:
    chosen = form.choice("format", FORMATS)
    stage = tournaments_pb2.Stage(
        format=chosen,
        games=form.number("games", 2),
        rounds=form.number("rounds") if chosen == SWISS else 0,
        third_place=chosen == SINGLE_ELIMINATION and form.flag("third_place"),
        groups=1,
    )
    settings = tournaments_pb2.TournamentSettings(
        name=form.text("name"),
        ruleset=chosen_ruleset(form),
        stages=[stage],
        seats=form.number("seats", 2),
        clock=bot_protocol_pb2.Clock(move_time_ms=form.number("move_time_ms", 1000, 1)),
        openings=_openings(form, is_ladder=chosen == LADDER),
        pace_ms=form.number("pace_ms"),
        open_entry=form.flag("open_entry"),
        unrated=form.flag("unrated"),
        entrants_only=form.flag("entrants_only"),
    )
    entries = [tournaments_pb2.Entry(bot=line) for line in form.lines("bots")]
    return tournaments_pb2.CreateTournamentRequest(settings=settings, entries=entries)


def _openings(form: Fields, *, is_ladder: bool) -> int:
    name = form.choice("game", built_in_rulesets())
    hides = game_named(built_in_rulesets()[name]).has_chance
    openings = form.number("openings", default_openings(hides=hides, is_ladder=is_ladder))
    if openings and hides:
        raise InputError(
            f'{name} has no openings, since its deals already vary. Clear "Opening lines".'
        )
    return openings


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
