"""Reads a form's body."""

import time
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from datetime import datetime, timedelta, timezone
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool

from turnhall.errors import InputError, OptionError
from turnhall_services.web import senders
from turnhall_services.web.bodies import SMALL_BYTES
from turnhall_services.web.fields import Fields
from turnhall_services.web.visit import Visit

UPLOAD_LIMIT = "upload_mb"
# A tournament of 16 stages has the most.
_MAX_FIELDS = 192


@asynccontextmanager
async def read_form(
    visit: Visit, sender: senders.SenderCheck, size_limit: str
) -> AsyncIterator[Fields]:
    """A form may be large only in the encoding that its page uses. A file lasts for the block."""
    content_type = visit.request.headers.get("content-type", "").lower()
    is_multipart = content_type.startswith("multipart/form-data")
    size_limit = size_limit if is_multipart == (size_limit == UPLOAD_LIMIT) else ""
    async with senders.admitted(visit, sender, size_limit) as request:
        if is_multipart:
            began = time.monotonic()
            async with request.form(
                max_files=1, max_fields=_MAX_FIELDS, max_part_size=SMALL_BYTES
            ) as form:
                visit.sent_at += time.monotonic() - began
                yield Fields(form)
        else:
            # Starlette's parser would hold up the event loop.
            yield await run_in_threadpool(_url_encoded, await request.body())


def _url_encoded(body: bytes) -> Fields:
    try:
        pairs = parse_qsl(body.decode("latin1"), keep_blank_values=True, max_num_fields=_MAX_FIELDS)
    except ValueError:
        raise InputError(f"a form has at most {_MAX_FIELDS} fields.") from None
    return Fields(dict(pairs))


def time_ms(form: Fields, name: str) -> int:
    """0 if the field is empty. The page's script adds the reader's offset from UTC on that date."""
    if not (text := form.text(name)):
        return 0
    try:
        zone = timezone(timedelta(minutes=float(form.text(f"{name}_offset") or 0)))
        moment = datetime.fromisoformat(text)
        return max(1, int(1000 * moment.replace(tzinfo=moment.tzinfo or zone).timestamp()))
    except (ValueError, OverflowError):
        raise OptionError(name, "that is no date and time. Choose one again.") from None
