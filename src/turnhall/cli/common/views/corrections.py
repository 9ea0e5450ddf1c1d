"""The jury's corrections, and what one would do: in the terminal, and as `--json` prints them."""

from collections.abc import Iterable

from turnhall.cli.common.output import counted, say
from turnhall.cli.common.views.tables import points_text, print_table
from turnhall.gamekit import Json
from turnhall.v1 import corrections_pb2, jury_pb2, records_pb2
from turnhall.v1.tournaments_pb2 import Standings

_MAX_LINES = 20
_FIXED_SINCE = {
    "started": "the tournament has started",
    "stage_begun": "play has come too far",
    "over": "the tournament is over",
}
# What each does, as a preview and as a fact.
_SENTENCES = {
    "edit": ("This would change {name}:", "Changed {name}:"),
    "disqualify": (
        "This would disqualify {bot} from {name}, and take out {games}.",
        "{bot} is disqualified from {name}, with {games}.",
    ),
    "reinstate": (
        "This would reinstate {bot} in {name}, and put back {games}.",
        "{bot} is back in {name}, with {games}.",
    ),
    "replay": ("This would replay {games} of {name}.", "Replaying {games} of {name}."),
    "redraw": (
        "This would replay the dependent pairings of {name}.",
        "Replaying the dependent pairings of {name}.",
    ),
    "finish": (
        "This would finish {name}, and drop {games} not yet over.",
        "Finished {name}, and dropped {games} not yet over.",
    ),
    "delete": ("This would delete {name}, with {games}.", "Deleted {name}, with {games}."),
}
_ROWS_TITLES = {
    "replay": "Until the new results are in:",
    "redraw": "Until the new results are in:",
    "delete": "On the leaderboard:",
}


def _names(players: Iterable[records_pb2.Player]) -> list[str]:
    return [player.name for player in players]


def correction_json(correction: corrections_pb2.Correction) -> Json:
    return {
        "number": correction.number,
        "kind": correction.kind,
        "time": correction.time.ToJsonString(),
        "reason": correction.reason,
        "bots": _names(correction.players),
        "settings": list(correction.settings),
        "games": correction.games,
    }


def correction_text(correction: corrections_pb2.Correction) -> str:
    bots, games = ", ".join(_names(correction.players)), counted(correction.games, "game")
    done = {
        "edit": f"changed {', '.join(correction.settings)}",
        "disqualify": f"disqualified {bots}",
        "reinstate": f"reinstated {bots}",
        "replay": f"had {games} played again",
        "redraw": f"had the dependent pairings drawn again, in place of {games}",
        "finish": "finished the ladder",
    }.get(correction.kind, correction.kind)
    return f"The jury {done}" + (f": {correction.reason}" if correction.reason else ".")


def dependents_json(holder: Standings | jury_pb2.CorrectTournamentResponse) -> Json | None:
    if not holder.HasField("dependents"):
        return None
    dependents = holder.dependents
    return {
        "advancing": _names(dependents.advancing),
        "displaced": _names(dependents.displaced),
        "pairings": [
            {"stage": each.stage + 1, "round": each.round, "bots": _names(each.players)}
            for each in dependents.pairings
        ],
        "pairing_count": dependents.pairing_count,
        "games": dependents.games,
    }


def _advancement_text(dependents: corrections_pb2.Dependents) -> str:
    if not dependents.advancing:
        return ""
    instead = f", and not {', '.join(_names(dependents.displaced))}" * bool(dependents.displaced)
    return f"{', '.join(_names(dependents.advancing))} should have advanced{instead}. "


def kept_dependents_text(dependents: corrections_pb2.Dependents, tournament_id: str) -> str:
    stand = (
        f"The corrected results no longer call for {counted(dependents.pairing_count, 'pairing')}"
        if dependents.pairing_count
        else "The corrected results call for pairings that were never played"
    )
    return (
        f"{_advancement_text(dependents)}{stand}. The schedule stands, unless an organizer runs "
        f"`turnhall tournament replay {tournament_id} --dependents`."
    )


def fixed_text(change: jury_pb2.SettingChange) -> str:
    return f'"{change.key}" can\'t change now: {_FIXED_SINCE[change.fixed_since]}.'


def effects_json(effects: jury_pb2.CorrectTournamentResponse) -> Json:
    return {
        "rows": [
            {
                "name": row.player.name,
                "bot": row.player.bot,
                "rank_before": row.rank_before,
                "rank_after": row.rank_after or None,
                "points_before": row.points_before,
                "points_after": row.points_after,
            }
            for row in effects.rows
        ],
        "games": effects.games,
        "matches": [match.id for match in effects.matches],
        "skipped_games": effects.skipped_games,
        "dependents": dependents_json(effects),
        "settings": [
            {"key": each.key, "before": each.before, "after": each.after}
            for each in effects.settings
            if not each.fixed_since
        ],
        "fixed": [each.key for each in effects.settings if each.fixed_since],
    }


def _print_effects(effects: jury_pb2.CorrectTournamentResponse, rows_title: str) -> None:
    for each in effects.settings:
        if not each.fixed_since:
            say(f"  {each.key}" + f": {each.before} -> {each.after}" * (each.before != each.after))
    if effects.matches:
        lines = [_match_line(match) for match in effects.matches[:_MAX_LINES]]
        _print_some([["Game", "Match", "Bots", "Scores", ""], *lines], effects.games, (1, 2, 3, 4))
    if effects.rows:
        say(f"\n{rows_title}")
        print_table([["Name", "Rank", "Points"], *map(_row_line, effects.rows)])


def _print_pairings(dependents: corrections_pb2.Dependents) -> None:
    lines = [
        [str(each.stage + 1), str(each.round), " - ".join(_names(each.players))]
        for each in dependents.pairings[:_MAX_LINES]
    ]
    if lines:
        _print_some([["Stage", "Round", "Bots"], *lines], dependents.pairing_count, (2,))


def _print_some(table: list[list[str]], total: int, left: tuple[int, ...]) -> None:
    say()
    print_table(table, left)
    if total >= len(table):
        say(f"and {total - len(table) + 1:,} more")


def _match_line(match: records_pb2.MatchSummary) -> list[str]:
    bots, scores = " - ".join(_names(match.players)), " : ".join(map(str, match.scores))
    return [str(match.number), match.id, bots, scores, ", ".join(filter(None, match.forfeits))]


def _row_line(row: jury_pb2.RowChange) -> list[str]:
    ranks = str(row.rank_before), str(row.rank_after or "gone")
    points = points_text(row.points_before), points_text(row.points_after)
    return [row.player.name, *(" -> ".join(dict.fromkeys(pair)) for pair in (ranks, points))]


def print_correction(
    request: jury_pb2.CorrectTournamentRequest, effects: jury_pb2.CorrectTournamentResponse
) -> None:
    kind, name = str(request.WhichOneof("correction")), effects.tournament_name
    if kind == "replay" and not request.replay.ListFields():
        kind = "redraw"
    if effects.changed:
        sentence = _SENTENCES[kind][not request.dry_run]
        bot, games = request.disqualify or request.reinstate, counted(effects.games, "game")
        say(sentence.format(name=f"{name} ({effects.tournament_id})", bot=bot, games=games))
        _print_effects(effects, _ROWS_TITLES.get(kind, "In the standings:"))
    else:
        say(
            f"There is nothing to {'replay' if request.HasField('replay') else 'change'} in {name}."
        )
    if effects.skipped_games:
        skipped = counted(effects.skipped_games, "game")
        say(f"\nPassed over: {skipped} of bots that were withdrawn or deleted.")
    if effects.HasField("dependents"):
        say("\n" + _dependents_text(request, effects, is_certain=kind != "replay"))
        _print_pairings(effects.dependents)


def _dependents_text(
    request: jury_pb2.CorrectTournamentRequest,
    effects: jury_pb2.CorrectTournamentResponse,
    *,
    is_certain: bool,
) -> str:
    dependents = effects.dependents
    pairings = counted(dependents.pairing_count, "pairing")
    if not is_certain:
        then = (
            "Those that the new results no longer call for are then replayed."
            if request.dependents
            else "They stand whatever the new results are, unless you add --dependents."
        )
        return f"{pairings} may depend on these games. {then}"
    if not request.dependents:
        return kept_dependents_text(dependents, effects.tournament_id)
    return f"{_advancement_text(dependents)}New pairings take the place of {pairings}."
