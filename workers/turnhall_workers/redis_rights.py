"""Tries the worker's Redis user at its start: it needs the queue, and should have nothing else."""

import logging
from typing import Any

from turnhall.errors import InputError
from turnhall.runtime.broker import QUEUE, WORKER_RIGHTS
from turnhall.runtime.redis_address import RedisAddress

log = logging.getLogger(__name__)

_READS = (("GET", "th:format"), ("SCAN", 0, "COUNT", 1))


def check_rights(client: Any, address: RedisAddress) -> None:
    # Redis looks at the rights before the arguments, so this bad timeout takes no task.
    if denial := _denial(client, "BRPOP", QUEUE, -1):
        raise missing_right(address, denial)
    if not all(_denial(client, *command) for command in _READS):
        log.warning(
            "this worker's Redis user can read the hall's keys, which hold every seed and account. "
            'Give workers a user with only "%s": see docs/operators.md.',
            WORKER_RIGHTS,
        )


def missing_right(address: RedisAddress, denial: Exception) -> InputError:
    needed = WORKER_RIGHTS + (" +select" if address.db else "")
    return InputError(
        f"Redis at {address} denies this worker a right: {str(denial).rstrip('.')}. "
        f'Give its user "{needed}".'
    )


def _denial(client: Any, *command: object) -> Exception | None:
    try:
        client.execute_command(*command)
    except Exception as error:
        return error if RedisAddress.is_denial(error) else None
    return None
