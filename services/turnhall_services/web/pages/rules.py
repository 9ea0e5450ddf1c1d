"""The general rules, and each game's, as pages."""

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
from turnhall_services.web.games import GAMES, rules_text
from turnhall_services.web.languages import _
from turnhall_services.web.languages.catalog import ENGLISH, language_of
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.pages.links import rules_link
from turnhall_services.web.pages.rendering import render, see
from turnhall_services.web.visit import Visit

_RULES_FILE = re.compile(r"(?:.*games/(\w+)/|.*docs/)?rules\.md")
_RULE_ID = re.compile(r"[A-Z][0-9]+")
_PARSER = MarkdownIt("js-default")
_IN_THE_WHEEL = Path(__file__).parent.with_name("manual")
_IN_A_CHECKOUT = Path(__file__).parents[4] / "docs"


class _Chapter(NamedTuple):
    title: str
    html: Markup
    anchors: list[str]


def general_rules() -> Path:
    return (_IN_THE_WHEEL if _IN_THE_WHEEL.is_dir() else _IN_A_CHECKOUT) / "rules.md"


def texts_of_rules(path: Path) -> list[str]:
    """Each heading, paragraph and cell that has words is translated by itself."""
    texts = (_text_of(token) for token in _PARSER.parse(path.read_text("utf-8")))
    return [text for text in texts if re.search("[a-z]{2}", re.sub("`[^`]*`", "", text))]


def _text_of(token: Token) -> str:
    return " ".join(token.content.split()) if token.type == "inline" else ""


def _chapters(code: str, wanted: str = "") -> dict[str, _Chapter]:
    """By the game's name, with the general rules under "". A family's member only if `wanted`."""
    games = (game for game in (*GAMES, wanted) if game and rules_text(game))
    return {game: _chapter(game, code) for game in ("", *games)}


@cache
def _chapter(game: str, code: str) -> _Chapter:
    """Its anchors come from the English, so that a link works in every language."""
    tokens = _PARSER.parse(rules_text(game) if game else general_rules().read_text("utf-8"))
    language = language_of(code)
    titles, anchors = [], []
    for token, following in pairwise(tokens):
        text = language.forms("rules", _text_of(following))[0]
        if text != _text_of(following):
            following.children = _PARSER.parseInline(text)[0].children
        # The content security policy allows no inline style, which is how columns are aligned.
        token.attrs.pop("style", None)
        _repoint_links(token.children or [])
        if token.type == "heading_open":
            titles.append(text)
            rule = _RULE_ID.match(following.content)
            anchors.append(rule[0] if rule else _slug(following.content))
            token.attrs["id"] = anchors[-1]
    html = Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))
    return _Chapter(titles[0] if titles else _("Rules"), html, anchors)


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
    if game not in (chapters := _chapters(CHOSEN.get(), game)):
        raise HTTPException(404)
    return render(visit, "rules.html", chapters=chapters, game=game)


def rule_link(name: str) -> str | None:
    """`W16a` is a part of `W16`."""
    rule = _RULE_ID.match(name.upper())
    for game, chapter in _chapters(ENGLISH).items():
        if rule and rule[0] in chapter.anchors:
            return f"{rules_link(game)}#{rule[0]}"
    return None


def find_rule(visit: Visit) -> Response:
    if target := rule_link(visit.path["rule"]):
        return see(target)
    raise HTTPException(404, f"there is no rule {shown(visit.path['rule'])}.")
