"""What one web process shares between its requests."""

import asyncio
from collections import defaultdict
from functools import cached_property

from turnhall.client import HallClient
from turnhall_services.web.analysis import AnalysisQueue
from turnhall_services.web.bodies import Bodies
from turnhall_services.web.downloads import Downloads
from turnhall_services.web.feeds import Feeds
from turnhall_services.web.rate_limit import RateLimit
from turnhall_services.web.task_cache import TaskCache

# Long enough for a server's restart to go unseen, and short enough for a person to wait.
_TIMEOUT_S = 1.0
_LIVE_PAGE_S = 1.0
_THREADS_FOR_A_QUEUE = 6


class Site:
    """`hall` is anonymous.

    The guest's token starts matches, fetches rulesets' files, and vouches for a visitor's address.
    """

    def __init__(self, server: str, referee: str, guest_token: str) -> None:
        self.hall = HallClient(server, referee=referee, patience_s=_TIMEOUT_S)
        self.guest_token = guest_token
        self.guest_matches = RateLimit("guest_matches_per_minute")
        self.queues = defaultdict[str, asyncio.Semaphore](
            lambda: asyncio.Semaphore(_THREADS_FOR_A_QUEUE)
        )
        self.bodies = Bodies()
        self.feeds = Feeds()
        self.downloads = Downloads()
        self.analyses = AnalysisQueue()
        self.live_pages: TaskCache[str, bytes] = TaskCache(256, _LIVE_PAGE_S)

    @cached_property
    def guest(self) -> HallClient:
        return self.hall.as_user(self.guest_token)

    async def close(self) -> None:
        await self.feeds.close()
        self.hall.close()
