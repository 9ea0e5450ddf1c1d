"""What a tournament waits for, and how it goes on."""

from turnhall.cli.common.views.times import time_text
from turnhall.v1 import tournaments_pb2 as pb

AWAITS_CHECKS = "Entry is closed. It starts once the versions submitted in time are checked."


def hold_text(tournament: pb.Tournament) -> str:
    stage = tournament.settings.stages[tournament.held_stage - 1]
    return (
        f"Stage {tournament.held_stage} ({stage.format}) waits for an organizer. "
        f"`turnhall tournament start {tournament.id}` starts it."
    )


def start_text(settings: pb.TournamentSettings) -> str:
    """Empty if no time is set."""
    if settings.HasField("starts"):
        return f"It starts at {time_text(settings.starts)}."
    if settings.HasField("deadline"):
        return f"It starts when entry closes, at {time_text(settings.deadline)}."
    return ""


def deadline_text(settings: pb.TournamentSettings, *, is_past: bool = False) -> str:
    """For a tournament that has not started, or a ladder. Empty if there is nothing to say."""
    if not settings.HasField("deadline"):
        return "Entry is open." if settings.open_entry else ""
    deadline = time_text(settings.deadline)
    if is_past:
        return f"The deadline passed at {deadline}. Later versions don't play."
    if settings.open_entry:
        return f"Entry is open until {deadline}."
    return f"New versions are taken until {deadline}."
