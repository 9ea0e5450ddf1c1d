"""From what a worker says of itself to the needs that it meets."""

from turnhall import __version__
from turnhall.bots.needs import GAME, SANDBOX
from turnhall.bots.tools import TOOLS
from turnhall.games.registry import entry_points, rules_versions
from turnhall.v1 import work_pb2 as pb
from turnhall_services.rpc.errors import RulesDiffer


def abilities_of(worker: pb.ClaimWorkRequest | pb.Worker) -> frozenset[str]:
    """Raises `RulesDiffer` if one of its games would be played by other rules than the hall's."""
    games = {GAME + game for game in _games_of(worker)}
    if not worker.HasField("abilities"):
        # A worker of release 1 doesn't say, and is given any bot.
        return frozenset({*games, *TOOLS, SANDBOX})
    said = worker.abilities
    return frozenset({*games, *(TOOLS.keys() & said.tools), *[SANDBOX] * said.runs_submitted})


def _games_of(worker: pb.ClaimWorkRequest | pb.Worker) -> list[str]:
    # A worker of release 1 names no games, and has only Turnhall's own.
    built_in = [name for name, point in entry_points().items() if point.package == "turnhall"]
    theirs = worker.game_rules or dict.fromkeys(built_in, worker.rules_version)
    shared = {game: version for game, version in rules_versions().items() if game in theirs}
    for game, version in shared.items():
        if theirs[game] != version:
            raise RulesDiffer(
                f"for {game}, this worker has version {theirs[game]} of the rules, and the hall "
                f"has version {version}. Install Turnhall {__version__} and the hall's games on "
                "the worker."
            )
    return list(shared)
