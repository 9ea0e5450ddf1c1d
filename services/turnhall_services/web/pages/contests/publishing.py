"""What a contest's static site holds."""

from turnhall.client import HallClient
from turnhall.errors import InputError
from turnhall.v1 import contests_pb2, tournaments_pb2
from turnhall_services.web.pages.contests.viewing import page_text
from turnhall_services.web.pages.links import contest_link
from turnhall_services.web.pages.publishing.writer import FrontPage


def published_parts(hall: HallClient, contest: contests_pb2.Contest) -> tuple[list[str], FrontPage]:
    """The tournaments and the front page, which names no member and gives no code or mark."""
    if contest.restricted:
        raise InputError(f"{contest.settings.name} is for its entrants, and you are not one.")
    report = None
    if played := contest.final or contest.practice:
        request = tournaments_pb2.GetTournamentRequest(tournament_id=played)
        report = hall.tournaments.GetTournament(request)
    context = {"contest": contest, "text": page_text(contest), "report": report}
    front = FrontPage("published/contest.html", context, contest_link(contest.settings.name))
    return [played] if played else [], front
