"""A connection to one hall."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any, Self, cast

import grpc

from turnhall.client.channel import CallingChannel, open_channel
from turnhall.v1 import work_pb2
from turnhall.v1.accounts_pb2_grpc import AccountServiceStub
from turnhall.v1.bots_pb2_grpc import BotServiceStub
from turnhall.v1.contests_pb2_grpc import ContestServiceStub
from turnhall.v1.files_pb2_grpc import FileServiceStub
from turnhall.v1.jury_pb2_grpc import JuryServiceStub
from turnhall.v1.leaderboards_pb2_grpc import LeaderboardServiceStub
from turnhall.v1.referee_pb2_grpc import RefereeServiceStub
from turnhall.v1.sign_in_pb2_grpc import SignInServiceStub
from turnhall.v1.tournaments_pb2_grpc import TournamentServiceStub
from turnhall.v1.work_pb2_grpc import HallServiceStub, WorkServiceStub


class HallClient:
    """Has a stub for each service. Their calls raise `Refused` or `Unreachable`.

    `address` is the coordinator's, which says where the referee is unless `referee` does.
    `pinned` is the only certificate to trust, for a worker that was invited.
    `has_ended` is for a local hall: once it says so, a call that fails raises `HallEnded` at once.
    """

    def __init__(
        self,
        address: str,
        token: str = "",
        *,
        referee: str = "",
        patience_s: float = 2.0,
        pinned: bytes | None = None,
        has_ended: Callable[[], bool] = lambda: False,
    ) -> None:
        self.address = address
        self.token = token
        self._given_referee = referee
        self._patience_s = patience_s
        self._pinned = pinned
        self._has_ended = has_ended
        self._channels: dict[str, grpc.Channel] = {}

    def as_user(self, token: str) -> "HallClient":
        """The same connection with another token. Only the original needs closing."""
        other = HallClient(
            self.address,
            token,
            referee=self.referee_address,
            patience_s=self._patience_s,
            has_ended=self._has_ended,
        )
        other._channels, other._pinned = self._channels, self._pinned
        return other

    def _channel(self, address: str) -> grpc.Channel:
        if address not in self._channels:
            self._channels[address] = open_channel(address, self._pinned)
        calling = CallingChannel(
            self._channels[address], address, self.token, self._patience_s, self._has_ended
        )
        return cast(grpc.Channel, calling)

    @cached_property
    def referee_address(self) -> str:
        return (
            self._given_referee
            or self.hall.GetHall(work_pb2.GetHallRequest()).referee_address
            or self.address
        )

    @cached_property
    def referee(self) -> RefereeServiceStub:
        return RefereeServiceStub(self._channel(self.referee_address))

    @cached_property
    def accounts(self) -> AccountServiceStub:
        return AccountServiceStub(self._channel(self.address))

    @cached_property
    def bots(self) -> BotServiceStub:
        return BotServiceStub(self._channel(self.address))

    @cached_property
    def contests(self) -> ContestServiceStub:
        return ContestServiceStub(self._channel(self.address))

    @cached_property
    def files(self) -> FileServiceStub:
        return FileServiceStub(self._channel(self.address))

    @cached_property
    def hall(self) -> HallServiceStub:
        return HallServiceStub(self._channel(self.address))

    @cached_property
    def jury(self) -> JuryServiceStub:
        return JuryServiceStub(self._channel(self.address))

    @cached_property
    def leaderboards(self) -> LeaderboardServiceStub:
        return LeaderboardServiceStub(self._channel(self.address))

    @cached_property
    def sign_in(self) -> SignInServiceStub:
        return SignInServiceStub(self._channel(self.address))

    @cached_property
    def tournaments(self) -> TournamentServiceStub:
        return TournamentServiceStub(self._channel(self.address))

    @cached_property
    def work(self) -> WorkServiceStub:
        return WorkServiceStub(self._channel(self.address))

    def close(self) -> None:
        for channel in self._channels.values():
            channel.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()


def pages(call: Callable[[Any], Any], request: Any) -> Iterator[Any]:
    """Yield each response of a paged call."""
    request.page_size = request.page_size or 1000
    while True:
        response = call(request)
        yield response
        if not response.next_page_token:
            return
        request.page_token = response.next_page_token
