"""A comparison in the terminal. The first entrant is the new bot, and all is from its side."""

from collections.abc import Mapping

from turnhall.cli.common.output import counted, notice, print_json, say
from turnhall.client.protos import clock_from_message
from turnhall.gamekit import Json
from turnhall.matches.clock import clock_text
from turnhall.v1 import experiments_pb2
from turnhall.v1 import tournaments_pb2 as pb

_FIGURES = (
    *("verdict", "wins", "draws", "losses", "distinct_pairs", "elo", "elo_error"),
    *("likelihood_of_superiority", "margin", "margin_error", "llr", "llr_lower", "llr_upper"),
)


def _games(found: experiments_pb2.ComparisonReport) -> int:
    return found.wins + found.draws + found.losses


def _llr_text(found: experiments_pb2.ComparisonReport) -> str:
    return f"LLR {found.llr:+.2f} ({found.llr_lower:+.2f} to {found.llr_upper:+.2f})"


def progress_text(report: pb.GetTournamentResponse) -> str:
    found = report.comparison
    record = f"+{found.wins} ={found.draws} -{found.losses}"
    return f"{counted(_games(found), 'game')}, {record}; {_llr_text(found)}"


def comparison_json(report: pb.GetTournamentResponse) -> Json:
    found, test = report.comparison, report.tournament.settings.comparison
    new, old = (player.name for player in report.entrants)
    causes = {"new": dict(found.new_forfeits), "old": dict(found.old_forfeits)}
    return {
        "id": report.tournament.id,
        "new": new,
        "old": old,
        "games": _games(found),
        "pairs": list(found.pairs),
        **{key: getattr(found, key) for key in _FIGURES},
        "forfeits": {side: sum(counts.values()) for side, counts in causes.items()},
        "forfeit_causes": causes,
        **{field.name: getattr(test, field.name) for field in test.DESCRIPTOR.fields},
    }


def print_comparison(report: pb.GetTournamentResponse, *, as_json: bool = False) -> None:
    found = report.comparison
    if as_json:
        print_json(comparison_json(report))
    else:
        _print_summary(report)
    if repeats := sum(found.pairs) - found.distinct_pairs:
        notice(f"{repeats:,} of {sum(found.pairs):,} pairs were repeats, and are no evidence.")


def _print_summary(report: pb.GetTournamentResponse) -> None:
    found, settings = report.comparison, report.tournament.settings
    new, old = (player.name for player in report.entrants)
    say(
        f"{new} against {old}: {found.wins:,} won, {found.draws:,} drawn and "
        f"{found.losses:,} lost, in {counted(_games(found), 'game')}"
    )
    for name, causes in ((new, found.new_forfeits), (old, found.old_forfeits)):
        if causes:
            say(f"{name} lost {_forfeits_text(causes)}")
    if any(player.HasField("clock") for player in report.entrants):
        for player in report.entrants:
            clock = clock_from_message(player.clock if player.HasField("clock") else settings.clock)
            say(f"{player.name} had {clock_text(clock)}")
    say(f"Pairs scoring 0, ½, 1, 1½, 2: {', '.join(map(str, found.pairs))}")
    if any(found.pairs):
        if settings.comparison.judge_by == "margin":
            say(f"Margin {found.margin:+.1f} ± {found.margin_error:.1f} a game")
        say(f"Elo {found.elo:+.0f} ± {found.elo_error:.0f}; {_llr_text(found)}")
    say(_verdict_text(report, new, old))


def _forfeits_text(causes: Mapping[str, int]) -> str:
    listed = ", ".join(f"{count:,} {cause}" for cause, count in sorted(causes.items()))
    return f"{sum(causes.values()):,} by forfeit: {listed}"


def _verdict_text(report: pb.GetTournamentResponse, new: str, old: str) -> str:
    found, test = report.comparison, report.tournament.settings.comparison
    if found.verdict == "stronger" and test.elo0 >= 0:
        return f"{new} is stronger than {old}."
    if found.verdict == "stronger":
        return f"{new} trails {old} by less than {-test.elo0:g} {test.model} Elo, if at all."
    if found.verdict == "not_stronger" and test.elo1 > 0:
        return f"{new} is not stronger than {old}, or by under {test.elo1:g} {test.model} Elo."
    if found.verdict == "not_stronger":
        return f"{new} is weaker than {old}."
    if report.tournament.state == pb.TOURNAMENT_STATE_RUNNING:
        return "No verdict yet."
    if report.tournament.state != pb.TOURNAMENT_STATE_FINISHED:
        return "No verdict: it was stopped too soon."
    if 2 * found.distinct_pairs < sum(found.pairs):
        return "No verdict: the games repeat. In Dots, more --openings would vary them."
    return "No verdict: raise --max-games to go on, or set --elo0 and --elo1 further apart."
