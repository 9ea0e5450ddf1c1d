"""Completes the one-time links that a hall gives without knowing its site's address."""

import socket
from urllib.parse import urlsplit

from turnhall.runtime.account_settings import ANY_HOST, site_url
from turnhall.runtime.addresses import DEFAULT_HTTP


def is_whole(link: str) -> bool:
    return urlsplit(link).hostname not in (None, *ANY_HOST)


def full_link(link: str, server: str = "", *, site: str = "") -> str:
    """A link that can be sent to someone. A whole or an empty one is returned as it is.

    `site` is the site's address if the caller knows it, as a page does. Otherwise it is taken from
    TURNHALL_SITE_URL, or else supposed to be on the host of `server`, the hall's gRPC address.
    """
    if not link or is_whole(link):
        return link
    given = urlsplit(link)
    if site := site.rstrip("/") or site_url():
        return site + given.path
    default_host, _, default_port = DEFAULT_HTTP.partition(":")
    if server and not server.startswith("unix:"):
        host = server.rpartition("://")[2].rpartition(":")[0] or default_host
    else:
        # A site that listens on every interface is meant for other machines.
        host = socket.gethostname() if given.hostname else default_host
    scheme = given.scheme or ("https" if server.startswith("grpcs://") else "http")
    return f"{scheme}://{host}:{given.port or default_port}{given.path}"
