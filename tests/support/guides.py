"""Runs a page of the manual as its reader would: top to bottom, in one folder.

```toml title="cup.toml"     is written to that file; a block of any language may have a title
```console                   each `$ ` line is run by bash, and must exit with 0
```sh                        any other block is only shown

The lines under a command must appear in its output (standard output and error together), in that
order, each as a whole line. Runs of spaces count as one, and `...` stands for any text. A line
that is only `...` says that more is printed.

A command may go on over lines that end in `\\`. It may end in `# exits 2` for another status. The
working folder and exported variables carry over to the next command. One that ends in `&` runs
until the page ends, and the next starts once its expected lines have appeared.
"""

import contextlib
import os
import re
import signal
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import kill_tree, wait_for
from tests.support.shell_command import forking_turnhall

DOCS = Path(__file__).parents[2] / "docs"

_BLOCK = re.compile(r"^( *)```(\w*)([^\n]*)\n(.*?)^\1```$", re.MULTILINE | re.DOTALL)
_COMMAND = re.compile(r"^\$ ((?:[^\n]*\\\n)*[^\n]*)\n", re.MULTILINE)
_KEEP_STATE = "trap 'status=$?; env -0 > \"$GUIDE_STATE\"; exit $status' EXIT; set -o pipefail\n"


class Ran(NamedTuple):
    command: str
    output: str


def run_guide(page, folder, *, env=None, replace=None, seconds=120):
    """Run `page`, a path or a name in docs/, in `folder`, and return what each command printed.

    The reader has a local hall and a login of their own. `env` adds to their environment.
    `replace` maps texts of the page, such as a port or a token, to what the test has.
    """
    text = (DOCS / page).read_text(encoding="utf-8")
    for shown, real in (replace or {}).items():
        assert shown in text, f"{page} no longer has {shown!r}"
        text = text.replace(shown, str(real))
    with tempfile.TemporaryDirectory() as scratch, contextlib.ExitStack() as background:
        shell = _Shell(Path(folder), Path(scratch), env or {}, seconds, background)
        for indent, language, attributes, body in _BLOCK.findall(text):
            body = re.sub(f"^{indent}", "", body, flags=re.MULTILINE)
            if title := re.search(r'title="([^"]+)"', attributes):
                shell.write(title[1], body)
            elif language == "console":
                before, *rest = _COMMAND.split(body)
                assert not before.strip(), f"a console block starts with no command: {before}"
                for command, expected in zip(rest[::2], rest[1::2], strict=True):
                    shell.run(command, expected)
    assert shell.ran, f"{page} has no commands"
    return shell.ran


def missing_line(expected, output):
    """The first expected line that the output lacks, or None."""
    printed = (" ".join(line.split()) for line in output.splitlines())
    for line in (" ".join(line.split()) for line in expected.splitlines()):
        pattern = ".*".join(re.escape(piece.strip()) for piece in line.split("..."))
        if line not in ("", "...") and not any(re.fullmatch(pattern, each) for each in printed):
            return line
    return None


class _Shell:
    def __init__(self, folder, scratch, env, seconds, background):
        self.ran = []
        self._scratch, self._seconds, self._background = scratch, seconds, background
        first = background.enter_context(forking_turnhall()), Path(sys.executable).parent
        self._env = os.environ | {
            "PATH": os.pathsep.join([*map(str, first), os.environ["PATH"]]),
            "PWD": str(folder),
            "TURNHALL_DATA": str(folder / ".hall"),
            "TURNHALL_CONFIG": str(folder / ".config"),
            "GUIDE_STATE": str(scratch / "state"),
            **env,
        }

    def write(self, name, text):
        path = Path(self._env["PWD"], name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8")

    def run(self, command, expected):
        log = self._scratch / f"{len(self.ran)}.log"
        if lasting := re.fullmatch(r"(.*[^&])&\s*(?:#.*)?", command, re.DOTALL):
            process = self._start(lasting[1], log)
            wait_for(
                lambda: process.poll() is not None or not missing_line(expected, _read(log)),
                f"the output of `{command}`",
                self._seconds,
            )
            assert process.poll() in (None, 0), f"$ {command}\n{_read(log)}"
        else:
            status = self._start(_KEEP_STATE + command, log).wait(self._seconds)
            wanted = re.search(r"# exits (\d+)", command)
            assert status == int(wanted[1] if wanted else 0), f"$ {command}\n{_read(log)}"
            settings = os.fsdecode((self._scratch / "state").read_bytes()).split("\0")
            self._env = dict(setting.split("=", 1) for setting in settings if setting)
        output = _read(log)
        assert "Traceback" not in output, f"$ {command}\n{output}"
        missing = missing_line(expected, output)
        assert missing is None, f"$ {command}\nshould print: {missing}\nand printed:\n{output}"
        self.ran.append(Ran(command, output))

    def _start(self, script, log):
        with log.open("wb") as output:
            process = subprocess.Popen(
                ["bash", "-c", script],
                cwd=self._env["PWD"],
                env=self._env,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        self._background.callback(_end, process)
        return process


def _read(log):
    return log.read_text(encoding="utf-8", errors="replace")


def _end(process):
    if process.poll() is None:
        os.killpg(process.pid, signal.SIGTERM)
        with contextlib.suppress(subprocess.TimeoutExpired):
            process.wait(30)
        kill_tree(process)
