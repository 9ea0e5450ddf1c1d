"""Reads a static site as a browser would find it."""

from html.parser import HTMLParser
from urllib.parse import urlsplit


class _Tags(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.found = []
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def texts(folder):
    return {path: path.read_text("utf-8") for path in folder.resolve().rglob("*.html")}


def assert_stands_alone(folder):
    """Each link leads to a file and a place in the folder, and nothing there needs a server."""
    pages = {path: _Tags(text).found for path, text in texts(folder).items()}
    ids = {path: {given.get("id") for _, given in tags} for path, tags in pages.items()}
    assert pages
    for path, tags in pages.items():
        for tag, given in tags:
            assert tag != "form" and given.get("type") not in ("module", "hidden"), path
            assert not {"data-tournament", "data-poll-ms"} & given.keys(), path
            address = urlsplit(given.get("href") or given.get("src") or "")
            if not address.scheme:
                target = (path.parent / address.path).resolve() if address.path else path
                assert target.is_file() and target.is_relative_to(folder.resolve()), (path, given)
                assert not address.query, (path, given)
                assert not address.fragment or address.fragment in ids[target], (path, given)


def export(site, tournament, folder, *options, **more):
    arguments = ("tournament", "export", tournament, "--format", "html", "--out", folder)
    return site.hall.cli(*arguments, *options, **more)
