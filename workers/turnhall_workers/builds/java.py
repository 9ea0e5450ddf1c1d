"""Finds the class to start in a Java source, whatever its file is called."""

import re
from itertools import pairwise
from typing import NamedTuple

_TOKEN = re.compile(
    r'''//[^\n]*+|/\*.*?(?:\*/|\Z)|""".*?(?:"""|\Z)|"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)*+'?'''
    r"""|(?P<word>[\w$.]++|[{}])""",
    re.DOTALL,
)
_KINDS = ("class", "enum", "interface", "record")


class JavaNames(NamedTuple):
    file_stem: str
    """What javac demands that the file be called."""
    main_class: str


def java_names(source: str, stem: str) -> JavaNames:
    words = [token["word"] for token in _TOKEN.finditer(source) if token["word"]]
    package, current, public, with_main = "", stem, None, []
    depth, is_public = 0, False
    for word, following in pairwise(words):
        if word in ("{", "}"):
            depth += 1 if word == "{" else -1
            is_public = False
        elif depth == 0 and word == "package":
            package = following + "."
        elif depth == 0 and word == "public":
            is_public = True
        elif depth == 0 and word in _KINDS:
            current = following
            public = current if is_public else public
        elif depth == 1 and (word, following) == ("void", "main"):
            with_main.append(current)
    main = public if public in with_main else next(iter(with_main), public)
    return JavaNames(public or stem, package + (main or stem))
