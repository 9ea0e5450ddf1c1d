"""A match's page, its bots' logs, and its downloads."""

from collections.abc import Callable

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from turnhall.gamekit import Fetch
from turnhall.games.registry import built_in_rulesets
from turnhall.matches.record import Record, RecordedRuleset, record_json, ruleset_of
from turnhall.records.exports import files_beside, format_text, sheet_text
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall_services.web.lookups import match_record
from turnhall_services.web.pages.rendering import render
from turnhall_services.web.visit import MAX_INT32, Visit

_DOWNLOADS: dict[str, tuple[str, str, Callable[[Record, Fetch], str | bytes]]] = {
    "record": ("json", "application/json", lambda record, fetch: record_json(record) + b"\n"),
    "sheet": ("toml", "application/toml", sheet_text),
    "gcg": ("gcg", "text/plain", lambda record, fetch: format_text("gcg", record, fetch)),
}


def _without_rulings(visit: Visit) -> referee_pb2.Match:
    request = referee_pb2.GetMatchRequest(match_id=visit.path["match_id"], after_move=MAX_INT32)
    return visit.hall.referee.GetMatch(request).match


def match(visit: Visit) -> Response:
    move = visit.query.number("move") if visit.query.text("move") else ""
    shown, user = _without_rulings(visit), visit.user
    owners = {player.owner for player in shown.players if player.bot}
    return render(
        visit,
        "match.html",
        match=shown,
        move=move,
        has_gcg=shown.ruleset.name.startswith("classic") and len(shown.players) == 2,
        has_word_list=user and _has_own_word_list(visit, shown),
        has_logs=user and owners and (visit.is_organizer or user.name in owners),
    )


def _has_own_word_list(visit: Visit, shown: referee_pb2.Match) -> bool:
    if shown.ruleset.name in built_in_rulesets() or not shown.HasField("words_setup"):
        return False
    recorded = RecordedRuleset(shown.ruleset.name, shown.ruleset.game, shown.ruleset.options_json)
    return bool(files_beside(ruleset_of(recorded, visit.fetch)))


def logs(visit: Visit) -> Response:
    visit.require_user("read your bots' logs")
    found = visit.hall.bots.GetLogs(bots_pb2.GetLogsRequest(match_id=visit.path["match_id"]))
    return render(visit, "logs.html", match=_without_rulings(visit), logs=found.logs)


def download(visit: Visit) -> Response:
    if visit.path["kind"] == "word-list":
        return _word_list(visit)
    if visit.path["kind"] not in _DOWNLOADS:
        raise HTTPException(404)
    suffix, media_type, write = _DOWNLOADS[visit.path["kind"]]
    record = match_record(visit)
    disposition = {"Content-Disposition": f'attachment; filename="{record.match}.{suffix}"'}
    return Response(write(record, visit.fetch), 200, disposition, media_type)


def _word_list(visit: Visit) -> Response:
    # Tournament lexicons are under copyright, so they are not put on the open web.
    visit.require_user("download a word list")
    ruleset = ruleset_of(match_record(visit).ruleset, visit.fetch)
    for name, path in files_beside(ruleset).items():
        return FileResponse(path, media_type="text/plain", filename=name)
    raise HTTPException(404, "this game needs no word list beside its record.")
