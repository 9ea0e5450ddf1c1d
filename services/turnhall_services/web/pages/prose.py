"""An organizer's Markdown. HTML in it stays text, and no link can run a script."""

from functools import lru_cache

from markdown_it import MarkdownIt
from markupsafe import Markup

# The content security policy loads no picture from another site, so one is shown as a link.
_PARSER = MarkdownIt("js-default").disable("image")


@lru_cache(maxsize=64)
def prose(markdown: str) -> Markup:
    tokens = _PARSER.parse(markdown)
    for token in tokens:
        # The content security policy allows no inline style, which is how columns are aligned.
        token.attrs.pop("style", None)
        if token.tag == "h1":
            token.tag = "h2"
    return Markup(_PARSER.renderer.render(tokens, _PARSER.options, {}))
