import os
import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.assembled_hall import assembled_hall
from tests.web.running import Site

# The headless shell builds no browser window around each page, which saves most of the time.
_BROWSERS = (
    "chromium-headless-shell",
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
)
_TIMEOUT_MS = 45_000


@pytest.fixture(scope="package")
def site(tmp_path_factory, shared_redis):
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis) as hall:
        yield Site(hall, TURNHALL_LIMIT_GUEST_MATCHES_PER_MINUTE="1000")


# Not for the whole session: while Playwright runs, no other test could start an event loop.
@pytest.fixture(scope="package")
def browser():
    program = next(filter(None, map(shutil.which, _BROWSERS)), None)
    if program is None:
        give_up = pytest.fail if os.environ.get("CI") else pytest.skip
        give_up("no Chromium on PATH. Install it, on Debian with `apt install chromium`.")
    expect.set_options(timeout=_TIMEOUT_MS)
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(
            executable_path=program,
            args=["--disable-background-networking", "--disable-component-update", "--disable-gpu"],
        )
        yield launched
        launched.close()


@pytest.fixture
def console_errors():
    """A test that causes one on purpose takes it out."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_page(browser, site, console_errors):
    """Each page has a browser profile of its own, as a different person's would."""
    contexts = []

    def note(message):
        if message.type == "error":
            console_errors.append(f"{message.location['url']}: {message.text}")

    def opened(path, token="", **options):
        contexts.append(context := browser.new_context(base_url=site.url, **options))
        context.set_default_timeout(_TIMEOUT_MS)
        if token:
            context.add_cookies([{"name": "turnhall_token", "value": token, "url": site.url}])
        page = context.new_page()
        page.on("console", note)
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.goto(path)
        return page

    yield opened
    for context in contexts:
        context.close()
