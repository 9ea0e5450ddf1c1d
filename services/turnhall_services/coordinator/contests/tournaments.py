"""The ordinary tournaments that a contest is made of."""

import hashlib
from collections.abc import Sequence
from typing import Any

from msgspec.structs import asdict, fields

from turnhall.matches.deals import derive
from turnhall.tournaments.plan import GAUNTLET, LADDER, Plan, Stage
from turnhall.tournaments.settings import MatchSettings
from turnhall_services.coordinator.contests.team_bots import TeamBot
from turnhall_services.coordinator.tournaments.audit import Audit, audited
from turnhall_services.store.documents import (
    Contest,
    Entrant,
    Entry,
    EventState,
    Team,
    Tournament,
    Version,
    encode,
)
from turnhall_services.store.ids import new_secret, new_tournament_id

# Every passing upload plays these, so they must stay cheap however many the marks take.
_MAX_PRACTICE_GAMES = 20

NamedVersions = Sequence[tuple[str, Version]]
"""Versions, each with its name in the standings."""


def terms_of(settings: MatchSettings) -> dict[str, Any]:
    """What all of a contest's games have in common."""
    own = ("name", "seed", "pace_ms")
    return {f.name: getattr(settings, f.name) for f in fields(MatchSettings) if f.name not in own}


def _tournament(contest: Contest, now_ms: int, **settings: Any) -> Tournament:
    common: dict[str, Any] = {
        "id": new_tournament_id(),
        "seed": new_secret(),
        "organizer": contest.organizer,
        "contest": contest.name,
        "ruleset": contest.ruleset,
        "created_ms": now_ms,
        "entrants_only": contest.entrants_only,
    }
    return Tournament(**settings | common)


def _running(contest: Contest, now_ms: int, stage: Stage, seats: int, name: str) -> Tournament:
    return _tournament(
        contest,
        now_ms,
        **terms_of(contest.final),
        name=f"{contest.name} {name}",
        plan=Plan((stage,), seats, contest.final.plan.max_replays),
        allow_remote=contest.final.allow_remote,
        rated=False,
        state=EventState.RUNNING,
        started_ms=now_ms,
    )


def _enter(tournament: Tournament, name: str, version: Version, *, is_pinned: bool) -> None:
    tournament.entries.append(Entry(name, version.owner, version.bot, version.number * is_pinned))
    tournament.entrants.append(Entrant(name, version))


def practice_ladder(contest: Contest, now_ms: int) -> Tournament:
    seats = contest.final.plan.seats
    ladder = _running(contest, now_ms, Stage(LADDER, games=seats), seats, "practice")
    ladder.games_per_hour = contest.practice_games_per_hour
    return ladder


def is_ladder_current(contest: Contest, ladder: Tournament) -> bool:
    """Otherwise an edit has changed how it is played, or who may see it."""

    def terms(tournament: Tournament) -> tuple[object, ...]:
        shared = (tournament.ruleset.id, tournament.plan, tournament.entrants_only)
        return (*shared, tournament.allow_remote, terms_of(tournament))

    return terms(ladder) == terms(practice_ladder(contest, 0))


def update_ladder(
    contest: Contest, ladder: Tournament, teams: NamedVersions, baselines: NamedVersions
) -> Audit:
    """Enter those that it lacks. The ladder follows their new versions by itself."""
    audit: Audit = []
    if ladder.state.is_over:
        return audit
    if ladder.games_per_hour != contest.practice_games_per_hour:
        ladder.games_per_hour = contest.practice_games_per_hour
        audit += audited("", "edit", f"{ladder.games_per_hour} games an hour")
    # With no team yet, the baselines would only play each other.
    wanted = [*teams, *baselines] if teams else []
    # By bot, since a renamed team goes on under the name that it entered with.
    entered = {entry.bot for entry in ladder.entries}
    for name, version in wanted:
        earlier = [each for each in ladder.entrants if each.name == name and each.version]
        is_team = version.bot in entered and (name, version) in teams
        if is_team or any(each.version and each.version.bot == version.bot for each in earlier):
            continue
        for entrant in earlier:
            entrant.superseded, entrant.name = True, f"{name} (earlier)"
        ladder.entries = [entry for entry in ladder.entries if entry.name != name]
        _enter(ladder, name, version, is_pinned=False)
        audit += audited("", "enter", version.bot)
    return audit


def run_key(
    contest: Contest, version: Version, baselines: NamedVersions, *, for_marks: bool
) -> str:
    rivals = [(name, each.reference) for name, each in baselines]
    seed, games = _deals(contest, for_marks=for_marks)
    parts = [version.number, rivals, seed, games, contest.ruleset.id, terms_of(contest.final)]
    return hashlib.sha256(encode(parts)).hexdigest()[:16]


def _deals(contest: Contest, *, for_marks: bool) -> tuple[str, int]:
    """An extension after the marks were played moves `closes_ms`, so it brings new deals."""
    if for_marks:
        return derive(contest.secret, f"marks {contest.closes_ms}").hex(), contest.baseline_games
    games = min(contest.baseline_games, _MAX_PRACTICE_GAMES)
    return derive(contest.secret, "practice").hex(), games


def baseline_run(
    contest: Contest, bot: TeamBot, baselines: NamedVersions, now_ms: int, *, for_marks: bool
) -> Tournament:
    """Each team's has the same seed and the same schedule, and so the same deals."""
    assert bot.playing is not None
    seed, games = _deals(contest, for_marks=for_marks)
    purpose = "marks" if for_marks else "baselines"
    run = _running(contest, now_ms, Stage(GAUNTLET, games=games), 2, purpose)
    run.seed, run.organizer = seed, contest.owner_of(bot.team)
    run.experiment = run.entrants_only = True
    for name, version in [(bot.team.name, bot.playing), *baselines]:
        _enter(run, name, version, is_pinned=True)
    return run


def final(contest: Contest, seeded: Sequence[Team], now_ms: int) -> Tournament:
    """Its entry is closed, so the hall starts it once the checks that it waits for are over."""
    settings = asdict(contest.final) | {"name": f"{contest.name} final", "starts_ms": 0}
    entries = [Entry(team.name, contest.owner_of(team), contest.bot_of(team)) for team in seeded]
    return _tournament(contest, now_ms, **settings, entries=entries, closed_ms=now_ms)
