import pytest

from tests.support.acting_worker import ActingWorker
from turnhall.client import Refused
from turnhall.v1 import tournaments_pb2 as pb

_RUNNING = (pb.TOURNAMENT_STATE_RUNNING, pb.TOURNAMENT_STATE_PAUSED)


@pytest.fixture
def hall(workerless_hall):
    """What one test leaves unplayed is not the next one's to claim."""
    yield workerless_hall
    client = workerless_hall.client()
    for tournament in client.tournaments.ListTournaments(pb.ListTournamentsRequest()).tournaments:
        if tournament.state in _RUNNING:
            try:
                workerless_hall.change(tournament.id, "cancel")
            except Refused as refusal:
                # Its last game may have just ended.
                assert "is finished" in str(refusal)


@pytest.fixture
def worker(hall):
    return ActingWorker(hall.client(hall.worker_token))
