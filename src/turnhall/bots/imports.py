"""Notices a lone Python file that needs the files beside it, which would not be packed."""

import ast
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path

from turnhall.errors import InputError
from turnhall.runtime.limits import MB

_ALWAYS_THERE = sys.stdlib_module_names | {"turnhall", "numpy"}


def refuse_sibling_imports(file: Path, where: str) -> None:
    if file.stat().st_size > MB:
        return
    try:
        with warnings.catch_warnings(action="ignore"):
            tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The build reports these, in Python's own words.
        return
    for module, line in _imports(tree):
        if module not in _ALWAYS_THERE and (sibling := _provider(file, module)):
            raise InputError(
                f"{where}, line {line}: it imports {sibling.name}, but a bot that is one file "
                f"runs without the files beside it. Make the bot a folder that holds both, with a "
                f'bot.toml that says run = "python {file.name}", and name the folder.'
            )


def _imports(tree: ast.AST) -> Iterator[tuple[str, int]]:
    """Top-level names and their lines, but for imports whose failure the bot handles."""
    handled: set[ast.AST] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.Try) and any(map(_catches_import_errors, node.handlers)):
            handled.update(inner for statement in node.body for inner in ast.walk(statement))
        elif node in handled:
            continue
        elif isinstance(node, ast.Import):
            yield from ((alias.name.partition(".")[0], node.lineno) for alias in node.names)
        elif isinstance(node, ast.ImportFrom) and node.module:
            yield node.module.partition(".")[0], node.lineno


def _catches_import_errors(handler: ast.ExceptHandler) -> bool:
    caught = ast.unparse(handler.type) if handler.type else "Exception"
    return any(name in caught for name in ("ImportError", "ModuleNotFoundError", "Exception"))


def _provider(file: Path, module: str) -> Path | None:
    folder = file.parent
    if module != file.stem and (folder / f"{module}.py").is_file():
        return folder / f"{module}.py"
    if any(folder.glob(f"{module}/*.py")):
        return folder / module
    wheels = (*folder.glob(f"{module}-*.whl"), *folder.glob(f"wheels/{module}-*.whl"))
    return wheels[0] if wheels else None
