"""What a tournament file would play, worked out with no hall."""

from itertools import islice

from turnhall.cli.common.output import counted, print_json, say
from turnhall.cli.common.views.tables import print_table
from turnhall.cli.common.views.times import time_json
from turnhall.cli.common.views.waiting import deadline_text, start_text
from turnhall.client.protos import settings_message
from turnhall.gamekit import Json
from turnhall.tournaments.file import TournamentFile
from turnhall.tournaments.plan import fewest_entrants, group_sizes, plan_size, stage_size
from turnhall.tournaments.results import Tally
from turnhall.tournaments.schedule import next_blocks
from turnhall.v1 import records_pb2, tournaments_pb2

_MAX_PAIRINGS = 200


def print_schedule(file: TournamentFile, *, as_json: bool) -> None:
    schedule, settings = _schedule(file), settings_message(file.settings, records_pb2.Ruleset())
    if as_json:
        print_json(schedule | _settings_json(settings))
        return
    formats = ", then ".join(stage.format for stage in file.settings.plan.stages)
    size = _size_text(schedule)
    if file.settings.plan.is_ladder:
        most = file.settings.games_per_hour
        games = f"at most {counted(most, 'game')} an hour" if most else "games"
        size = f"{games} until it is stopped"
    bots = len(file.bots) + schedule["bots_needed"]
    say(f"{file.settings.name}: {formats} in {file.ruleset.name}; {counted(bots, 'bot')}, {size}")
    if schedule["bots_needed"]:
        listed = counted(len(file.bots), "bot")
        say(f"Entry is open and the file lists {listed}, so this counts the fewest that can start.")
    elif file.settings.open_entry:
        say("Entry is open, so this counts only the bots that the file lists.")
    if file.settings.deadline_ms and file.settings.starts_ms:
        say(deadline_text(settings))
    if file.settings.due_ms:
        say(start_text(settings))
    if not file.settings.allow_remote:
        say("Remote bots can't enter.")
    if len(schedule["stages"]) > 1 or _pace_and_hold_text(schedule["stages"][0]):
        for number, stage in enumerate(schedule["stages"], 1):
            groups = f" in {stage['groups']} groups" if stage["groups"] > 1 else ""
            field = f"{counted(stage['bots'], 'bot')}{groups}"
            games = "" if file.settings.plan.is_ladder else f", {_size_text(stage)}"
            say(f"Stage {number}: {stage['format']}; {field}{games}{_pace_and_hold_text(stage)}")
    if pairings := schedule["pairings"]:
        say()
        lines = [[str(p["round"]), str(p["games"]), " - ".join(p["bots"])] for p in pairings]
        print_table([["Round", "Games", "Pairing"], *lines], left=(2,))
    if schedule["more_pairings"]:
        say(f"and {counted(schedule['more_pairings'], 'more pairing')}")
    if not schedule["bots_needed"] and schedule["known_games"] < schedule["most_games"]:
        say("\nThe rest depends on the results.")


def _settings_json(settings: tournaments_pb2.TournamentSettings) -> Json:
    return {
        "description": settings.description,
        "deadline": time_json(settings.deadline),
        "starts": time_json(settings.starts),
        "allow_remote": not settings.no_remote,
    }


def _pace_and_hold_text(stage: Json) -> str:
    pace = f"; at least {stage['pace_ms']:,} ms a move" if stage["pace_ms"] else ""
    return pace + ("; waits for an organizer" if stage["hold"] else "")


def _size_text(size: Json) -> str:
    least, most = size["least_games"], size["most_games"]
    return counted(most, "game") if least == most else f"{least:,} to {most:,} games"


def _schedule(file: TournamentFile) -> Json:
    plan, names = file.settings.plan, [bot.name or bot.reference for bot in file.bots]
    # A ladder may start empty. Any other plan is sized for a field that can play it.
    field = len(names) if plan.is_ladder else max(len(names), fewest_entrants(plan))
    stages = []
    for index, sizes in enumerate(group_sizes(plan, field)):
        stage = plan.stages[index]
        least, most = stage_size(plan, stage, sizes)
        stages.append(
            {"format": stage.format, "bots": sum(sizes), "groups": stage.groups}
            | {"least_games": least, "most_games": most}
            | {"pace_ms": file.settings.pace_of(index), "hold": stage.hold}
        )
    least, most = plan_size(plan, field)
    is_known = most > 0 and field == len(names)
    blocks = next_blocks(plan, field, (), Tally(), frozenset()) if is_known else []
    firsts = (
        (block.game(number), block.games)
        for block in blocks
        for number in range(block.first, block.first + block.count, block.games)
    )
    pairings = [
        {"round": game.round, "bots": [names[seat] for seat in game.seats], "games": games}
        for game, games in islice(firsts, _MAX_PAIRINGS)
    ]
    return {
        "name": file.settings.name,
        "game": file.ruleset.name,
        "bots": names,
        "bots_needed": field - len(names),
        "least_games": least,
        "most_games": most,
        "known_games": sum(block.count for block in blocks),
        "stages": stages,
        "pairings": pairings,
        "more_pairings": sum(block.count // block.games for block in blocks) - len(pairings),
    }
