"""Analyses finished matches one at a time, each in a child process, and keeps the results."""

import asyncio
import contextlib
import hashlib
import logging
import sys
from pathlib import Path

import msgspec
from starlette.exceptions import HTTPException

from turnhall_services.web.task_cache import TaskCache

log = logging.getLogger(__name__)

# A game takes a few seconds, but a busy machine gives a process of low priority little time.
_TIMEOUT_S = 300
_MAX_WAITING = 8
_MAX_KEPT = 256


class AnalysisQueue:
    def __init__(self) -> None:
        self._results: TaskCache[bytes, bytes] = TaskCache(_MAX_KEPT)
        self._lock = asyncio.Lock()
        self._waiting = 0

    async def analyse(self, record: bytes, files: dict[str, Path]) -> bytes:
        """JSON in and out. The cache is shared, since anyone with the record may see this."""
        job = msgspec.json.encode([msgspec.Raw(record), files], enc_hook=str)
        return await self._results.result(hashlib.sha256(record).digest(), lambda: self._queue(job))

    async def _queue(self, job: bytes) -> bytes:
        if self._waiting >= _MAX_WAITING:
            message = "many games are waiting for analysis. Try again in a minute."
            raise HTTPException(503, message, {"Retry-After": "60"})
        self._waiting += 1
        try:
            async with self._lock:
                return await _run_child(job)
        finally:
            self._waiting -= 1


async def _run_child(job: bytes) -> bytes:
    pipe = asyncio.subprocess.PIPE
    command = (sys.executable, "-P", "-m", "turnhall_services.web.analysis_child", str(_TIMEOUT_S))
    child = await asyncio.create_subprocess_exec(*command, stdin=pipe, stdout=pipe, stderr=pipe)
    try:
        output, errors = await child.communicate(job)
    finally:
        with contextlib.suppress(ProcessLookupError):
            child.kill()
    if child.returncode:
        log.warning("analysis ended with %s: %s", child.returncode, errors[-2000:].decode("latin1"))
        raise HTTPException(
            503,
            f"the site could not analyse this game within its limits ({_TIMEOUT_S} s). "
            "Download the record, and run turnhall analyse on it.",
        )
    return output
