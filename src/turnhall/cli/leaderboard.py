"""`turnhall leaderboard`: the ratings under each ruleset."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from turnhall.bots.params import with_settings
from turnhall.cli.common.halls import open_hall
from turnhall.cli.common.options import DataOption, JsonFlag, RuleOptions, ServerOption
from turnhall.cli.common.output import print_json, say
from turnhall.cli.common.versions import full_reference, versions_of
from turnhall.cli.common.views.leaderboards import (
    fetch_leaderboard,
    leaderboard_json,
    print_leaderboard,
    print_versions,
)
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_json, time_text
from turnhall.client.errors import Refused
from turnhall.client.hall import HallClient, pages
from turnhall.client.protos import ruleset_message
from turnhall.client.rows import rated_json, rating_json
from turnhall.errors import InputError
from turnhall.gamekit import Json, Ruleset
from turnhall.games.registry import game_of
from turnhall.games.rulesets import load_ruleset, parse_rule_options, ruleset_id
from turnhall.house import HOUSE_BOTS, HOUSE_PREFIX
from turnhall.v1 import leaderboards_pb2 as pb

_MAX_HISTORY_LINES = 20


def leaderboard(
    game: Annotated[
        str | None,
        Argument(metavar="[GAME]", help="A built-in ruleset, a ruleset file, or a listed name."),
    ] = None,
    rule: RuleOptions = None,
    all_versions: Annotated[
        bool, Option("--all-versions", help="Show every version, not only each bot's newest.")
    ] = False,
    bot: Annotated[
        str | None,
        Option(metavar="[OWNER/]NAME", help="Show this bot's versions, rivals and history."),
    ] = None,
    server: ServerOption = None,
    data: DataOption = None,
    as_json: JsonFlag = False,
) -> None:
    """Show the ratings of a game's bots, with 95% intervals. With no GAME, list the games."""
    if rule and not game:
        raise InputError("--rule changes a game's rules. Name the game too.")
    ruleset = _own_ruleset(game, rule) if game else None
    with open_hall(server, data) as client:
        board = _find(client, game, ruleset, all_versions) if game else None
        if bot:
            _show_bot(client, _reference(client, bot), board, as_json)
        elif board is None:
            _list(client, as_json)
        elif as_json:
            print_json(leaderboard_json(board))
        else:
            print_leaderboard(board)
            if key := board.former_key:
                say(f'\nFor games under its earlier rules: turnhall leaderboard "{key}"')


def _own_ruleset(game: str, rule: list[str] | None) -> Ruleset | None:
    """None where the hall can look the name up, which saves building a lexicon here."""
    is_file = not game_of(game.lower()) and (os.path.isfile(game) or game.lower().endswith(".toml"))
    return load_ruleset(game, parse_rule_options(rule), Path()) if rule or is_file else None


def _find(
    client: HallClient, game: str, ruleset: Ruleset | None, all_versions: bool
) -> pb.Leaderboard:
    key = ruleset_id(ruleset) if ruleset else game
    try:
        return fetch_leaderboard(client, key, all_versions)
    except Refused as refusal:
        if ruleset is None or refusal.reason != "NOT_FOUND":
            raise
        return pb.Leaderboard(ruleset=ruleset_message(ruleset), key=key)


def _list(client: HallClient, as_json: bool) -> None:
    listed = pages(client.leaderboards.ListLeaderboards, pb.ListLeaderboardsRequest(top=1))
    boards = [board for page in listed for board in page.leaderboards]
    if as_json:
        print_json({"leaderboards": [leaderboard_json(board) for board in boards]})
        return
    lines = [["Game", "Bots", "Games", "Leader"]]
    for board in boards:
        name = board.ruleset.name
        lines.append(
            [
                name if board.key == name else f"{board.key} ({name})",
                str(board.bots),
                f"{board.games:,}",
                board.rows[0].player.bot if board.rows else "",
            ]
        )
    print_table(lines, left=(0, 3))


def _reference(client: HallClient, bot: str) -> str:
    """A bare name is your own bot's, or else a house bot's."""
    if bot.lower() in HOUSE_BOTS:
        with suppress(Refused):
            return versions_of(client, full_reference(client, bot))[0].reference.partition("@")[0]
        return HOUSE_PREFIX + bot.lower()
    return full_reference(client, bot)


def _show_bot(client: HallClient, bot: str, board: pb.Leaderboard | None, as_json: bool) -> None:
    everywhere = client.leaderboards.GetBotResults(pb.GetBotResultsRequest(bot=bot)).results
    found = [r for r in everywhere if not board or r.leaderboard.ruleset.id == board.ruleset.id]
    if as_json:
        print_json({"bot": bot, "leaderboards": [_results_json(results) for results in found]})
        return
    if not found:
        say(f"{bot} has played no rated game{f' of {board.ruleset.name}' if board else ''}.")
    for number, results in enumerate(found):
        if number:
            say()
        say(f"{bot} in {results.leaderboard.ruleset.name}\n")
        _print_results(results)


def _print_results(results: pb.BotResults) -> None:
    print_versions(results.versions)
    rivals = [
        [
            with_settings(str(each.version), each.params),
            with_settings(each.rival.bot, each.rival.params),
            *map(str, (each.wins, each.draws, each.losses)),
        ]
        for each in results.rivals
    ]
    say()
    print_table([["Version", "Against", "Won", "Drawn", "Lost"], *rivals], left=(1,))
    history = [
        [
            time_text(point.time),
            str(point.version),
            f"{point.games:,}",
            f"{point.rating.rating:.0f}",
            f"{point.rating.low:.0f} to {point.rating.high:.0f}",
        ]
        for point in results.history[-_MAX_HISTORY_LINES:]
    ]
    if history:
        say()
        print_table([["When", "Version", "Games", "Rating", "95% interval"], *history], left=(0,))


def _results_json(results: pb.BotResults) -> Json:
    return {
        "game": results.leaderboard.ruleset.name,
        "key": results.leaderboard.key,
        "versions": [rated_json(row) for row in results.versions],
        "rivals": [
            {"version": each.version, "rival": each.rival.bot}
            | {"params": each.params, "rival_params": each.rival.params}
            | {"wins": each.wins, "draws": each.draws, "losses": each.losses}
            for each in results.rivals
        ],
        "history": [
            {"time": time_json(point.time), "version": point.version, "games": point.games}
            | rating_json(point.rating)
            for point in results.history
        ],
    }
