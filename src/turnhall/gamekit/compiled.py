"""Chooses between a module's source and what hatch_build.py has compiled from it."""

import hashlib
import os
from functools import cache
from importlib import import_module
from pathlib import Path
from types import ModuleType


def compiled_module(name: str) -> ModuleType | None:
    """None if there is none, it was built from another source, or TURNHALL_PURE_PYTHON is set."""
    is_forbidden = os.environ.get("TURNHALL_PURE_PYTHON", "") not in ("", "0")
    return None if is_forbidden else _built_from_source(name)


@cache
def _built_from_source(name: str) -> ModuleType | None:
    try:
        module = import_module(f"{name}_compiled")
        path = Path(str(module.__file__)).with_name(name.rpartition(".")[2])
        source = path.with_suffix(".py").read_bytes() + path.with_suffix(".pxd").read_bytes()
    except (ImportError, OSError):
        return None
    return module if hashlib.sha256(source).hexdigest() == module.SOURCE_HASH else None
