"""What anyone may see of contests, and what a team does on its contest's page."""

from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client import Refused
from turnhall.client.protos import timestamp
from turnhall.client.rosters import marks_table
from turnhall.v1 import bots_pb2
from turnhall.v1 import contests_pb2 as pb
from turnhall_services.web.downloads import attachment
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.pages.bots import submit_form_file
from turnhall_services.web.pages.links import contest_link
from turnhall_services.web.pages.paging import paged
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.starters import starter_zip, starters_of
from turnhall_services.web.visit import Visit


def contest_of_visit(visit: Visit, *, with_teams: bool = False) -> pb.Contest:
    request = pb.GetContestRequest(contest=visit.path["contest"], without_teams=not with_teams)
    return visit.hall.contests.GetContest(request).contest


def page_text(contest: pb.Contest, language: str = "") -> str:
    """In that language if the organizer wrote one, or else in English, or else in any."""
    pages = contest.settings.pages
    return next((pages[each] for each in (language, "", "en", *sorted(pages)) if each in pages), "")


def contest_list(visit: Visit) -> Response:
    found = visit.hall.contests.ListContests(paged(visit, pb.ListContestsRequest()))
    return render(visit, "contests.html", found=found)


def overview(visit: Visit) -> Response:
    contest = contest_of_visit(visit)
    starters = starters_of(contest.settings.final.ruleset.game)
    text = page_text(contest, visit.query.text("lang") or CHOSEN.get())
    return render(visit, "contest/overview.html", contest=contest, text=text, starters=starters)


def teams(visit: Visit) -> Response:
    contest = contest_of_visit(visit, with_teams=True)
    filters = {
        "": list(contest.teams),
        "no-bot": [team for team in contest.teams if not team.bot],
        "flagged": [team for team in contest.teams if team.same_sources or team.is_starter],
    }
    chosen = visit.query.choice("show", filters)
    return render(visit, "contest/teams.html", contest=contest, filters=filters, chosen=chosen)


def starter(visit: Visit) -> Response:
    game, language = contest_of_visit(visit).settings.final.ruleset.game, visit.path["language"]
    return starter_zip(game, language, f"starter-{language}.zip")


def join(visit: Visit) -> Response:
    request = pb.JoinContestRequest(
        contest=visit.path["contest"], code=visit.form.text("code"), team=visit.form.text("team")
    )
    return see(contest_link(visit.hall.contests.JoinContest(request).contest.settings.name))


def upload(visit: Visit) -> Response:
    request = bots_pb2.SubmitBotRequest(
        contest=visit.path["contest"],
        sent_time=timestamp(int(1000 * visit.sent_at)),
        site_token=visit.site.guest_token,
    )
    submit_form_file(visit, request)
    return see(contest_link(visit.path["contest"]))


def _marks(visit: Visit) -> pb.GetMarksResponse:
    visit.require_user("see marks")
    return visit.hall.contests.GetMarks(pb.GetMarksRequest(contest=visit.path["contest"]))


def marks(visit: Visit) -> Response:
    contest, found, why_not = contest_of_visit(visit), None, ""
    try:
        found = _marks(visit)
    except Refused as refusal:
        if refusal.reason != "WRONG_STATE":
            raise
        why_not = str(refusal)
    return render(visit, "contest/marks.html", contest=contest, found=found, why_not=why_not)


def marks_file(visit: Visit) -> Response:
    if (found := _marks(visit)).pending_teams:
        raise HTTPException(409, "the games for the marks are still being played.")
    name = f"{visit.path['contest']}-marks.csv"
    return Response(marks_table(found), 200, attachment(name), "text/csv; charset=utf-8")
