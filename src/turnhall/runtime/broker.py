"""The Celery settings that the coordinator, which sends tasks, shares with the workers."""

from typing import Any
from urllib.parse import quote

from turnhall.runtime.redis_address import RedisAddress, parse_redis_url

MIN_REDIS_VERSION = 7
QUEUE = "turnhall"
# The task names no games: it only tells a worker to go and claim some.
TASK = "turnhall.work"
# All that a worker's Redis user needs, in the words of an ACL: it can only take tasks.
WORKER_RIGHTS = f"~{QUEUE} resetchannels -@all +ping +brpop"
# In seconds. kombu's own pauses between tries to connect grow to 30.
RECONNECT = {"interval_start": 0.2, "interval_step": 0.5, "interval_max": 2}
# How long a role that is starting waits for a Redis that doesn't answer.
START_TIMEOUT_S = 2.0


def celery_settings(redis_url: str) -> dict[str, Any]:
    from kombu import Queue

    address = parse_redis_url(redis_url)
    # The queue is one list, and a worker writes nothing. Tracking unfinished tasks would need Lua,
    # and is of no use: the coordinator replaces a lost one within a second.
    transport = (
        address.socket_options() | RECONNECT | {"ack_emulation": False, "priority_steps": [0]}
    )
    if address.master:
        transport |= {"master_name": address.master, "sentinel_kwargs": address.sentinel_options()}
    return {
        # Another program's CELERY_BROKER_URL in the environment would override `broker_url`.
        "broker_read_url": _kombu_url(address),
        "broker_write_url": _kombu_url(address),
        # Given rediss:// alone, kombu checks no certificate.
        "broker_use_ssl": address.tls or False,
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "broker_transport_options": transport,
        "accept_content": ["json"],
        "task_serializer": "json",
        "task_default_queue": QUEUE,
        "task_queues": [Queue(QUEUE, routing_key=QUEUE, no_declare=True)],
        "task_ignore_result": True,
        "task_acks_late": True,
        "task_publish_retry": False,
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
    }


def _kombu_url(address: RedisAddress) -> str:
    """kombu splits at every `;`, and takes the password anew from each Sentinel's URL."""
    login = f"{quote(address.username, safe='')}:{quote(address.password, safe='')}@"
    login = "" if login == ":@" else login
    if address.path:
        return f"redis+socket://{login}{quote(address.path)}?virtual_host={address.db}"
    scheme = "sentinel" if address.master else "redis"
    return ";".join(f"{scheme}://{login}{host}/{address.db}" for host in address.host_texts())
