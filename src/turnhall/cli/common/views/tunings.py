"""A tuning in the terminal: where each parameter has gone, and its lines for bot.toml."""

from turnhall.cli.common.output import counted, print_json, say
from turnhall.cli.common.views.tables import print_table
from turnhall.gamekit import Json
from turnhall.v1 import experiments_pb2
from turnhall.v1 import tournaments_pb2 as pb

_LEVELS = "▁▂▃▄▅▆▇█"
_PLOT_WIDTH = 40
_IN_PROGRESS_LINE = 4


def _value(param: experiments_pb2.TunedParam, value: float) -> int | float:
    return round(value) if param.integer else value


def progress_text(report: pb.GetTournamentResponse) -> str:
    params = report.tuning.params[:_IN_PROGRESS_LINE]
    values = ", ".join(f"{each.name} {each.history[-1].value:.3g}" for each in params)
    planned = counted(report.tournament.planned_games, "game")
    return f"{report.tournament.games:,} of {planned}; {values}"


def tuning_json(report: pb.GetTournamentResponse) -> Json:
    found = report.tuning
    params = {each.name: _value(each, each.value) for each in found.params}
    return {
        "id": report.tournament.id,
        "games": found.games,
        "params": params,
        "bot": found.tuned_bot,
    }


def print_tuning(report: pb.GetTournamentResponse, *, as_json: bool = False) -> None:
    if as_json:
        print_json(tuning_json(report))
        return
    found = report.tuning
    lines = [["Parameter", "Start", "Tuned", "Range", f"Over {counted(found.games, 'game')}"]]
    for each in found.params:
        start, value, least, most = (
            str(_value(each, number)) for number in (each.start, each.value, each.min, each.max)
        )
        lines.append([each.name, start, value, f"{least} to {most}", _plot(each)])
    print_table(lines, left=(0, 4))
    say("\nFor bot.toml, under [params]:")
    for each in found.params:
        say(each.declaration)


def _plot(param: experiments_pb2.TunedParam) -> str:
    """From its min at the bottom to its max at the top."""
    history, width = param.history, min(_PLOT_WIDTH, len(param.history))
    values = (history[at * (len(history) - 1) // max(1, width - 1)].value for at in range(width))
    top = len(_LEVELS) - 1
    return "".join(_LEVELS[round(top * (v - param.min) / (param.max - param.min))] for v in values)
