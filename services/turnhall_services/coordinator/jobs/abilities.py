"""From what a worker says of itself to the needs that it meets."""

from turnhall import __version__
from turnhall.bots.needs import GAME, SANDBOX
from turnhall.bots.tools import TOOLS
from turnhall.games.registry import own_games, rules_versions
from turnhall.v1 import work_pb2 as pb
from turnhall_services.rpc.errors import RulesDiffer

_TOOLS_OF_RELEASE_1 = ("node", "cc", "g++", "make", "rustc", "cargo", "javac", "java")


def abilities_of(worker: pb.ClaimWorkRequest | pb.Worker) -> frozenset[str]:
    """Raises `RulesDiffer` if a built-in game would be played by other rules than the hall's."""
    games = {GAME + game for game in _games_of(worker)}
    if not worker.HasField("abilities"):
        # A worker of release 1 doesn't say what it has, and can use no tool that came later.
        return frozenset({*games, *_TOOLS_OF_RELEASE_1, SANDBOX})
    said = worker.abilities
    return frozenset({*games, *(TOOLS.keys() & said.tools), *[SANDBOX] * said.runs_submitted})


def _games_of(worker: pb.ClaimWorkRequest | pb.Worker) -> list[str]:
    """With another version of an added game, it only lacks that game."""
    # A worker of release 1 names no games, and has only Turnhall's own.
    theirs = worker.game_rules or dict.fromkeys(own_games(), worker.rules_version)
    ours = rules_versions()
    for game in own_games():
        if theirs.get(game, ours[game]) != ours[game]:
            raise RulesDiffer(
                f"for {game}, this worker has version {theirs[game]} of the rules, and the hall "
                f"has version {ours[game]}. Install Turnhall {__version__} and the hall's games on "
                "the worker."
            )
    return [game for game, version in ours.items() if theirs.get(game) == version]
