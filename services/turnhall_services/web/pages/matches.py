"""A match's page, cancelling it, its bots' logs, and its downloads."""

from pathlib import Path

from starlette.exceptions import HTTPException
from starlette.responses import FileResponse, Response

from turnhall.client.protos import ruleset_from_message
from turnhall.games.registry import file_formats, game_of
from turnhall.matches.record import record_json, ruleset_of
from turnhall.records.exports import files_beside, format_text, formats_for, sheet_text
from turnhall.v1 import bots_pb2, referee_pb2
from turnhall_services.web.fields import MAX_INT32
from turnhall_services.web.games import PAGES, pages_of
from turnhall_services.web.lookups import match_record
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.security import local_path
from turnhall_services.web.visit import Visit

_FILE_NOUNS = {pages.file_noun.replace(" ", "-"): pages.file_noun for pages in PAGES.values()}


def _without_rulings(visit: Visit) -> referee_pb2.Match:
    request = referee_pb2.GetMatchRequest(match_id=visit.path["match_id"], after_move=MAX_INT32)
    return visit.hall.referee.GetMatch(request).match


def match(visit: Visit) -> Response:
    move = visit.query.number("move") if visit.query.text("move") else ""
    shown, user = _without_rulings(visit), visit.user
    owners = {player.owner for player in shown.players if player.bot}
    offers_file = user and not game_of(shown.ruleset.name)
    # Otherwise the page needs only the names of the ruleset's files, and doesn't download them.
    ruleset = ruleset_from_message(shown.ruleset, visit.fetch if offers_file else Path)
    return render(
        visit,
        "match.html",
        match=shown,
        move=move,
        formats=formats_for(ruleset, len(shown.players)),
        has_file=offers_file and files_beside(ruleset),
        file_noun=pages_of(ruleset.game).file_noun,
        has_analysis=ruleset.has_analysis,
        has_logs=any(map(visit.acts_for, owners)),
    )


def cancel(visit: Visit) -> Response:
    match_id = visit.path["match_id"]
    visit.hall.referee.CancelMatch(referee_pb2.CancelMatchRequest(match_id=match_id))
    return see(local_path(visit.form.text("next") or f"/matches/{match_id}"))


def logs(visit: Visit) -> Response:
    visit.require_user("read your bots' logs")
    found = visit.hall.bots.GetLogs(bots_pb2.GetLogsRequest(match_id=visit.path["match_id"]))
    return render(visit, "logs.html", match=_without_rulings(visit), logs=found.logs)


def download(visit: Visit) -> Response:
    kind = visit.path["kind"]
    if kind in _FILE_NOUNS:
        return _ruleset_file(visit, _FILE_NOUNS[kind])
    if kind not in ("record", "sheet", *file_formats()):
        raise HTTPException(404)
    record = match_record(visit)
    if kind == "record":
        suffix, media_type, text = "json", "application/json", record_json(record).decode() + "\n"
    elif kind == "sheet":
        suffix, media_type, text = "toml", "application/toml", sheet_text(record, visit.fetch)
    else:
        suffix, media_type, text = kind, "text/plain", format_text(kind, record, visit.fetch)
    disposition = {"Content-Disposition": f'attachment; filename="{record.match}.{suffix}"'}
    return Response(text, 200, disposition, media_type)


def _ruleset_file(visit: Visit, noun: str) -> Response:
    # An organizer's file may be under copyright, so it is not put on the open web.
    visit.require_user(f"download a {noun}")
    ruleset = ruleset_of(match_record(visit).ruleset, visit.fetch)
    for name, path in files_beside(ruleset).items():
        return FileResponse(path, media_type="text/plain", filename=name)
    raise HTTPException(404, f"this game needs no {noun} beside its record.")
