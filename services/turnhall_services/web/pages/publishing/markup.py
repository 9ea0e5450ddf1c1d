"""Turns a live page into one that needs no server.

Patterns are enough to find tags here, since the templates escape every `<`, `>` and `"` in text.
"""

import html
import re
from collections.abc import Callable

from turnhall_services.web.assets import STATIC_PATH

_FORM = re.compile(r"<form\b.*?</form>", re.DOTALL)
_MAIN = re.compile(r"<main\b[^>]*>")
_DATA_ATTRIBUTE = re.compile(r'\s*\bdata-[\w-]+="[^"]*"')
_MODULE = re.compile(rf'<script type="module" src="{STATIC_PATH}/([^"]+)"></script>\s*')
_ASSET = re.compile(rf'(<(?:link|img|script)\b[^>]*?\b(?:href|src)="){STATIC_PATH}/')
_LINK = re.compile(r'<a\b([^>]*?) href="([^"]*)"([^>]*)>(.*?)</a>', re.DOTALL)


def for_a_folder(page: str, static: str, relink: Callable[[str], str | None]) -> str:
    """`static` leads from the page to its scripts and styles. `relink` gives a link's new target,
    or None where there is none: such a link becomes plain text, and such a button goes."""

    def relinked(link: re.Match[str]) -> str:
        before, target, after, text = link.groups()
        if (moved := relink(html.unescape(target))) is not None:
            return f'<a{before} href="{html.escape(moved)}"{after}>{text}</a>'
        return "" if 'class="button' in before + after else f"<a{before}{after}>{text}</a>"

    page = _FORM.sub("", page)
    # These are what make a page refresh itself.
    page = _MAIN.sub(lambda main: _DATA_ATTRIBUTE.sub("", main[0]), page, count=1)
    modules = " ".join(_MODULE.findall(page))
    loader = f'<script defer src="{static}/loader.js" data-modules="{modules}"></script>\n'
    page = _MODULE.sub("", page).replace("</head>", f"{loader}</head>", 1)
    return _LINK.sub(relinked, _ASSET.sub(rf"\1{static}/", page))
