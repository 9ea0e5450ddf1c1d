"""The manual's rules as pages, and blank boards to print."""

import re
from functools import cache
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markupsafe import Markup
from starlette.exceptions import HTTPException
from starlette.responses import Response

from turnhall.files.document import shown
from turnhall.games.registry import installed_games
from turnhall.games.rulesets import load_ruleset
from turnhall.games.words.layout import NAMED_BOARDS
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.visit import Visit

_PAGE_OF_FILE = {"rules.md": "/rules"} | {
    f"rules-{game}.md": f"/rules/{game}" for game in installed_games()
}
_RULE_ID = re.compile(r"[A-Z][0-9]+")
_IN_THE_WHEEL = Path(__file__).parent.with_name("manual")
_IN_A_CHECKOUT = Path(__file__).parents[4] / "docs"


class _Chapter(NamedTuple):
    title: str
    html: Markup
    anchors: list[str]


@cache
def _chapters() -> dict[str, _Chapter]:
    folder = _IN_THE_WHEEL if _IN_THE_WHEEL.is_dir() else _IN_A_CHECKOUT
    return {
        page: _chapter((folder / name).read_text("utf-8")) for name, page in _PAGE_OF_FILE.items()
    }


def _chapter(markdown: str) -> _Chapter:
    parser = MarkdownIt("js-default")
    tokens = parser.parse(markdown)
    titles, anchors = [], []
    for token, following in pairwise(tokens):
        # The content security policy allows no inline style, which is how columns are aligned.
        token.attrs.pop("style", None)
        _repoint_links(token.children or [])
        if token.type == "heading_open":
            titles.append(following.content)
            rule = _RULE_ID.match(following.content)
            anchors.append(rule[0] if rule else _slug(following.content))
            token.attrs["id"] = anchors[-1]
    return _Chapter(titles[0], Markup(parser.renderer.render(tokens, parser.options, {})), anchors)


def _slug(heading: str) -> str:
    return re.sub(r"[^\w-]", "", heading.lower().replace(" ", "-"))


def _repoint_links(tokens: list[Token]) -> None:
    """A link to a page of the manual that the site lacks is left as plain text."""
    for token in tokens:
        target = str(token.attrs.get("href", "https:"))
        if not target.startswith(("http:", "https:")):
            name, mark, anchor = target.partition("#")
            if rule := _RULE_ID.match(anchor.upper()):
                anchor = rule[0]
            if name and name not in _PAGE_OF_FILE:
                del token.attrs["href"]
            else:
                token.attrs["href"] = _PAGE_OF_FILE.get(name, "") + mark + anchor


def rules_page(visit: Visit) -> Response:
    page = visit.request.scope["path"]
    if page not in _chapters():
        raise HTTPException(404)
    return render(visit, "rules.html", chapters=_chapters(), page=page)


def find_rule(visit: Visit) -> Response:
    """`W16a` is a part of `W16`."""
    rule = _RULE_ID.match(visit.path["rule"].upper())
    for page, chapter in _chapters().items():
        if rule and rule[0] in chapter.anchors:
            return see(f"{page}#{rule[0]}")
    raise HTTPException(404, f"there is no rule {shown(visit.path['rule'])}.")


def print_dots(visit: Visit) -> Response:
    size = visit.query.text("size") or "6x6"
    setup = load_ruleset("dots", {"size": size}, None).setup(str)
    return render(visit, "print.html", game="dots", setup=setup, copies=2, size=size)


def print_words(visit: Visit) -> Response:
    board = visit.query.choice("board", NAMED_BOARDS)
    setup = {"board": NAMED_BOARDS[board]}
    return render(
        visit, "print.html", game="words", setup=setup, copies=1, board=board, boards=NAMED_BOARDS
    )
