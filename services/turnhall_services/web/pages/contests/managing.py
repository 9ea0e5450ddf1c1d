"""What a contest's managers do while it runs. The hall decides who may."""

import base64
import shutil
import tempfile
from pathlib import Path

from starlette.datastructures import UploadFile
from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.client.links import full_link
from turnhall.client.protos import timestamp
from turnhall.client.rosters import add_roster
from turnhall.client.sources import fetch_sources
from turnhall.errors import InputError
from turnhall.files.notices import held_notices
from turnhall.v1 import contests_pb2 as pb
from turnhall_services.web.pages.contests.publishing import published_parts
from turnhall_services.web.pages.contests.viewing import contest_of_visit
from turnhall_services.web.pages.forms import time_ms
from turnhall_services.web.pages.links import contest_link
from turnhall_services.web.pages.publishing.download import zipped_folder, zipped_site
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.visit import Visit


def managed_contest(visit: Visit, *, with_teams: bool = False) -> pb.Contest:
    visit.require_user("manage a contest")
    contest = contest_of_visit(visit, with_teams=with_teams)
    if not visit.manages(contest.settings.name):
        raise HTTPException(403, "only the organizers and its assistants manage a contest.")
    return contest


def manage(visit: Visit) -> Response:
    return render(visit, "contest/manage.html", contest=managed_contest(visit, with_teams=True))


def _change(visit: Visit, request: pb.ChangeContestRequest, then: str) -> Response:
    request.contest = visit.path["contest"]
    contest = visit.hall.contests.ChangeContest(request).contest
    if request.start_final and contest.final:
        return see(f"/tournaments/{contest.final}")
    return see(contest_link(contest.settings.name) + then)


def announce(visit: Visit) -> Response:
    text = visit.form.multiline("text")
    return _change(visit, pb.ChangeContestRequest(announce=text), "")


def extend(visit: Visit) -> Response:
    until = timestamp(time_ms(visit.form, "until"))
    extension = pb.Extension(team=visit.form.text("team"), until=until)
    return _change(visit, pb.ChangeContestRequest(extend=extension), "/teams")


def freeze(visit: Visit) -> Response:
    return _change(visit, pb.ChangeContestRequest(freeze=True), "/manage")


def start_final(visit: Visit) -> Response:
    return _change(visit, pb.ChangeContestRequest(start_final=True), "")


def roster(visit: Visit) -> Response:
    """The hall keeps no link or token, so the page that answers holds the only copy."""
    contest, sent = managed_contest(visit), visit.form.values.get("file")
    if not (isinstance(sent, UploadFile) and sent.filename):
        raise InputError("choose the roster's file.")
    site = str(visit.request.base_url)
    with tempfile.NamedTemporaryFile() as copy, held_notices() as notices:
        shutil.copyfileobj(sent.file, copy)
        copy.flush()
        try:
            added = add_roster(
                visit.hall, contest, Path(copy.name), lambda link: full_link(link, site=site)
            )
        except InputError as error:
            raise InputError(str(error).replace(copy.name, sent.filename[:100])) from None
    table = "data:text/csv;base64," + base64.b64encode(added.table()).decode()
    contest = contest_of_visit(visit)
    notices = [text.replace(copy.name, sent.filename[:100]) for text in notices]
    return render(
        visit,
        "contest/roster.html",
        contest=contest,
        users=added.users,
        file=table,
        notices=notices,
    )


def sources(visit: Visit) -> Response:
    contest = managed_contest(visit, with_teams=True)
    name = f"{contest.settings.name}-sources"
    return zipped_folder(visit, name, lambda folder: fetch_sources(visit.hall, contest, folder))


def site(visit: Visit) -> Response:
    contest = managed_contest(visit)
    tournaments, front = published_parts(visit.hall, contest)
    return zipped_site(visit, tournaments, contest.settings.name, front)
