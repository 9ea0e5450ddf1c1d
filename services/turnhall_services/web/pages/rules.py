"""The general rules and each game's as pages, and blank boards to print."""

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
from turnhall_services.web.games import BLANK_BOARDS, RULES_FILES
from turnhall_services.web.pages.links import rules_link
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.visit import Visit

_RULES_FILE = re.compile(r"(?:.*games/(\w+)/|.*docs/)?rules\.md")
_RULE_ID = re.compile(r"[A-Z][0-9]+")
_IN_THE_WHEEL = Path(__file__).parent.with_name("manual")
_IN_A_CHECKOUT = Path(__file__).parents[4] / "docs"


class _Chapter(NamedTuple):
    title: str
    html: Markup
    anchors: list[str]


@cache
def _chapters() -> dict[str, _Chapter]:
    """By the game's name. The general rules are under ""."""
    folder = _IN_THE_WHEEL if _IN_THE_WHEEL.is_dir() else _IN_A_CHECKOUT
    files = {"": folder / "rules.md"} | RULES_FILES
    return {game: _chapter(path.read_text("utf-8")) for game, path in files.items()}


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
    html = Markup(parser.renderer.render(tokens, parser.options, {}))
    return _Chapter(titles[0] if titles else "Rules", html, anchors)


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
            if rules := _RULES_FILE.fullmatch(name):
                token.attrs["href"] = rules_link(rules[1] or "") + mark + anchor
            elif name:
                del token.attrs["href"]
            else:
                token.attrs["href"] = mark + anchor


def rules_page(visit: Visit) -> Response:
    return chapter_page(visit, visit.path.get("game", ""))


def chapter_page(visit: Visit, game: str) -> Response:
    if game not in _chapters():
        raise HTTPException(404)
    return render(visit, "rules.html", chapters=_chapters(), game=game)


def rule_link(name: str) -> str | None:
    """`W16a` is a part of `W16`."""
    rule = _RULE_ID.match(name.upper())
    for game, chapter in _chapters().items():
        if rule and rule[0] in chapter.anchors:
            return f"{rules_link(game)}#{rule[0]}"
    return None


def find_rule(visit: Visit) -> Response:
    if target := rule_link(visit.path["rule"]):
        return see(target)
    raise HTTPException(404, f"there is no rule {shown(visit.path['rule'])}.")


def blank_board(visit: Visit) -> Response:
    if not (board := BLANK_BOARDS.get(visit.path["game"])):
        raise HTTPException(404)
    field = board.field
    value = visit.query.text(field.name)
    if value and field.choices:
        visit.query.choice(field.name, [c if isinstance(c, str) else c[0] for c in field.choices])
    value = value or field.default
    return render(visit, "print.html", board=board, value=value, setup=board.setup(value))
