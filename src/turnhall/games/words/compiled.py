"""The ruling's typed core: modules that hatch_build.py also compiles, with the types in a .pxd.

Each is plain Python, and runs as it is where there is no compiler. Keep its .pxd in step.
"""

from typing import Any

from turnhall.gamekit import compiled_module


def use_compiled(namespace: dict[str, Any]) -> None:
    """Called last in such a module, so that whoever imports it gets the compiled definitions."""
    if module := compiled_module(namespace["__name__"]):
        namespace.update({name: it for name, it in vars(module).items() if name[0] != "_"})
