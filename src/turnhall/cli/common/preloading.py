"""Imports gRPC and our messages while a local hall starts, when a command would only wait."""

import threading
from importlib import import_module


def preload(module: str) -> None:
    def load() -> None:
        # The client comes first, as in the main thread, so the two can't wait on each other.
        import_module("turnhall.client")
        import_module(module)

    threading.Thread(target=load).start()
