"""Takes the seat of a bot whose rivals have all been withdrawn."""

from collections.abc import Sequence

from turnhall.gamekit import Ruling, State
from turnhall_workers.play.seats import Seat

_REMARK = "played for it, in a walkover"


class StandIn(Seat):
    """A seat can only resign on its turn (G3), so someone must move until that comes.

    The bot itself could forfeit first, and the record would then name a withdrawn winner.
    """

    def ask(self, state: State, rulings: Sequence[Ruling], time_ms: int) -> tuple[str, str, int]:
        return state.idle_move(), _REMARK, 0
