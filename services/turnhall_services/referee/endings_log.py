"""What the referee logs about matches that end."""

import logging

from turnhall_services.referee.positions import MatchPosition
from turnhall_services.store import Store
from turnhall_services.store.lru import LruCache

log = logging.getLogger(__name__)

_MAX_DETAIL_CHARACTERS = 200


class EndingsLog:
    """A broken bot forfeits every game, so only its 1st, 10th, 100th... are logged by default."""

    def __init__(self, store: Store) -> None:
        self._forfeits: LruCache[tuple[str, str, str], int] = LruCache(store.connection, 4096)

    def note(self, final: MatchPosition) -> None:
        fixture = final.fixture
        if not final.log.notes and not log.isEnabledFor(logging.DEBUG):
            return
        about = {"match": str(fixture.id), "tournament": fixture.id.tournament}
        for note in final.log.notes:
            if note.forfeit:
                name = fixture.player(final.log.seats[note.index]).name
                key = (fixture.id.tournament, name, note.forfeit)
                count = self._forfeits.put(key, (self._forfeits.get(key) or 0) + 1)
                log.log(
                    logging.INFO if str(count).rstrip("0") == "1" else logging.DEBUG,
                    "%s forfeits at move %d (%s, its number %d here): %s",
                    *(name, note.index + 1, note.forfeit, count),
                    # Further lines quote the bot's own log, which is for its author.
                    note.detail.partition("\n")[0][:_MAX_DETAIL_CHARACTERS],
                    extra=about | {"bot": name},
                )
        log.debug("finished after %d moves", final.move_count, extra=about)
