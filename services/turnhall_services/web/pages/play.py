"""Starts a friendly match in which the visitor has a seat, and the rematch that follows it."""

from urllib.parse import urlencode

from starlette.responses import Response

from turnhall.client import Refused
from turnhall.games.registry import built_in_rulesets
from turnhall.house import HOUSE_PREFIX, HOUSE_REFERENCES
from turnhall.tournaments.plan import MAX_SEATS
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall_services.web.languages import _
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.pages.ruleset_fields import chosen_ruleset
from turnhall_services.web.pages.titles import titled
from turnhall_services.web.visit import Visit

_FRIEND = "friend"
_BOTS_OFFERED = 100
# Slow enough to follow a bot that moves several times in a row.
_PACE_MS = 250


def match_form(visit: Visit) -> Response:
    if not visit.site.guest_token:
        visit.require_user("start a game in this hall")
    listed = visit.hall.bots.ListBots(bots_pb2.ListBotsRequest(page_size=_BOTS_OFFERED)).bots
    offered = {bot: bot for bot in HOUSE_REFERENCES}
    offered |= {bot.reference: _label(bot) for bot in listed if _has_passed(bot)}
    wanted, missing = visit.form.text("opponent1") or visit.query.text("bot"), ""
    if wanted and wanted not in (_FRIEND, *offered):
        if playable := _playable(visit, wanted):
            wanted = playable.reference
            offered[wanted] = _label(playable)
        else:
            wanted, missing = "", wanted
    return render(
        visit,
        "play.html",
        bots=list(offered.items()),
        wanted=wanted or f"{HOUSE_PREFIX}greedy",
        missing=missing,
        max_seats=MAX_SEATS,
        titles={name: titled(name) for name in built_in_rulesets()},
    )


def _has_passed(version: bots_pb2.BotVersion) -> bool:
    return version.state == bots_pb2.VERSION_STATE_PASSED


def _label(version: bots_pb2.BotVersion) -> str:
    return _("{bot} (private)", bot=version.reference) if version.private else version.reference


def _playable(visit: Visit, reference: str) -> bots_pb2.BotVersion | None:
    try:
        versions = visit.hall.bots.GetBot(bots_pb2.GetBotRequest(bot=reference)).versions
    except Refused:
        return None
    return min(filter(_has_passed, versions), key=lambda each: each.private, default=None)


def create(visit: Visit) -> Response:
    form = visit.form
    opponents = [text for n in range(1, MAX_SEATS) if (text := form.text(f"opponent{n}"))]
    mine = 0 if form.choice("turn", ("first", "last")) == "first" else len(opponents)
    opponents.insert(mine, _FRIEND)
    seats = [
        referee_pb2.SeatRequest(name=_("Player {number}", number=number))
        if opponent == _FRIEND
        else referee_pb2.SeatRequest(bot=opponent)
        for number, opponent in enumerate(opponents, 1)
    ]
    seats[mine].name = form.text("name") or (visit.user.name if visit.user else seats[mine].name)
    created = visit.create_match(
        referee_pb2.CreateMatchRequest(
            request_id=form.text("request_id"),
            ruleset=chosen_ruleset(visit),
            seats=seats,
            pace_ms=_PACE_MS,
        )
    )
    own = created.seat_tokens[mine]
    invites = [token for token in created.seat_tokens if token not in ("", own)]
    return _to_seat(created.match_id, seat=own, invite=invites)


def again(visit: Visit) -> Response:
    last = visit.path["match_id"]
    request = referee_pb2.PlayAgainRequest(match_id=last, seat_token=visit.form.text("seat_token"))
    following = visit.play_again(request)
    return _to_seat(following.match_id, seat=following.seat_token, after=last)


def _to_seat(match_id: str, **fields: str | list[str]) -> Response:
    """Tokens go in the fragment, which a browser sends neither to a server nor as a referrer."""
    return see(f"/matches/{match_id}#{urlencode(fields, doseq=True)}")
