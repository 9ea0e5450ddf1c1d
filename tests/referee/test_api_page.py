import re
import subprocess
import sys
from pathlib import Path

from turnhall_services.rpc import errors as denials

PAGE = (Path(__file__).parents[2] / "docs/api.md").read_text(encoding="utf-8")


def test_the_example_plays_its_game(hall):
    [program] = re.findall("```python\n(.*?)```", PAGE, re.DOTALL)
    command = [sys.executable, "-c", program, hall.address, hall.add_user("reader")]
    assert subprocess.check_output(command, text=True) == "winners: 1\n"


def test_every_reason_is_listed_with_its_status():
    kinds = [kind for kind in vars(denials).values() if isinstance(kind, type)]
    rows = [f"| `{kind.reason}` | `{kind.code.name}` |" for kind in kinds if hasattr(kind, "code")]
    assert rows and [row for row in rows if row not in PAGE] == []
