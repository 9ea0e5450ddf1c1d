"""Talks to a hall over gRPC. The CLI, the web site and the workers all come through here."""

from turnhall.client.errors import Refused
from turnhall.client.hall import HallClient

__all__ = ["HallClient", "Refused"]
