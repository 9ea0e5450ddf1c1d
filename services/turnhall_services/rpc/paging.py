"""Pages of lists. A page token is an offset."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol, TypeVar

from turnhall.errors import InputError

DEFAULT_SIZE = 50
MAX_SIZE = 1000

T = TypeVar("T")


class PagedRequest(Protocol):
    page_size: int
    page_token: str


class Page(NamedTuple):
    start: int
    size: int

    def cut(self, items: Sequence[T]) -> tuple[Sequence[T], str]:
        """This page of a whole list, and the next page's token."""
        return self.trim(items[self.start : self.start + self.size + 1])

    def trim(self, fetched: Sequence[T]) -> tuple[Sequence[T], str]:
        """The same, of up to `size + 1` items fetched from `start`."""
        return fetched[: self.size], str(self.start + self.size) if len(fetched) > self.size else ""


def page_size(request: PagedRequest) -> int:
    if request.page_size < 0:
        raise InputError("page_size can't be below 0.")
    return min(request.page_size or DEFAULT_SIZE, MAX_SIZE)


def offset(text: str) -> int:
    if not (text.isascii() and text.isdigit() and len(text) < 10):
        raise InputError("that page token didn't come from this list.")
    return int(text)


def page_of(request: PagedRequest) -> Page:
    return Page(offset(request.page_token or "0"), page_size(request))
