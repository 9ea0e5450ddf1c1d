"""The form that creates or edits a contest. Its fields have the names of a contest file's keys."""

from google.protobuf.timestamp_pb2 import Timestamp
from starlette.responses import Response

from turnhall.client.contest_protos import contest_settings_message
from turnhall.contests import settings as defaults
from turnhall.contests.settings import Baseline, ContestSettings
from turnhall.games.registry import game_of
from turnhall.tournaments.plan import FORMATS, LADDER
from turnhall.v1 import contests_pb2 as pb
from turnhall.v1 import records_pb2
from turnhall_services.web.fields import Fields
from turnhall_services.web.pages.contests.managing import managed_contest
from turnhall_services.web.pages.forms import time_ms
from turnhall_services.web.pages.links import contest_link
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.ruleset_fields import chosen_ruleset
from turnhall_services.web.pages.settings_fields import (
    settings_values,
    stage_prefixes,
    tournament_settings,
)
from turnhall_services.web.visit import Visit

_COUNTS = ("team_size", "submissions_per_day", "baseline_games", "practice_games_per_hour")
_PAGE = "page"


def new_form(visit: Visit) -> Response:
    visit.require_organizer("hold a contest")
    return _form(visit, None)


def edit_form(visit: Visit) -> Response:
    contest = managed_contest(visit)
    if not visit.failure:
        visit.form = Fields(_values(contest.settings))
    return _form(visit, contest)


def _form(visit: Visit, contest: pb.Contest | None) -> Response:
    visit.failed_field = visit.failed_field.removeprefix("final.")
    return render(
        visit,
        "contest/settings.html",
        contest=contest,
        defaults=defaults,
        formats=[each for each in FORMATS if each != LADDER],
        stages=len(stage_prefixes(visit.form)),
        page_fields=_page_fields(visit.form) or [_PAGE],
    )


def _page_fields(form: Fields) -> list[str]:
    """Their names are "page", or such as "page.uk" for one language."""
    return [name for name in form.values if name.partition(".")[0] == _PAGE]


def create(visit: Visit) -> Response:
    settings = _message(visit.form, visit.form.text("name"), chosen_ruleset(visit))
    request = pb.CreateContestRequest(request_id=visit.form.text("request_id"), settings=settings)
    return see(contest_link(visit.hall.contests.CreateContest(request).contest.settings.name))


def edit(visit: Visit) -> Response:
    known = managed_contest(visit).settings
    ruleset = chosen_ruleset(visit) if visit.form.flag("new_rules") else known.final.ruleset
    settings = _message(visit.form, known.name, ruleset)
    visit.hall.contests.EditContest(pb.EditContestRequest(contest=known.name, settings=settings))
    return see(contest_link(known.name))


def _message(form: Fields, name: str, ruleset: records_pb2.Ruleset) -> pb.ContestSettings:
    """The hall checks it."""
    game = ruleset.game or game_of(ruleset.name) or ""
    final = tournament_settings(form, game, repeats_pairings=True)
    final.allow_remote = form.flag("allow_remote")
    join = form.choice("join", defaults.WAYS_TO_JOIN)
    pages = {name.partition(".")[2]: form.multiline(name) for name in _page_fields(form)}
    named = (line.rpartition(" = ") for line in form.lines("baselines"))
    deadline_ms = time_ms(form, "deadline")
    settings = ContestSettings(
        name=name,
        final=final,
        opens_ms=time_ms(form, "opens"),
        deadline_ms=deadline_ms,
        utc_offset_minutes=round(float(form.text("deadline_offset") or 0)) if deadline_ms else 0,
        pages={language: text for language, text in pages.items() if text},
        join=join,
        code=form.text("code") if join == defaults.CODE else "",
        baselines=[Baseline(name.strip(), bot.strip()) for name, _, bot in named],
        entrants_only=form.flag("entrants_only"),
        assistants=form.lines("assistants"),
    )
    for key in _COUNTS:
        setattr(settings, key, form.number(key, getattr(settings, key)))
    return contest_settings_message(settings, ruleset)


def _values(settings: pb.ContestSettings) -> dict[str, str]:
    values = settings_values(settings.final) | {key: str(getattr(settings, key)) for key in _COUNTS}
    values |= {f"{_PAGE}.{name}".rstrip("."): text for name, text in sorted(settings.pages.items())}
    times = {
        "opens": settings.opens,
        "deadline": settings.deadline,
        "starts": settings.final.starts,
    }
    values |= {name: _utc(time) for name, time in times.items() if time.seconds}
    flags = {"entrants_only": settings.entrants_only, "allow_remote": not settings.final.no_remote}
    values |= {name: "true" for name, is_on in flags.items() if is_on}
    return values | {
        "join": settings.join,
        "code": settings.code,
        "baselines": "\n".join(f"{each.name} = {each.bot}" for each in settings.baselines),
        "assistants": "\n".join(settings.assistants),
    }


def _utc(time: Timestamp) -> str:
    return f"{time.ToDatetime():%Y-%m-%dT%H:%M:%S}"
