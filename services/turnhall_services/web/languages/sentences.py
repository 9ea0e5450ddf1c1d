"""Finds which of the hall's sentences a text is, and what was put into its placeholders.

The hall writes English, which the CLI, the API and stored records all keep. The site translates
that afterwards, so a report that was stored long ago reads in any language too.
static/language.js does the same in the browser.
"""

import re
from collections.abc import Iterable
from typing import NamedTuple

PLACEHOLDER = re.compile(r"\{(\w+)(!t)?(?::([^{}]*))?\}")
"""`{name}`; in a translation also `{name!t}` and `{name:form|form|form}`."""
SENTENCE_END = re.compile(r"(?<=[.?]) ")


class Pattern(NamedTuple):
    literals: list[str]
    """What comes before, between and after the placeholders."""
    names: list[str]
    translation: str

    def values_in(self, text: str) -> dict[str, str] | None:
        """No regular expression, since users' text could make one backtrack for minutes."""
        first, *between, last = self.literals
        start, end = len(first), len(text) - len(last)
        if start > end or not (text.startswith(first) and text.endswith(last)):
            return None
        values = []
        for literal in between:
            if (found := text.find(literal, start, end)) < 0:
                return None
            values.append(text[start:found])
            start = found + len(literal)
        return dict(zip(self.names, [*values, text[start:end]], strict=True))


def patterns_of(translations: Iterable[tuple[str, str]]) -> list[Pattern]:
    """Those with the most words of their own come first, since they are the surest."""
    patterns = []
    for english, translation in translations:
        pieces = PLACEHOLDER.split(english)
        if len(pieces) > 1:
            patterns.append(Pattern(pieces[::4], pieces[1::4], translation))
    return sorted(patterns, key=lambda pattern: -sum(map(len, pattern.literals)))
