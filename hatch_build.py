"""Compiles the games' hot loops. With no C compiler, the build goes on without them."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each holds a loop.py and a loop.pxd.
PACKAGES = {
    "turnhall/games/words/search": "The word move generator",
    "turnhall/games/dots/solver": "The Dots and Boxes solver",
}
# Not the source's own name, so that a module built from an older source can't hide it.
MODULE = "loop_compiled"
DIRECTIVES = {
    "language_level": 3,
    "annotation_typing": False,
    "boundscheck": True,
    "wraparound": False,
    "initializedcheck": False,
    "cdivision": True,
}
SETUP = f"""
import sys
from Cython.Build import cythonize
from setuptools import Extension, setup

flags = [] if sys.platform == "win32" else ["-O3", "-g0"]
extension = Extension("{MODULE}", ["{MODULE}.py"], extra_compile_args=flags)
setup(ext_modules=cythonize(extension, compiler_directives={DIRECTIVES}))
"""


class CompileSearch(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory(prefix="turnhall-build-")
        for name in PACKAGES:
            self._add(name, version, build_data)

    def _add(self, name, version, build_data):
        package = Path(self.root, "src", name)
        built = self._compile(package, Path(tempfile.mkdtemp(dir=self._scratch.name)), name)
        if built is None:
            return
        if version == "editable":
            # Running processes have the old file mapped: replace it, don't write over it.
            draft = shutil.copy(built, package / f"draft-{os.getpid()}-{built.name}")
            os.replace(draft, package / built.name)
        else:
            build_data["force_include"][str(built)] = f"{name}/{built.name}"
            build_data["pure_python"] = False
            build_data["infer_tag"] = True

    def finalize(self, version, build_data, artifact_path):
        self._scratch.cleanup()

    def _compile(self, package, scratch, name):
        source, types = ((package / file).read_bytes() for file in ("loop.py", "loop.pxd"))
        stamp = f'\nSOURCE_HASH = "{hashlib.sha256(source + types).hexdigest()}"\n'
        (scratch / f"{MODULE}.py").write_bytes(source + stamp.encode())
        (scratch / f"{MODULE}.pxd").write_bytes(types)
        (scratch / "setup.py").write_text(SETUP)
        command = [sys.executable, "setup.py", "build_ext", "--build-lib", "built"]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if result.returncode == 0:
            return next((scratch / "built").iterdir())
        self.app.display_warning(
            f"{PACKAGES[name]} was not compiled, and will run many times slower.\n"
            + result.stderr.decode(errors="replace")[-4000:]
        )
        return None
