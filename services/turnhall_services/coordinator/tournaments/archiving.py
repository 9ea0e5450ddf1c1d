"""Moves games out of Redis, into the file store."""

from turnhall_services.coordinator.tournaments.entries import audited
from turnhall_services.rpc.errors import WrongState
from turnhall_services.store import Store
from turnhall_services.store.documents import Tournament


def archive(store: Store, tournament: Tournament, user: str) -> Tournament:
    """The copy is whole before the document points to it, and only then does Redis let go."""
    if not tournament.state.is_over:
        raise WrongState(f"{tournament.name} is {tournament.state}. Archive it once it is over.")
    if not tournament.archived:
        store.matches.copy_to_archive(tournament.id)
    [entry] = audited(user, "archive")
    return store.tournaments.mark_archived(tournament.id, entry)
