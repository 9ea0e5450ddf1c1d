"""The services and the workers know a game only through its descriptor."""

import ast
import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# "words" is an everyday word too, so it counts only where it stands alone or is part of a path.
GAME = re.compile(
    r"\b(dots|krestoslovitsa|gcg)\b|dots_|_dots|^(words|classic)$|games[./]words|lexicon|words_(setup|pb2)",
    re.IGNORECASE,
)


def names_and_texts(source):
    """A module's text literals, imports and attributes. Comments and docstrings are left out."""
    nodes = list(ast.walk(ast.parse(source)))
    docstrings = {node.value for node in nodes if isinstance(node, ast.Expr)}
    for node in nodes:
        match node:
            case ast.Constant(value=str(text)) if node not in docstrings:
                yield text
            case ast.ImportFrom(module=str(name)) | ast.alias(name=name) | ast.Attribute(attr=name):
                yield name


@pytest.mark.parametrize("folder", ["services", "workers"])
def test_no_module_names_a_game(folder):
    modules = list((ROOT / folder).rglob("*.py"))
    named = [
        f"{path.relative_to(ROOT)}: {text}"
        for path in modules
        for text in names_and_texts(path.read_text(encoding="utf-8"))
        if GAME.search(text)
    ]
    assert modules and named == []
