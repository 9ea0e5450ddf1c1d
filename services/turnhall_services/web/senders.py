"""Who may send a body to a route. Each check runs before any of the body is read."""

from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request

from turnhall.client.calls import get_caller
from turnhall_services.web.bodies import Sender
from turnhall_services.web.security import refuse_other_sites
from turnhall_services.web.visit import Visit

SenderCheck = Callable[[Visit], Awaitable[Sender]]


async def anyone(visit: Visit) -> Sender:
    """For small bodies that can hold the credential themselves: a sign-in, or a seat's move."""
    return Sender(visit.address, is_user=False)


async def users(visit: Visit) -> Sender:
    """Any token that the hall knows. The hall decides later whether its role is enough."""
    user = await run_in_threadpool(lambda: get_caller(visit.hall) if visit.is_api else visit.user)
    if user is None:
        raise HTTPException(401, "sign in to do this.")
    return Sender(user.name, is_user=True)


async def players(visit: Visit) -> Sender:
    """Users, and visitors within the limit for their address if the site has a guest's token."""
    if await run_in_threadpool(lambda: visit.hall.token):
        return await users(visit)
    if not visit.site.guest_token:
        raise HTTPException(401, "sign in to start a game in this hall.")
    visit.site.guest_matches.spend(visit.address)
    return await anyone(visit)


@asynccontextmanager
async def admitted(visit: Visit, check: SenderCheck, limit_name: str) -> AsyncIterator[Request]:
    """Yield the request to read the body from. Every write comes in through here."""
    refuse_other_sites(visit.request)
    sender = await check(visit)
    async with visit.site.bodies.admitted(visit.request, sender, limit_name) as request:
        yield request
