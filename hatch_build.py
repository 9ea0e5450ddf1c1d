"""Compiles the games' hot code. With no C compiler, the build goes on without them."""

import hashlib
import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# Each is a .py file, with its types in a .pxd. The slowest to compile come first.
MODULES = {
    "turnhall/games/words/search/loop": "The word move generator",
    "turnhall/games/dots/solver/loop": "The Dots and Boxes solver",
    "turnhall/games/words/play/position": "The word game's ruling",
    "turnhall/games/words/rules/notation": "The word game's notation",
    "turnhall/games/words/rules/bag": "The word game's bag",
    "turnhall/games/words/rules/placement": "The word game's check of a placement",
    "turnhall/games/words/rules/scoring": "The word game's scoring",
}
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
module = sys.argv.pop(1)
extension = Extension(module, [module.replace(".", "/") + ".py"], extra_compile_args=flags)
setup(ext_modules=cythonize(extension, compiler_directives={DIRECTIVES}))
"""


class CompileModules(BuildHookInterface):
    def initialize(self, version, build_data):
        self._scratch = tempfile.TemporaryDirectory(prefix="turnhall-build-")
        with ThreadPoolExecutor(os.cpu_count()) as pool:
            for name, built in zip(MODULES, pool.map(self._compile, MODULES), strict=True):
                if built is not None:
                    self._add(name.rpartition("/")[0], built, version, build_data)

    def _add(self, name, built, version, build_data):
        package = Path(self.root, "src", name)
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

    def _compile(self, name):
        path, scratch = Path(self.root, "src", name), Path(tempfile.mkdtemp(dir=self._scratch.name))
        # Not the source's own name, so that a module built from an older source can't hide it.
        # It is built in its package, so that `pickle` can find its classes.
        module = Path(f"{name}_compiled")
        (scratch / module).parent.mkdir(parents=True)
        for package in module.parents[:-1]:
            (scratch / package / "__init__.py").touch()
        source, types = (path.with_suffix(suffix).read_bytes() for suffix in (".py", ".pxd"))
        stamp = f'\nSOURCE_HASH = "{hashlib.sha256(source + types).hexdigest()}"\n'
        (scratch / f"{module}.py").write_bytes(source + stamp.encode())
        (scratch / f"{module}.pxd").write_bytes(types)
        (scratch / "setup.py").write_text(SETUP)
        full_name = ".".join(module.parts)
        command = [sys.executable, "setup.py", full_name, "build_ext", "--build-lib", "built"]
        result = subprocess.run(command, cwd=scratch, capture_output=True, check=False)
        if result.returncode == 0:
            return next((scratch / "built").glob(f"{module}.*"))
        self.app.display_warning(
            f"{MODULES[name]} was not compiled, and will run more slowly.\n"
            + result.stderr.decode(errors="replace")[-4000:]
        )
        return None
