"""Deletes versions: when their owner asks, and private ones that nothing has used for long."""

from collections.abc import Iterator
from contextlib import suppress

from turnhall.contests.names import contest_of
from turnhall.errors import InputError
from turnhall_services.coordinator.contests.team_bots import refuse_deleting
from turnhall_services.lookup.schedules import Schedules
from turnhall_services.lookup.versions import find_bot
from turnhall_services.rpc.access import Caller
from turnhall_services.rpc.errors import NotAllowed, WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import HOUSE, EventState, Tournament, Version, VersionState


def delete_bot(store: Store, schedules: Schedules, reference: str, caller: Caller) -> list[Version]:
    """All of them or none. Another author's experiment is no obstacle: it is cancelled."""
    bot = find_bot(store, reference, caller)
    owner = bot.versions[0].owner
    if owner == HOUSE or not caller.may_see_source_of(owner):
        raise NotAllowed("only its owner and the organizers delete a bot, and house bots stay.")
    wanted = [bot.pinned] if bot.pinned else bot.versions
    wanted = [version for version in wanted if version.state is not VersionState.DELETED]
    if wanted and (contest := store.contests.get(contest_of(owner))):
        refuse_deleting(store, contest, wanted)
    for tournament, number in _uses(store, schedules, bot.versions[0].bot):
        # A paused one would be cancelled if it went on, and its owner has often forgotten it.
        is_set_aside = tournament.is_test and tournament.state is EventState.PAUSED
        if not (tournament.state.is_over or is_set_aside) and number in {v.number for v in wanted}:
            raise WrongState(
                f"version {number} is in {tournament.name} ({tournament.id}), which is not over. "
                "Withdraw it, or wait for the end. Nothing was deleted."
            )
    for version in wanted:
        _delete(store, version, caller.name)
    return wanted


def expire_private_versions(store: Store, schedules: Schedules, before_ms: int) -> None:
    """One that played in a tournament stays for as long as that does."""
    for reference in store.bots.idle_private(before_ms):
        version = find_bot(store, reference).pinned
        assert version is not None
        if all(number != version.number for _, number in _uses(store, schedules, version.bot)):
            _delete(store, version, "")
        else:
            # Storing it again restarts its idle time.
            store.bots.change(version)


def _uses(store: Store, schedules: Schedules, bot: str) -> Iterator[tuple[Tournament, int]]:
    """Each tournament with a version of the bot that plays in it, or would if it began now."""
    for schedule in filter(None, map(schedules.get, store.tournaments.of_bot(bot))):
        tournament = schedule.tournament
        for entrant in tournament.entrants:
            is_in = tournament.state.is_over or not (entrant.withdrawn or entrant.superseded)
            if entrant.version and entrant.version.bot == bot and is_in:
                yield tournament, entrant.version.number
        for entry in tournament.entries if tournament.state is EventState.CREATED else ():
            if entry.bot == bot:
                with suppress(InputError):
                    named = find_bot(store, entry.reference)
                    yield tournament, named.to_play_in(tournament, store.now_ms()).number


def _delete(store: Store, version: Version, user: str) -> None:
    store.bots.change(version, state=VersionState.DELETED)
    store.storage.release(version)
    store.audit.add(user, "delete version", version.reference)
