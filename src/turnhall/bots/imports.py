"""Reads what a Python file imports, and notices a lone one that needs the files beside it."""

import ast
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from turnhall.errors import InputError
from turnhall.runtime.limits import MB

_ALWAYS_THERE = sys.stdlib_module_names | {"turnhall", "numpy"}


class Import(NamedTuple):
    module: str
    """The top-level name; empty in a relative import."""
    names: list[str]
    """Every name in the statement that could be a module's."""
    line: int
    is_optional: bool
    """It is in a function or under a condition, so it may never run."""


def refuse_sibling_imports(file: Path, where: str) -> None:
    for module, _, line, _ in imports_of(file):
        if module and module not in _ALWAYS_THERE and (sibling := _provider(file, module)):
            raise InputError(
                f"{where}, line {line}: it imports {sibling.name}, but a bot that is one file "
                f"runs without the files beside it. Make the bot a folder that holds both, with a "
                f'bot.toml that says run = "python {file.name}", and name the folder.'
            )


def imports_of(file: Path, *, is_main: bool = True) -> list[Import]:
    """Without those that never run, and those whose failure the file handles."""
    if file.stat().st_size > MB:
        return []
    try:
        with warnings.catch_warnings(action="ignore"):
            return list(_imports(ast.parse(file.read_bytes()), is_main, is_optional=False))
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        # The build reports these, in Python's own words.
        return []


def _imports(node: ast.AST, is_main: bool, *, is_optional: bool) -> Iterator[Import]:
    if isinstance(node, ast.Import):
        for names in (alias.name.split(".") for alias in node.names):
            yield Import(names[0], names, node.lineno, is_optional)
    elif isinstance(node, ast.ImportFrom):
        names = [*(node.module or "").split("."), *(alias.name for alias in node.names)]
        yield Import("" if node.level else names[0], names, node.lineno, is_optional)
    is_optional |= isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.If)
    skipped = _skipped(node, is_main)
    for child in ast.iter_child_nodes(node):
        if child not in skipped and not isinstance(child, ast.expr):
            yield from _imports(child, is_main, is_optional=is_optional)


def _skipped(node: ast.AST, is_main: bool) -> list[ast.stmt]:
    if isinstance(node, ast.Try) and any(map(_catches_import_errors, node.handlers)):
        return node.body
    if isinstance(node, ast.With) and "ImportError" in ast.unparse(node.items[0]):
        return node.body
    if isinstance(node, ast.If):
        test = ast.unparse(node.test)
        if test.endswith("TYPE_CHECKING") or (test == "__name__ == '__main__'" and not is_main):
            return node.body
    return []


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
