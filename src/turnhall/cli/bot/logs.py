"""`turnhall bot logs`: why a bot lost. Its recent games, or what it logged in one of them."""

from collections.abc import Iterator
from itertools import islice
from typing import Annotated

from typer import Argument, Option

from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.match_ids import is_match_id
from turnhall.cli.common.options import DataOption, JsonFlag, ServerOption, clean_argument
from turnhall.cli.common.output import print_json, say
from turnhall.cli.common.versions import full_reference, versions_of
from turnhall.cli.common.views.tables import print_table
from turnhall.client import HallClient, Refused
from turnhall.client.calls import get_logs
from turnhall.client.hall import pages
from turnhall.gamekit import Json
from turnhall.matches.record import CANCELLED
from turnhall.v1 import bots_pb2, records_pb2, referee_pb2, tournaments_pb2

_FORFEITS_EXPLAINED = 5


def bot_logs(
    target: Annotated[
        str, Argument(metavar="BOT|MATCH", help="[OWNER/]NAME[@VERSION], or a match's id.")
    ],
    last: Annotated[int, Option(min=1, max=10_000, metavar="N", help="How many games.")] = 10,
    lost: Annotated[bool, Option("--lost", help="List only the games that it lost.")] = False,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """For a bot, list its latest tournament games and forfeits. For a match, show its logs."""
    target = clean_argument(target)
    report: Json
    with open_hall(server, data) as client:
        if is_match_id(target):
            report = _match_json(client, target)
            lines = _match_lines(report)
        else:
            report = _history(client, full_reference(client, target), last, lost)
            lines = _history_lines(report, lost)
    if as_json:
        print_json(report)
        return
    if report.get("matches"):
        titles = ("Match", "Tournament", "Version", "Seat", "Against", "Result", "Score")
        print_table([titles, *map(_row, report["matches"])])
    for line in lines:
        say(line)


def _match_json(client: HallClient, match_id: str) -> Json:
    logs = get_logs(client, match_id).values()
    match = client.referee.GetMatch(referee_pb2.GetMatchRequest(match_id=match_id)).match
    return {
        "match": match_id,
        "logs": [_log_json(log, match) for log in logs],
        "cancelled": match.cancelled,
        "workers": list(match.workers),
    }


def _log_json(log: bots_pb2.BotLog, match: referee_pb2.Match) -> Json:
    if log.forfeit == CANCELLED:
        # That is no fault of the bot's.
        log.forfeit, log.forfeit_move, log.detail = "", 0, ""
    moves = [
        {"move": ruling.number, "time_ms": ruling.time_ms, "cpu_ms": ruling.cpu_ms}
        for ruling in match.rulings
        if ruling.seat == log.seat and ruling.forfeit != CANCELLED
    ]
    return {
        "seat": log.seat,
        "bot": log.player.bot,
        "forfeit": log.forfeit,
        "forfeit_move": log.forfeit_move,
        "detail": log.detail,
        "log": log.log,
        "expired": log.expired,
        "slowest_move": max(moves, key=lambda move: move["time_ms"], default=None),
    }


def _match_lines(report: Json) -> Iterator[str]:
    for log in report["logs"]:
        who, detail = f"{log['bot']} in seat {log['seat']}", log["detail"]
        if log["log"]:
            yield f"The log of {who}:"
            yield log["log"].replace("\r\n", "\n").rstrip()
            detail = detail.partition(" Its log ends:")[0]
        else:
            yield f"The log of {who} {'is no longer kept' if log['expired'] else 'is empty'}."
        if log["forfeit"]:
            yield f"It forfeits at move {log['forfeit_move']} ({log['forfeit']}): {detail}"
        if (slowest := log["slowest_move"]) and slowest["time_ms"]:
            # 0 also stands for a time that is not known.
            used = f", with {slowest['cpu_ms']:,} ms of CPU time" if slowest["cpu_ms"] else ""
            yield f"Its slowest was move {slowest['move']}: {slowest['time_ms']:,} ms{used}."
        yield ""
    if report["cancelled"]:
        yield "An organizer cancelled this match, so nobody won it."
    if report["workers"]:
        yield f"It was played on the worker {', then '.join(report['workers'])}."
    yield f"For its moves: turnhall bot record {report['match']} --out game.toml"
    yield "Then: turnhall analyse game.toml"


def _history(client: HallClient, bot: str, last: int, lost: bool) -> Json:
    references = {version.reference for version in versions_of(client, bot)}

    def games(*, forfeits_only: bool) -> Iterator[Json]:
        request = tournaments_pb2.ListMatchesRequest(
            bot=bot, forfeits_only=forfeits_only, page_size=100
        )
        # Where two of its versions met, the match is listed once for each.
        seen = set()
        for page in pages(client.tournaments.ListMatches, request):
            for match in page.matches:
                for seat, player in enumerate(match.players):
                    if player.bot in references and (match.id, seat) not in seen:
                        seen.add((match.id, seat))
                        yield _game_json(match, seat)

    listed = (game for game in games(forfeits_only=False) if game["result"] == "loss" or not lost)
    forfeited = (game for game in games(forfeits_only=True) if game["forfeit"])
    return {
        "bot": bot,
        "matches": list(islice(listed, last)),
        "forfeits": [_explained(client, game) for game in islice(forfeited, _FORFEITS_EXPLAINED)],
    }


def _game_json(match: records_pb2.MatchSummary, seat: int) -> Json:
    firsts = list(match.ranks).count(1)
    result = "loss" if match.ranks[seat] > 1 else "win" if firsts == 1 else "draw"
    forfeit = match.forfeits[seat] if match.forfeits else ""
    if match.cancelled:
        result, forfeit = CANCELLED, ""
    return {
        "match": match.id,
        "tournament": match.tournament_name,
        "bot": match.players[seat].bot,
        "version": match.players[seat].version,
        "seat": seat,
        "opponents": [player.bot for other, player in enumerate(match.players) if other != seat],
        "result": result,
        "scores": list(match.scores),
        "forfeit": forfeit,
    }


def _explained(client: HallClient, game: Json) -> Json:
    """The cause is public. The detail is the owner's, and waits for the end of the deal."""
    try:
        log = get_logs(client, game["match"])[game["seat"]]
    except (Refused, KeyError):
        log = bots_pb2.BotLog()
    return game | {"forfeit_move": log.forfeit_move, "detail": log.detail}


def _row(game: Json) -> tuple[str, ...]:
    scores = list(game["scores"])
    own = scores.pop(game["seat"])
    return (
        game["match"],
        game["tournament"],
        str(game["version"]),
        str(game["seat"]),
        ", ".join(game["opponents"]),
        game["result"] + (f" ({game['forfeit']})" if game["forfeit"] else ""),
        " : ".join(map(str, (own, *scores))),
    )


def _history_lines(report: Json, lost: bool) -> Iterator[str]:
    if not report["matches"]:
        yield f"{report['bot']} has {'lost' if lost else 'finished'} no tournament game yet."
        return
    yield "\nIts latest forfeits:" if report["forfeits"] else "\nIt has never forfeited."
    for game in report["forfeits"]:
        # The first line says what happened; the last, if it is another, is how its log ends.
        fact, *rest = game["detail"].splitlines() or [""]
        told = f" at move {game['forfeit_move']}: {' '.join([fact, *rest[-1:]])}" if fact else ""
        yield f"{game['match']}  {game['forfeit']}{told}"
    losses = [game for game in report["matches"] if game["result"] == "loss"]
    example = [*report["forfeits"], *losses, *report["matches"]][0]["match"]
    yield f"\nFor one game's log: turnhall bot logs {example}"
