"""What can befall a cluster. Each fault is mended as a supervisor would mend it."""

import time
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
        wait_for(lambda: not held & progress.leases(), "its lease to run out", every_s=0.1)


def deliver_tasks_twice(hall, _chance, _progress):
    with Celery(set_as_current=False) as celery:
        celery.conf.update(celery_settings(hall.redis_url))
        # A connection from kombu's pool could lead to a Redis that has been demoted since.
        with celery.connection_for_write() as connection:
            for task_id in [str(uuid.uuid4()) for _ in range(3)] * 2:
                celery.send_task(TASK, task_id=task_id, connection=connection)


def demote_redis(hall, _chance, progress):
    hall.redis.fail_over()
    progress.redis.connection_pool.disconnect()


def kill_redis_and_fail_over(hall, _chance, _progress):
    hall.redis.fail_over(kills=True)


def _disturb_file_store(hall, kind, seconds, progress):
    with hall.s3.fault(kind) as hit:
        wait_for(lambda: hit or progress.is_finished(), "a request to the file store")
        time.sleep(seconds)


def hang_file_store(hall, chance, progress):
    # Now and then for longer than a lease.
    _disturb_file_store(hall, "hang", chance.choice((1, 2, 7)), progress)


def throttle_file_store(hall, chance, progress):
    _disturb_file_store(hall, "503", chance.uniform(0, 3), progress)


def drop_file_stores_connections(hall, chance, progress):
    kind = chance.choice(("drop", "drop_reply"))
    _disturb_file_store(hall, kind, chance.uniform(0, 3), progress)


def kill_file_store(hall, _chance, _progress):
    hall.s3.kill()
    hall.s3.start()
    hall.s3.await_ready()


FAULTS = [
    kill_worker,
    kill_workers_child,
    kill_referee,
    kill_coordinator,
    kill_redis,
    stop_worker_past_its_lease,
    deliver_tasks_twice,
    demote_redis,
    kill_redis_and_fail_over,
    hang_file_store,
    throttle_file_store,
    drop_file_stores_connections,
    kill_file_store,
]
