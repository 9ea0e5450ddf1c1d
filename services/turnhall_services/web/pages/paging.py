"""Splits long lists into pages: by token in the hall, or by number here."""

from collections.abc import Sequence
from typing import Any, Generic, TypeVar

from turnhall_services.web.visit import Visit

PAGE_ROWS = 50
# Each page of a static site is a file.
_PUBLISHED_ROWS = 500

Item = TypeVar("Item")
Request = TypeVar("Request", bound=Any)


def paged(visit: Visit, request: Request) -> Request:
    """The request, for the page that the visitor is on."""
    request.page_size = request.page_size or PAGE_ROWS
    request.page_token = visit.query.text("page_token")
    return request


class Page(Generic[Item]):
    """A number past the end means the last page, since lists shrink while a page is open."""

    def __init__(
        self, visit: Visit, items: Sequence[Item], size: int = 0, parameter: str = "page"
    ) -> None:
        size = size or (_PUBLISHED_ROWS if visit.is_published else PAGE_ROWS)
        self.parameter = parameter
        self.count = max(1, -(-len(items) // size))
        self.number = min(visit.query.number(parameter, 1, least=1), self.count)
        self.start = (self.number - 1) * size
        self.rows = items[self.start : self.start + size]
        self.total = len(items)
