"""The home page, and the lists of live games, tournaments, leaderboards, workers and actions."""

from starlette.responses import Response

from turnhall.games.registry import built_in_rulesets, default_rulesets
from turnhall.v1 import contests_pb2, leaderboards_pb2, referee_pb2, tournaments_pb2, work_pb2
from turnhall_services.web.pages.paging import PAGE_ROWS, paged
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import Visit

_HOME_ROWS = 6
_TOP_ROWS = 5
_LEADERBOARDS_ON_A_PAGE = 12


def live_in(visit: Visit, tournament_id: str) -> referee_pb2.ListLiveMatchesResponse:
    """The first few live matches of a tournament, or with "" of the whole hall."""
    request = referee_pb2.ListLiveMatchesRequest(tournament_id=tournament_id, page_size=_HOME_ROWS)
    return visit.hall.referee.ListLiveMatches(request)


def finished_matches(
    visit: Visit, request: tournaments_pb2.ListMatchesRequest
) -> tournaments_pb2.ListMatchesResponse:
    """Where few games pass a filter, the page can be empty and still have a next one."""
    request.forfeits_only = visit.query.flag("forfeits")
    request.uncounted = visit.query.flag("uncounted")
    return visit.hall.tournaments.ListMatches(paged(visit, request))


def home(visit: Visit) -> Response:
    newest = visit.hall.tournaments.ListTournaments(
        tournaments_pb2.ListTournamentsRequest(page_size=PAGE_ROWS, with_restricted=True)
    ).tournaments
    running_first = sorted(
        newest, key=lambda t: t.state != tournaments_pb2.TOURNAMENT_STATE_RUNNING
    )
    tops = leaderboards_pb2.ListLeaderboardsRequest(top=_TOP_ROWS, page_size=_HOME_ROWS)
    request = contests_pb2.ListContestsRequest(page_size=_HOME_ROWS)
    contests = visit.hall.contests.ListContests(request).contests
    return render(
        visit,
        "home.html",
        live=live_in(visit, ""),
        contests=[c for c in contests if c.state != contests_pb2.CONTEST_STATE_FINISHED],
        tournaments=running_first[:_HOME_ROWS],
        tops=visit.hall.leaderboards.ListLeaderboards(tops),
    )


def live_matches(visit: Visit) -> Response:
    request = referee_pb2.ListLiveMatchesRequest(tournament_id=visit.query.text("tournament"))
    return render(
        visit, "live.html", live=visit.hall.referee.ListLiveMatches(paged(visit, request))
    )


def tournaments(visit: Visit) -> Response:
    request = paged(visit, tournaments_pb2.ListTournamentsRequest(with_restricted=True))
    return render(visit, "tournaments.html", found=visit.hall.tournaments.ListTournaments(request))


def leaderboards(visit: Visit) -> Response:
    request = leaderboards_pb2.ListLeaderboardsRequest(
        top=_TOP_ROWS, page_size=_LEADERBOARDS_ON_A_PAGE
    )
    tops = visit.hall.leaderboards.ListLeaderboards(paged(visit, request))
    return render(visit, "leaderboards.html", tops=tops)


def leaderboard(visit: Visit) -> Response:
    key = visit.path["key"]
    request = leaderboards_pb2.GetLeaderboardRequest(
        key=key if key in built_in_rulesets() else default_rulesets().get(key, key),
        all_versions=visit.query.flag("all_versions"),
    )
    found = visit.hall.leaderboards.GetLeaderboard(paged(visit, request))
    return render(visit, "leaderboard.html", found=found)


def workers(visit: Visit) -> Response:
    found = visit.hall.hall.ListWorkers(work_pb2.ListWorkersRequest())
    return render(
        visit, "workers.html", workers=found.workers, waiting=found.waiting, unmet=found.unmet
    )


def audit(visit: Visit) -> Response:
    visit.require_organizer("read the audit log")
    request = paged(visit, tournaments_pb2.ListAuditEntriesRequest())
    return render(visit, "audit.html", audit=visit.hall.tournaments.ListAuditEntries(request))
