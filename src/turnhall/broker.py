"""The Celery settings that the coordinator, which sends tasks, shares with the workers."""

import re
from typing import Any

QUEUE = "turnhall"
# The task names no games: it only tells a worker to go and claim some.
TASK = "turnhall.work"
SOCKET_TIMEOUT_S = 5
# In seconds. kombu's own pauses between tries to connect grow to 30.
RECONNECT = {"interval_start": 0.2, "interval_step": 0.5, "interval_max": 2}


def without_password(url: str) -> str:
    return re.sub(r"(?<=//)([^/@:]*):.*@|password=[^&]*", "", url)


def celery_settings(redis_url: str) -> dict[str, Any]:
    return {
        "broker_url": re.sub("^unix://", "redis+socket://", redis_url),
        "broker_connection_retry_on_startup": True,
        "broker_connection_max_retries": None,
        "broker_transport_options": {
            "socket_timeout": SOCKET_TIMEOUT_S,
            "socket_connect_timeout": SOCKET_TIMEOUT_S,
            "socket_keepalive": True,
            **RECONNECT,
        },
        "accept_content": ["json"],
        "task_serializer": "json",
        "task_default_queue": QUEUE,
        "task_ignore_result": True,
        "task_acks_late": True,
        "task_publish_retry": False,
        "worker_prefetch_multiplier": 1,
        "worker_enable_remote_control": False,
    }
