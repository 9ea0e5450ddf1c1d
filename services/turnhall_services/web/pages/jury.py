"""The jury's tab. Each form leads to a preview, and the preview's own form confirms it."""

import re
from collections.abc import Callable

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.bots.messages import FORFEIT_CAUSES
from turnhall.client.protos import timestamp
from turnhall.errors import OptionError
from turnhall.tournaments.corrections import MAX_REASON_CHARACTERS
from turnhall.tournaments.editing import Progress
from turnhall.tournaments.plan import LADDER
from turnhall.v1 import jury_pb2 as pb
from turnhall.v1 import tournaments_pb2
from turnhall_services.web.fields import Fields, whole_number
from turnhall_services.web.pages.forms import time_ms
from turnhall_services.web.pages.rendering import see
from turnhall_services.web.pages.tournaments import render_tab
from turnhall_services.web.visit import Visit

Request = pb.CorrectTournamentRequest

_NUMBERS = ("pace_ms", "games_per_hour", "entries_per_author", "memory_mb", "start_time_ms")
_CLOCK = ("move_time_ms", "bank_ms", "increment_ms")
_FLAGS = ("open_entry", "no_remote", "unrated", "entrants_only")
_STAGE_NUMBERS = ("games", "rounds", "groups", "advance")
_STAGE_FLAGS = ("hold", "third_place", "same_deals")


def _page(visit: Visit, template: str, **context: object) -> Response:
    visit.require_user("correct a tournament")
    if not visit.manages(visit.report.tournament.contest):
        raise HTTPException(403, "only an organizer can correct a tournament.")
    path = f"jury/{template}.html"
    return render_tab(visit, "jury", path, max_reason=MAX_REASON_CHARACTERS, **context)


def tab(visit: Visit) -> Response:
    if visit.path.get("kind") == "edit":
        return edit_form(visit)
    report = visit.report
    # A ladder's entry stands for all its versions.
    rows = [row for row in report.standings.rows if row.player.entrant not in report.superseded]
    return _page(
        visit,
        "tab",
        playing=sorted(row.player.name for row in rows if not row.disqualified),
        disqualified=sorted(row.player.name for row in rows if row.disqualified),
        causes=FORFEIT_CAUSES,
    )


def edit_form(visit: Visit) -> Response:
    tournament, stages = visit.report.tournament, visit.report.standings.stages
    seeded = sum(bool(stage.tables) for stage in stages)
    is_created = tournament.state == tournaments_pb2.TOURNAMENT_STATE_CREATED
    progress = Progress(
        is_started=not is_created or tournament.awaits_checks,
        is_over=tournament.state >= tournaments_pb2.TOURNAMENT_STATE_FINISHED,
        is_ladder=tournament.settings.stages[0].format == LADDER,
        stages_opened=tournament.held_stage - 1 if tournament.held_stage else seeded,
    )
    return _page(visit, "edit", may_change=progress.may_change)


def correct(visit: Visit) -> Response:
    form, kind = visit.form, visit.path["kind"]
    if kind not in _READERS:
        raise HTTPException(404)
    request = Request(
        tournament_id=visit.report.tournament.id,
        request_id=form.text("request_id"),
        reason=form.text("reason"),
        dry_run=not form.flag("confirm"),
        dependents=form.flag("dependents"),
    )
    request.MergeFrom(_READERS[kind](visit))
    effects = visit.hall.jury.CorrectTournament(request)
    if request.dry_run:
        own = ("csrf", "request_id", "dependents", "confirm")
        carried = {name: form.text(name) for name in form.values if name not in own}
        return _page(visit, "preview", kind=kind, asked=request, effects=effects, carried=carried)
    return see("/tournaments" if kind == "delete" else f"/tournaments/{effects.tournament_id}")


def _replay(visit: Visit) -> Request:
    form = visit.form
    numbers = [
        whole_number("a game's number", n) for n in re.findall(r"[^\s,]+", form.text("numbers"))
    ]
    wanted = pb.ReplayCorrection(games=numbers, bot=form.text("bot"), cause=form.text("cause"))
    if not wanted.ListFields():
        raise OptionError("numbers", "give the games' numbers, or choose a bot or a cause.")
    return Request(replay=wanted)


def _edit(visit: Visit) -> Request:
    """What the form leaves out stays. An empty checkbox is not sent, so each has a hidden twin."""
    form, settings = visit.form, tournaments_pb2.TournamentSettings()
    settings.CopyFrom(visit.report.tournament.settings)
    settings.ClearField("ruleset")
    settings.name = form.text("name")
    settings.description = form.multiline("description")
    _copy(form, settings, _NUMBERS, _FLAGS)
    _copy(form, settings.clock, _CLOCK, ())
    for name in ("deadline", "starts"):
        if form.flag(f"no_{name}"):
            settings.ClearField(name)
        elif moment := timestamp(time_ms(form, name)):
            getattr(settings, name).CopyFrom(moment)
    for index, stage in enumerate(settings.stages):
        prefix = f"stages.{index}."
        _copy(form, stage, (*_STAGE_NUMBERS, "pace_ms"), _STAGE_FLAGS, prefix)
        if form.values.get(f"{prefix}pace_ms") == "":
            stage.ClearField("pace_ms")
    return Request(edit=pb.EditCorrection(settings=settings))


def _copy(
    form: Fields, target: object, numbers: tuple[str, ...], flags: tuple[str, ...], prefix: str = ""
) -> None:
    for name in numbers:
        if prefix + name in form.values:
            setattr(target, name, form.number(prefix + name))
    for name in flags:
        if f"offered.{prefix}{name}" in form.values:
            setattr(target, name, form.flag(prefix + name))


_READERS: dict[str, Callable[[Visit], Request]] = {
    "edit": _edit,
    "disqualify": lambda visit: Request(disqualify=visit.form.text("bot")),
    "reinstate": lambda visit: Request(reinstate=visit.form.text("bot")),
    "replay": _replay,
    "redraw": lambda _: Request(replay=pb.ReplayCorrection(), dependents=True),
    "finish": lambda _: Request(finish=pb.FinishCorrection()),
    "delete": lambda _: Request(delete=pb.DeleteCorrection()),
}
