"""Bots: the list, one bot's page, and uploading or deleting one."""

from collections.abc import Iterator, Sequence

from starlette.datastructures import UploadFile
from starlette.responses import Response

from turnhall.bots.params import with_settings
from turnhall.client.channel import CHUNK_BYTES
from turnhall.client.membership import contests_open_to
from turnhall.errors import InputError
from turnhall.files.names import composed
from turnhall.runtime.limits import limit
from turnhall.v1 import bots_pb2, leaderboards_pb2, records_pb2, tournaments_pb2
from turnhall.v1.leaderboards_pb2 import BotResults
from turnhall_services.web.fields import whole_number
from turnhall_services.web.languages import _
from turnhall_services.web.lookups import bot_results, numbered, rivals_by_games, unversioned
from turnhall_services.web.pages.links import bot_link
from turnhall_services.web.pages.lists import finished_matches
from turnhall_services.web.pages.paging import Page, paged
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.punctuation import without_last_mark
from turnhall_services.web.visit import Visit

_SHORT_LIST_ROWS = 10


def bot_list(visit: Visit) -> Response:
    request = paged(visit, bots_pb2.ListBotsRequest(owner=visit.query.text("owner")))
    found = visit.hall.bots.ListBots(request)
    # An unknown owner is not refused, so `ForgivePunctuation` would miss this.
    if request.owner and not found.bots and (shorter := without_last_mark(visit.request.scope)):
        return see(shorter)
    return render(visit, "bots.html", found=found)


def bot(visit: Visit) -> Response:
    reference = unversioned(visit.path["bot"])
    versions = visit.hall.bots.GetBot(bots_pb2.GetBotRequest(bot=reference)).versions
    results = bot_results(visit)
    result = _chosen_results(visit, results)
    # With no tabs to choose from, its unrated games are listed too.
    tab_ruleset = result.leaderboard.ruleset.id if result and len(results) > 1 else ""
    rivals = rivals_by_games(result) if result else []
    latest = tournaments_pb2.ListMatchesRequest(
        bot=reference, rated_under=tab_ruleset, page_size=_SHORT_LIST_ROWS
    )
    kept = [each for each in versions if each.state != bots_pb2.VERSION_STATE_DELETED]
    passed = [each for each in versions if each.state == bots_pb2.VERSION_STATE_PASSED]
    return render(
        visit,
        "bot.html",
        reference=reference,
        newest=(kept or versions)[0],
        kept=kept,
        deletable=[(str(each.version), f"v{each.version}") for each in reversed(kept)]
        + [("all", _("the bot, with all its versions"))],
        playable=[each for each in passed if not each.private] or passed,
        versions=Page(visit, versions, _SHORT_LIST_ROWS, "versions"),
        results=results,
        tab_ruleset=tab_ruleset,
        result=result,
        rivals=Page(visit, rivals, _SHORT_LIST_ROWS, "rivals"),
        games=finished_matches(visit, latest),
    )


def _chosen_results(visit: Visit, results: Sequence[BotResults]) -> BotResults | None:
    """A link from an unrated tournament may name a ruleset under which the bot has no results."""
    for each in results:
        if each.leaderboard.ruleset.id == visit.query.text("ruleset"):
            return each
    number = visit.query.number("leaderboard", 1, 1)
    return numbered(results, number, "leaderboard") if results else None


def delete(visit: Visit) -> Response:
    reference, version = unversioned(visit.path["bot"]), visit.form.text("version")
    name = composed(reference.partition("/")[2] or reference)
    if composed(visit.form.text("confirm")) != name:
        raise InputError(f'type the bot\'s name, "{name}", to confirm. Nothing was deleted.')
    wanted = reference if version == "all" else f"{reference}@{whole_number('version', version)}"
    visit.hall.bots.DeleteBot(bots_pb2.DeleteBotRequest(bot=wanted))
    return see(bot_link(reference))


def games_asked_for(
    visit: Visit,
) -> tuple[tournaments_pb2.ListMatchesRequest, records_pb2.Ruleset | None]:
    reference, rival, ruleset = visit.path["bot"], visit.query.text("rival"), None
    if version := visit.query.number("version", least=1):
        reference = f"{unversioned(reference)}@{version}"
    reference = with_settings(reference, visit.query.text("params"))
    request = tournaments_pb2.ListMatchesRequest(bot=reference, rival=rival)
    if key := visit.query.text("ruleset"):
        asked = leaderboards_pb2.GetLeaderboardRequest(key=key, page_size=1)
        ruleset = visit.hall.leaderboards.GetLeaderboard(asked).leaderboard.ruleset
        # A built-in ruleset has no id until its first tournament.
        request.rated_under = ruleset.id or key
    return request, ruleset


def bot_games(visit: Visit) -> Response:
    request, ruleset = games_asked_for(visit)
    found = finished_matches(visit, request)
    return render(
        visit,
        "bot_games.html",
        reference=request.bot.removesuffix(f",{visit.query.text('params')}"),
        rival=request.rival,
        ruleset=ruleset,
        found=found,
    )


def upload_form(visit: Visit) -> Response:
    user = visit.require_user("upload a bot")
    open_contests = contests_open_to(visit.hall, user)
    return render(visit, "upload.html", max_mb=limit("upload_mb"), open_contests=open_contests)


def upload(visit: Visit) -> Response:
    version = submit_form_file(visit, bots_pb2.SubmitBotRequest(name=visit.form.text("name")))
    return see(bot_link(version.reference))


def submit_form_file(visit: Visit, first: bots_pb2.SubmitBotRequest) -> bots_pb2.BotVersion:
    sent = visit.form.values.get("file")
    if not (isinstance(sent, UploadFile) and sent.filename):
        raise InputError("choose a file to upload.")
    first.file_name = sent.filename

    def requests() -> Iterator[bots_pb2.SubmitBotRequest]:
        yield first
        while chunk := sent.file.read(CHUNK_BYTES):
            yield bots_pb2.SubmitBotRequest(chunk=chunk)

    return visit.hall.bots.SubmitBot(requests()).version
