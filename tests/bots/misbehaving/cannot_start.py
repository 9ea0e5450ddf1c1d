"""Fails as a bot with a missing library does."""

import no_such_library  # noqa: F401
