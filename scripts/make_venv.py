"""Create .venv with uv in it."""

import subprocess
import sys
import venv
from importlib.util import find_spec
from pathlib import Path

UV = "uv==0.13.15"
VENV = Path(__file__).parent.parent / ".venv"


def main() -> None:
    if sys.version_info < (3, 11):  # noqa: UP036 - this is the check that makes it true
        sys.exit("Turnhall needs Python 3.11 or later. Name one with `make PYTHON=python3.12`.")
    python = str(VENV / "bin/python")
    # Debian and Ubuntu ship Python without ensurepip, but often with a pip of their own.
    bundled = find_spec("ensurepip") is not None
    if not bundled and find_spec("pip") is None:
        sys.exit("This Python has no pip. On Debian or Ubuntu: apt install python3-venv")
    venv.create(VENV, with_pip=bundled, symlinks=True)
    pip = [python, "-m", "pip"] if bundled else [sys.executable, "-m", "pip", "--python", python]
    subprocess.run([*pip, "install", "--quiet", "--disable-pip-version-check", UV], check=True)


if __name__ == "__main__":
    main()
