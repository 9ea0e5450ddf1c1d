from tests.support.processes import wait_for
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.coordinator.tournaments import director
from turnhall_services.store import keys
from turnhall_services.store.periodic import PeriodicJob


def test_a_tournament_that_cannot_advance_is_paused_and_the_coordinator_stays_well(
    hall, worker, monkeypatch
):
    next_blocks, failed_jobs = director.next_blocks, []

    def failing_for_swiss(plan, *others):
        return 1 / 0 if plan.stages[0].format == "swiss" else next_blocks(plan, *others)

    stuck = hall.create(format="swiss", start=False)
    with monkeypatch.context() as patch:
        patch.setattr(director, "next_blocks", failing_for_swiss)
        patch.setattr(director.log, "propagate", False)
        patch.setattr(PeriodicJob, "_report", lambda job, error: failed_jobs.append(job.name))
        # Started behind the service's back, so that it is the sweep which meets the fault.
        hall.store.tournaments.change(stuck, lambda t: director.lifecycle.start(hall.store, t, ""))
        wait_for(lambda: hall.tournament(stuck).tournament.state == pb.TOURNAMENT_STATE_PAUSED)
        other = hall.create()
    assert "could not work out its next games" in hall.tournament(stuck).tournament.error
    assert failed_jobs == []
    assert worker.claim() and worker.run.tournament_id == other
    assert hall.change(stuck, "resume").state == pb.TOURNAMENT_STATE_RUNNING
    assert worker.claim() and worker.run.tournament_id == stuck


def test_one_whose_document_is_damaged_is_set_aside(hall, worker, monkeypatch):
    monkeypatch.setattr(director.log, "propagate", False)
    damaged, client = hall.create(name="damaged"), hall.store.connection.redis
    document = client.getset(keys.tournament(damaged, "document"), b"\xc1")
    client.hincrby(keys.tournament(damaged), "revision", 1)
    try:
        wait_for(lambda: damaged not in hall.store.tournaments.running())
        other = hall.create()
        assert worker.claim() and worker.run.tournament_id == other
    finally:
        client.set(keys.tournament(damaged, "document"), document)
