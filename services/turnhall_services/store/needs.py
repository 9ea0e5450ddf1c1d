"""What each piece of work needs of a worker, as sorted words. See lua/shares.lua."""

from collections.abc import Iterable, Sequence

from turnhall.bots.needs import GAME, SANDBOX
from turnhall.bots.tools import TOOLS_OF_LANGUAGE
from turnhall.games.registry import own_games
from turnhall_services.store.documents import HOUSE, Event, Version, Worker


def needs_of_event(event: Event) -> str:
    """Any of its bots can be in a run, so a worker must be able to run them all."""
    playing = (each for each in event.entrants if not (each.withdrawn or each.superseded))
    return _needs([event.ruleset.game], (each.version for each in playing if each.version))


def needs_of_check(version: Version) -> str:
    """A bot that names no game is tried in each that the worker has."""
    return _needs(version.games or own_games(), [version])


def _needs(games: Iterable[str], versions: Iterable[Version]) -> str:
    needs = {GAME + game.partition(":")[0] for game in games}
    for version in versions:
        if version.owner != HOUSE and not version.remote:
            needs.update(version.tools or TOOLS_OF_LANGUAGE.get(version.language, ()))
            needs.update(() if version.trusted else [SANDBOX])
    return " ".join(sorted(needs))


def lacking(needs: str, workers: Sequence[Worker]) -> list[str]:
    """What keeps these workers from the work. Empty if one can do it, or if there are none."""
    if not workers or any(worker.meets(needs) for worker in workers):
        return []
    nobody_has = [need for need in needs.split() if not any(w.meets(need) for w in workers)]
    return nobody_has or [need for need in needs.split() if not all(w.meets(need) for w in workers)]
