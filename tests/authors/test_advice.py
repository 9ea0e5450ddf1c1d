"""Advice follows from the language, the signal and the log, or isn't given."""

import pytest

from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall_workers.builds import check_bot


def c_bot(turn="", flush="fflush(stdout)"):
    return f"""#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
char line[9999];
volatile int zero;
int main(void) {{
    while (fgets(line, sizeof line, stdin)) {{
        if (strstr(line, "\\"start\\"")) {{ puts("ready"); fflush(stdout); }}
        if (!strstr(line, "\\"turn\\"")) continue;
        {turn};
        printf("%.5s\\n", strstr(line, "\\"free\\"") + 9);
        {flush};
    }}
}}"""


def built_with(flags, run="./a"):
    return {"a.c": c_bot(), "bot.toml": f'build = "cc {flags} a.c -o a"\nrun = "{run}"'}


@pytest.fixture
def report(build, sandbox, need):
    def checked(files, time_ms=10_000):
        need("cc", "node", "javac")
        ruleset = load_ruleset("dots", {"size": "2x2"}, None)
        return check_bot(build(files), sandbox, only=ruleset, clock=Clock(time_ms)).text

    return checked


DEEP_JAVA = "class A { public static void main(String[] a) { main(a); } }"


@pytest.mark.parametrize(
    "files, said, unsaid",
    [
        ({"a.c": c_bot("*(int *)(long)zero = 1")}, "index out of range", "messages"),
        ({"a.c": c_bot("raise(SIGFPE)")}, "by zero", "messages"),
        ({"a.c": c_bot("exit(3)")}, "status 3", "To mend it"),
        ({"a.c": "int main(void) {}"}, "ended by itself", "SDK"),
        ({"a.js": "require('left-pad')"}, "node_modules/", "Python"),
        ({"a.py": "def f(): f()\nf()"}, "setrecursionlimit", "flush"),
        ({"A.java": DEEP_JAVA}, "java.lang.StackOverflowError", "own code"),
        ({"a.py": "print('hello', flush=True); input()"}, 'Print "ready"', "run(choose)"),
        ({"a.py": "", "bot.toml": 'run = "DEPTH=3 ./a.py"'}, "source file is no program", "flush"),
        ({"a.c": c_bot('fputs("ENOENT\\n", stderr); puts("a1-b2")')}, "Choose from", "own files"),
        (built_with("-fsanitize=address"), "AddressSanitizer can't start in the sandbox", "tables"),
        (built_with("-fsanitize=thread"), "--no-sandbox", "own code"),
        (built_with("-g -fsanitize=undefined"), "passes", "Note"),
        ({"plot.py": "", "go.mod": "", "a/b.go": "func main() {}"}, 'run = "a/b.go"', "flush"),
        (built_with("-pg"), "built to write a profile", "fails"),
        (built_with("--coverage"), "built to write a profile", "fails"),
        ({"a.c": c_bot('fputs("Забор", stderr)').encode("cp1251")}, "Save it as UTF-8", "fails"),
        ({"a.c": c_bot("/* Забор */").encode("cp1251")}, "passes", "Note"),
    ],
    ids=range(18),
)
def test_advice_fits_the_cause(report, files, said, unsaid):
    text = report(files)
    assert said in text and unsaid not in text, text


@pytest.mark.parametrize(
    "files, run, said",
    [
        ({"src/a.py": ""}, "python src\\a.py", "called src/a.py."),
        ({"a.py": ""}, "A.py 3", "called a.py."),
        ({"a.py": r"open('Data\\Book.txt')", "data/book.txt": ""}, "a.py", "called data/book.txt."),
        ({"a.py": "open('book.txt')"}, "a.py", "only its own files"),
        ({"a.c": c_bot()}, "a.c --books *.txt", "source file is no program"),
        ({"a.c": c_bot()}, "./a", 'only run = "a.c"'),
        ({"A.java": DEEP_JAVA}, "java A", 'only run = "A.java"'),
    ],
    ids=range(7),
)
def test_what_was_not_found_is_looked_for_among_its_files(report, files, run, said):
    assert said in (text := report(files | {"bot.toml": f"run = '{run}'"})), text


SILENT_NODE = """require("readline").createInterface({input: process.stdin})
    .on("line", line => JSON.parse(line).start && console.log("ready"))"""


@pytest.mark.parametrize(
    "files, said, is_about_flushing",
    [
        ({"a.c": c_bot(flush="")}, "fflush(stdout)", True),
        ({"a.c": c_bot("sleep(99)")}, "asleep", False),
        ({"a.js": SILENT_NODE}, "printed no answer", False),
        (
            {"a.py": "import time; input(); print('ready', flush=True); time.sleep(99)"},
            "isn't reading",
            False,
        ),
    ],
    ids=range(4),
)
def test_only_a_bot_that_went_back_to_reading_is_told_to_flush(
    report, files, said, is_about_flushing
):
    text = report(files, time_ms=200)
    assert said in text and ("flush" in text) == is_about_flushing, text
