"""What can befall a cluster. Each fault is mended as a supervisor would mend it."""

import uuid

import psutil
from celery import Celery

from tests.support.processes import suspended, wait_for
from turnhall.runtime.broker import TASK, celery_settings


def _slots(worker):
    return wait_for(psutil.Process(worker.pid).children, "a worker's child")


def _kill(process):
    process.kill()
    process.wait()


def kill_worker(hall, chance, _progress):
    index = chance.randrange(len(hall.workers))
    _kill(hall.workers[index])
    hall.workers[index] = hall.start("worker", "--workers", 1)


def kill_workers_child(hall, chance, _progress):
    _slots(chance.choice(hall.workers))[0].kill()


def kill_referee(hall, _chance, _progress):
    _kill(hall.referee)
    hall.referee = hall.start("referee", "--grpc", hall.referee_address)


def kill_coordinator(hall, _chance, _progress):
    _kill(hall.coordinator)
    hall.coordinator = hall.start("coordinator", "--grpc", hall.address)


def kill_redis(hall, _chance, _progress):
    hall.redis.kill()
    hall.redis.start()


def stop_worker_past_its_lease(hall, chance, progress):
    worker = psutil.Process(chance.choice(hall.workers).pid)
    family = [worker, *_slots(worker)]
    # Half the time its bots stop too, as when a whole machine is frozen.
    family = [worker, *worker.children(recursive=True)] if chance.random() < 0.5 else family
    with suspended(family):
        held = progress.leases()
        wait_for(lambda: not held & progress.leases(), "its lease to run out")


def deliver_tasks_twice(hall, _chance, _progress):
    with Celery(set_as_current=False) as celery:
        celery.conf.update(celery_settings(hall.redis_url))
        for task_id in [str(uuid.uuid4()) for _ in range(3)] * 2:
            celery.send_task(TASK, task_id=task_id)


FAULTS = [
    kill_worker,
    kill_workers_child,
    kill_referee,
    kill_coordinator,
    kill_redis,
    stop_worker_past_its_lease,
    deliver_tasks_twice,
]
