"""The forms that create and change a tournament. The hall decides who may."""

from itertools import takewhile

from starlette.responses import Response

from turnhall.client import Refused
from turnhall.client.protos import settings_message
from turnhall.games.registry import built_in_rulesets
from turnhall.tournaments.plan import (
    FORMATS,
    LADDER,
    MAX_STAGES,
    SINGLE_ELIMINATION,
    SWISS,
    Plan,
    Stage,
)
from turnhall.tournaments.settings import Settings, clock_of, default_openings
from turnhall.v1 import tournaments_pb2
from turnhall_services.web.pages.forms import time_ms
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.ruleset_fields import chosen_ruleset
from turnhall_services.web.visit import Fields, Visit

_CHANGES = ("start", "pause", "resume", "finish", "cancel", "archive")


def tournament_form(visit: Visit) -> Response:
    visit.require_organizer("hold a tournament")
    stages = len(_stage_prefixes(visit.form))
    return render(
        visit, "new_tournament.html", formats=FORMATS, stages=stages, max_stages=MAX_STAGES
    )


def create(visit: Visit) -> Response:
    form, ruleset = visit.form, chosen_ruleset(visit.form)
    request = tournaments_pb2.CreateTournamentRequest(
        request_id=form.text("request_id"),
        settings=settings_message(_settings(form, built_in_rulesets()[ruleset.name]), ruleset),
        entries=[tournaments_pb2.Entry(bot=line) for line in form.lines("bots")],
        seed=form.text("seed"),
        start=form.flag("start"),
    )
    return _show(visit.hall.tournaments.CreateTournament(request).tournament)


def _settings(form: Fields, game: str) -> Settings:
    """The hall checks them. A field that the form hides is not read."""
    prefixes, is_open = _stage_prefixes(form), form.flag("open_entry")
    stages = tuple(_stage(form, each, is_last=each == prefixes[-1]) for each in prefixes)
    plan = Plan(stages, form.number("seats", 2))
    return Settings(
        name=form.text("name"),
        description=form.text("description").replace("\r\n", "\n"),
        plan=plan,
        clock=clock_of(
            form.number("move_time_ms", least=1),
            form.number("bank_ms"),
            form.number("increment_ms"),
        ),
        start_time_ms=form.number("start_time_ms"),
        memory_mb=form.number("memory_mb"),
        openings=form.number("openings", default_openings(game, repeats_pairings=plan.is_ladder)),
        pace_ms=form.number("pace_ms"),
        games_per_hour=form.number("games_per_hour") if plan.is_ladder else 0,
        open_entry=is_open,
        entries_per_author=form.number("entries_per_author") if is_open else 0,
        deadline_ms=time_ms(form, "deadline"),
        starts_ms=time_ms(form, "starts"),
        allow_remote=not form.flag("no_remote"),
        rated=not form.flag("unrated"),
        entrants_only=form.flag("entrants_only"),
    )


def _stage_prefixes(form: Fields) -> list[str]:
    """How the names of each stage's fields begin. The first stage's have no prefix."""
    later = (f"stages.{index}." for index in range(1, MAX_STAGES))
    return ["", *takewhile(lambda prefix: f"{prefix}format" in form.values, later)]


def _stage(form: Fields, prefix: str, *, is_last: bool) -> Stage:
    chosen = form.choice(f"{prefix}format", FORMATS)
    # The first stage's own pace has another name than the tournament's.
    pace = f"{prefix or 'stages.0.'}pace_ms"
    has_own_pace = form.text(pace) and (prefix or not is_last)
    return Stage(
        chosen,
        games=form.number(f"{prefix}games", 2, 1),
        rounds=form.number(f"{prefix}rounds") if chosen == SWISS else 0,
        third_place=chosen == SINGLE_ELIMINATION and form.flag(f"{prefix}third_place"),
        groups=1 if chosen == LADDER else form.number(f"{prefix}groups", 1, 1),
        advance=0 if is_last else form.number(f"{prefix}advance"),
        pace_ms=form.number(pace) if has_own_pace else None,
        hold=form.flag(f"{prefix}hold"),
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
    visit.hall.tournaments.WithdrawBot(request)
    try:
        return _show(visit.report.tournament)
    except Refused:
        # It is for its entrants, and that was the author's last bot in it.
        return see("/tournaments")


def _show(tournament: tournaments_pb2.Tournament) -> Response:
    return see(f"/tournaments/{tournament.id}")
