"""A tournament in the terminal: its heading, each stage, and the standings."""

from collections.abc import Iterable, Sequence

from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.cli.common.views.comparisons import print_comparison
from turnhall.cli.common.views.corrections import correction_text, kept_dependents_text
from turnhall.cli.common.views.pairings import print_bracket, print_rounds
from turnhall.cli.common.views.tables import RATING, RECORD, print_rows, print_table
from turnhall.cli.common.views.times import time_text
from turnhall.cli.common.views.tournament_json import report_json
from turnhall.cli.common.views.tunings import print_tuning
from turnhall.cli.common.views.waiting import AWAITS_CHECKS, deadline_text, hold_text, start_text
from turnhall.client.labels import tournament_format, tournament_state
from turnhall.client.rows import standing_json
from turnhall.tournaments.plan import KNOCKOUTS, LADDER, SWISS
from turnhall.v1 import tournaments_pb2 as pb


def print_report(report: pb.GetTournamentResponse, *, as_json: bool, rounds: bool = False) -> None:
    """`rounds` adds the pairings of a Swiss."""
    if as_json:
        print_json(report_json(report))
    else:
        say(heading(report.tournament))
        for line in _waiting_lines(report.tournament):
            say(line)
        if description := report.tournament.settings.description:
            say(f"\n{description}")
        if report.HasField("comparison"):
            print_comparison(report)
        elif report.HasField("tuning"):
            print_tuning(report)
        elif report.standings.rows:
            _print_standings(report, rounds)
        else:
            _print_entries(report)
        if report.left_out:
            say("\n" + "\n".join(left_out_lines(report.left_out)))
        if report.corrections:
            say()
        for each in report.corrections:
            say(f"{time_text(each.time)}  {correction_text(each)}")
    if report.standings.HasField("dependents"):
        notice(kept_dependents_text(report.standings.dependents, report.tournament.id))
    for text in report.standings.notices:
        notice(text)
    if report.tournament.overloaded_games:
        notice(_overload_text(report.tournament))


def _waiting_lines(tournament: pb.Tournament) -> list[str]:
    settings, lines = tournament.settings, []
    if tournament.awaits_checks:
        return [AWAITS_CHECKS]
    deadline = deadline_text(settings, is_past=tournament.past_deadline)
    if tournament.state == pb.TOURNAMENT_STATE_CREATED:
        lines = [deadline, "" if tournament.error else start_text(settings)]
    elif settings.stages[0].format == LADDER and not tournament.HasField("end_time"):
        lines = [deadline]
    if tournament.held_stage:
        lines.append(hold_text(tournament))
    return [line for line in lines if line]


def left_out_lines(left_out: Iterable[pb.LeftOut]) -> list[str]:
    return [f"{each.name} is left out: {each.reason}" for each in left_out]


def _overload_text(tournament: pb.Tournament) -> str:
    return (
        f"The workers were overloaded in {counted(tournament.overloaded_games, 'game')}, last at "
        f"{time_text(tournament.overload_time)}. Waiting for a core was not counted against a bot."
    )


def heading(tournament: pb.Tournament) -> str:
    settings, state = tournament.settings, tournament_state(tournament)
    if state == "created":
        progress = "not started"
    elif tournament.restricted:
        progress = state
    elif state != "finished" and tournament.planned_games:
        progress = f"{state}, {tournament.games:,} of {planned_text(tournament)}"
    else:
        progress = f"{state}, {counted(tournament.games, 'game')}"
    what = f"{tournament_format(tournament)} in {settings.ruleset.name}"
    reason = f"\nStopped by the hall: {tournament.error}" if tournament.error else ""
    return f"{settings.name} ({tournament.id}): {what}; {progress}{reason}"


def planned_text(tournament: pb.Tournament) -> str:
    has_knockout = any(stage.format in KNOCKOUTS for stage in tournament.settings.stages)
    return f"{'at most ' if has_knockout else ''}{counted(tournament.planned_games, 'game')}"


def _print_entries(report: pb.GetTournamentResponse) -> None:
    if report.tournament.restricted:
        enter = f"turnhall tournament enter {report.tournament.id} BOT"
        say(f"Only its entrants see its bots and games. `{enter}` enters yours.")
        return
    if not report.entrants:
        say("No bot is entered.")
        return
    lines = [[str(seed), each.name, each.bot] for seed, each in enumerate(report.entrants, 1)]
    say()
    print_table([["Seed", "Name", "Bot"], *lines], left=(1, 2))


def _print_standings(report: pb.GetTournamentResponse, rounds: bool) -> None:
    stages, names = report.standings.stages, [player.name for player in report.entrants]
    is_one_table = len(stages) == 1 and len(stages[0].tables) == 1
    for number, stage in enumerate(stages, 1):
        groups = max([len(stage.tables), *(pairing.group + 1 for pairing in stage.pairings)])
        for group in range(max(1, groups)):
            if not is_one_table:
                which = f", group {group + 1}" if groups > 1 else ""
                say(f"\nStage {number}{which}: {stage.format}")
            pairings = [pairing for pairing in stage.pairings if pairing.group == group]
            if stage.format in KNOCKOUTS:
                print_bracket(pairings, names)
                continue
            if stage.format == SWISS and rounds:
                print_rounds(pairings, names)
            if not stage.tables:
                say("Its bots are not known yet.")
            elif not is_one_table:
                _print(stage.tables[group].rows, ("Points", *RECORD, *_tie_breaks(stage.format)))
    if not is_one_table:
        say("\nOverall")
    if stages[0].format == LADDER:
        _print(report.standings.rows, (*RATING, *RECORD, "Points"))
    else:
        tie_breaks = _tie_breaks(stages[0].format) if is_one_table else ()
        _print(report.standings.rows, ("Points", *RECORD, *tie_breaks, *RATING))


def _tie_breaks(stage_format: str) -> tuple[str, ...]:
    if stage_format in KNOCKOUTS:
        return ()
    return "H2H", "Buchholz" if stage_format == SWISS else "SB", "Spread"


def _print(rows: Sequence[pb.Standing], columns: Sequence[str]) -> None:
    say()
    print_rows([standing_json(row) for row in rows], columns)
