"""Projects as editors and build tools lay them out."""

import io
import subprocess
import zipfile

import pytest

from turnhall.bots.bundle import accept_upload, pack
from turnhall.bots.mains import looks_like_a_bot
from turnhall.bots.manifest import read_manifest
from turnhall.cli.bot.connect.program import prepare_in_place
from turnhall.errors import InputError
from turnhall.games.rulesets import load_ruleset
from turnhall.matches.clock import Clock
from turnhall_workers.builds import BuildFailed, check_bot, prepare
from turnhall_workers.sandbox import Limits

JAVA_MAIN = "class {} {{ public static void main(String[] a) {{}} }}"
C_MAIN = "int main(void) { return 0; }"
JUNIT = "import org.junit.Test;\nclass Checks { public static void main(String[] a) {} }"
JAVA_BOT = """
public class Main {
  public static void main(String[] a) {
    var in = new java.util.Scanner(System.in);
    while (in.hasNextLine()) {
      String line = in.nextLine();
      int free = line.indexOf("\\"free\\"");
      if (line.contains("\\"start\\"")) System.out.println("ready");
      else if (free > 0) System.out.println(line.substring(free + 9, free + 14));
    }
  }
}
"""
MAVEN = {
    "pom.xml": "<project/>",
    "mvnw": "#!/bin/sh\n",
    "src/main/java/module-info.java": "module dots { requires lombok; }",
    "src/main/java/com/example/App.java": """package com.example;
        public class App { public static void main(String[] a) throws Exception {
            byte[] book = App.class.getResourceAsStream("/book.txt").readAllBytes();
            System.out.println(com.example.tools.Pick.WORD + new String(book));
        } }""",
    "src/main/java/com/example/tools/Pick.java": """package com.example.tools; // Выбор хода
        public class Pick { public static String WORD = "Забор стоит у дома"; }""".encode("cp1251"),
    "src/main/resources/book.txt": "!",
    "src/test/java/com/example/AppTest.java": JUNIT,
    "target/classes/com/example/App.class": b"stale",
}
CARGO = {
    "Cargo.toml": '[package]\nname = "deep-box"\nversion = "0.1.0"\nedition = "2021"\n',
    "build.rs": "fn main() {}",
    "src/main.rs": 'fn main() { println!("{}", deep_box::WORD); }',
    "src/lib.rs": 'pub const WORD: &str = "Забор стоит у дома!";'.encode("cp1251"),
    "examples/demo.rs": "fn main() {}",
    "target/debug/deep-box": b"\x7fELF",
}
CMAKE = {
    "CMakeLists.txt": "project(bot)",
    "src/main.cpp": '#include <bot/say.h>\n#include "search.h"\nint main() { say(WORD); }',
    "src/io/say.c": "#include <stdio.h>\n#include <time.h>\nvoid say(char *new) { puts(new); }",
    "include/bot/say.h": 'extern "C" void say(const char *);',
    "include/search.h": '#define WORD "Забор стоит у дома!"\r\n'.encode("utf-16"),
    "src/io/time.h": "#error not the system's",
    "tests/all.cpp": "#include <gtest/gtest.h>",
    "src/perft.cpp": C_MAIN,
    "cmake-build-debug/CMakeCache.txt": "",
    "cmake-build-debug/id.cpp": C_MAIN,
}
VISUAL_STUDIO = {
    "Bot.sln": "",
    "Bot/Bot.vcxproj": "",
    "Bot/Source.c": '#include <stdio.h>\r\n#include "word.c"\r\nint main() { puts(word); }',
    "Bot/word.c": 'char *word = "Забор стоит у дома!";'.encode("utf-16"),
    "x64/Debug/Bot.exe": b"MZ",
}
MAIN_AT_THE_TOP = {
    "main.c": '#include "say.h"\nint main(void) { say(); }',
    "lib/say.h": "void say(void);",
    "lib/say.c": '#include <stdio.h>\nvoid say(void) { puts("Забор стоит у дома!"); }',
}
NPM = {
    "package.json": '{"main": "index.js", "scripts": {"start": "node src/play.js"}}',
    "eslint.config.js": "",
    "src/play.js": 'console.log(require("word"))',
    "src/train.js": "",
    "node_modules/word/index.js": 'module.exports = "Забор стоит у дома!"',
}
PYTHON_PACKAGE = {
    "setup.py": "setup()",
    "src/deep/__init__.py": "",
    "src/deep/bot.py": "from . import a\nfrom deep.b import B\nprint(a.A + B)",
    "src/deep/a.py": 'A = "Забор стоит у дома"'.encode("cp1251"),
    "src/deep/b.py": 'B = "!"',
    "tests/test_a.py": "main()",
}
GO_MODULE = {
    "go.mod": "module example.com/deep\n\ngo 1.18\n",
    "cmd/deep/main.go": 'package main\nimport "example.com/deep/say"\nfunc main() { say.It() }',
    "say/say.go": 'package say\nimport "fmt"\nfunc It() { fmt.Println("Забор стоит у дома!") }',
    "say/say_test.go": 'package say\nimport "github.com/stretchr/testify"',
}
LONE_GO = {
    "a.go": 'package main\r\nfunc main() { println("Забор стоит у дома!") }'.encode("utf-16")
}
NETBEANS = {
    "build.xml": "",
    "src/my/Main.java": """package my; class Main {
        public static void main(String[] a) { System.out.println(my.test.Word.IT); } }""",
    "src/my/test/Word.java": """package my.test;
        public class Word { public static String IT = "Забор стоит у дома!"; }""",
    "test/my/Boards.java": "package my; import org.hamcrest.Matchers; class Boards {}",
}
NAMED_LIKE_TESTS = {
    "src/main.c": '#include "catcher.h"\nint main(void) { say(); }',
    "src/catcher.h": "void say(void);",
    "src/check.h": "#include <stdio.h>",
    "src/catcher.c": """#include "catcher.h"
        #include "check.h"
        void say(void) { puts("Забор стоит у дома!"); }""",
    "src/all.c": "#include <catch2/catch_all.hpp>",
}
PROJECTS = {
    "netbeans": ("javac", NETBEANS),
    "named like tests": ("cc", NAMED_LIKE_TESTS),
    "maven": ("javac", MAVEN),
    "cargo": ("cargo", CARGO),
    "cmake": ("g++", CMAKE),
    "visual studio": ("cc", VISUAL_STUDIO),
    "main at the top": ("cc", MAIN_AT_THE_TOP),
    "npm": ("node", NPM),
    "python package": ("python", PYTHON_PACKAGE),
    "go module": ("go", GO_MODULE),
    "lone go": ("go", LONE_GO),
}


def zipped(files):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def jar(main="Main", code=b""):
    manifest = f"Manifest-Version: 1.0\r\nMain-Class: {main}\r\n"
    return zipped({"META-INF/MANIFEST.MF": manifest, "Main.class": code})


def names_in(bundle):
    with zipfile.ZipFile(bundle.path) as archive:
        return archive.namelist()


@pytest.fixture
def upload(tmp_path):
    def send(data, file_name="mine.zip"):
        (tmp_path / "received").write_bytes(data)
        return accept_upload(tmp_path / "received", file_name, tmp_path / "store")

    return send


@pytest.mark.parametrize("kind", PROJECTS)
def test_a_project_builds_and_runs_with_no_bot_toml(kind, output_of, need):
    tool, files = PROJECTS[kind]
    need(tool)
    assert output_of(files) == "Забор стоит у дома!"


@pytest.mark.parametrize("kind", PROJECTS)
def test_an_upload_of_a_project_is_the_same_bundle(kind, make_folder, upload):
    files = PROJECTS[kind][1]
    bundle = pack(make_folder(files))
    assert upload(zipped({f"mine/{name}": files[name] for name in files})).hash == bundle.hash
    assert upload(bundle.path.read_bytes()).hash == bundle.hash


@pytest.mark.parametrize("kind", ["maven", "main at the top", "python package", "go module"])
def test_a_connected_project_is_built_without_changing_it(kind, make_folder, tmp_path, need):
    tool, files = PROJECTS[kind]
    need(tool)
    folder = make_folder(files)

    def contents():
        found = (file for file in folder.rglob("*") if file.is_file() and file.suffix != ".pyc")
        return {file: file.read_bytes() for file in found}

    before = contents()
    program = prepare_in_place(folder, "", None, tmp_path).program
    environment = {**program.environment, "LC_ALL": "C.UTF-8"}
    printed = subprocess.check_output(program.command, cwd=program.folder, env=environment)
    assert (printed.decode().strip(), contents()) == ("Забор стоит у дома!", before)


@pytest.mark.parametrize(
    "files, main",
    [
        ({"README.md": "", "src/play.py": "run(choose)", "src/ai.py": "X = 1"}, "src/play.py"),
        ({"a.py": "def f(): ...", "b.py": 'if __name__ == "__main__": f()'}, "b.py"),
        ({"test.py": "run(f)", "src/main.py": "f()"}, "test.py"),
        ({"Bot.java": "class Bot {}", "App.java": JAVA_MAIN.format("App")}, "App.java"),
        ({"m.iml": "", "src/A.java": JAVA_MAIN.format("A"), "test/B.java": JUNIT}, "src/A.java"),
        (
            {".classpath": "", "src/p/A.java": JAVA_MAIN.format("A"), "bin/A.class": ""},
            "src/p/A.java",
        ),
        (
            {
                "gradlew": "#!/bin/sh\n",
                "app/build.gradle.kts": 'application { mainClass.set("p.B") }',
                "app/src/main/java/p/A.java": JAVA_MAIN.format("A"),
                "app/src/main/java/p/B.java": JAVA_MAIN.format("B"),
            },
            "app/src/main/java/p/B.java",
        ),
        ({"pom.xml": "", "src/A.java": JAVA_MAIN.format("A"), "web/index.js": ""}, "src/A.java"),
        ({"build.gradle": "", "src/Main.kt": "", "build/libs/a.jar": jar()}, "build/libs/a.jar"),
        (
            {
                "Cargo.toml": '[package]\ndefault-run = "play"',
                "src/main.rs": "fn main() {}",
                "src/bin/play.rs": "fn main() {}",
            },
            "src/bin/play.rs",
        ),
        ({"a.txt": "", "js/a.js": 'require("./b")', "js/b.js": ""}, "js/a.js"),
        ({"a.c": "// int main() {}\nint f();", "b.c": C_MAIN}, "b.c"),
        ({"run": "#!/bin/sh\n", "main.go": "func main() {}", "a.jar": jar()}, "run"),
        ({"bot.py": "import src.main", "src/main.py": "run(f)", "main.go": ""}, "bot.py"),
    ],
    ids=range(14),
)
def test_the_only_reading_is_taken(files, main, make_folder):
    assert read_manifest(make_folder(files), "mine", "").source == main


def test_several_readings_are_named_with_no_word_of_another_language(make_folder):
    files = {"pom.xml": ""} | {f"src/{name}.java": JAVA_MAIN.format(name) for name in "AB"}
    with pytest.raises(InputError) as refusal:
        pack(make_folder(files))
    assert "any of src/A.java, src/B.java could be the bot" in str(refusal.value)
    assert str(refusal.value).endswith('as in run = "src/A.java".')


def test_a_folder_of_bots_is_no_bot_to_a_glob(make_folder):
    assert not looks_like_a_bot(make_folder({"a/bot.py": "", "b/bot.py": ""}))
    assert looks_like_a_bot(make_folder(MAVEN))


def test_an_earlier_build_is_left_out_unless_the_bot_may_need_it(make_folder, monkeypatch):
    own = CARGO | {"bot.toml": 'run = "target/debug/deep-box"'}
    assert "target/debug/deep-box" in names_in(pack(make_folder(own)))
    monkeypatch.setenv("TURNHALL_LIMIT_UNPACKED_MB", "1")
    folder = make_folder(CARGO | {"target/debug/huge": bytes(2 << 20)})
    (folder / "target/debug/link").symlink_to("huge")
    assert not any(name.startswith("target") for name in names_in(pack(folder)))


def test_go_files_beside_a_ready_program_keep_their_bytes_and_so_the_hash(make_folder):
    bundle = pack(make_folder({"bot": "#!/bin/sh\n", "main.go": "package main\r\n"}))
    with zipfile.ZipFile(bundle.path) as archive:
        assert (bundle.manifest.source, archive.read("main.go")) == ("bot", b"package main\r\n")


def test_a_folder_that_is_itself_a_python_package_runs(output_of):
    assert output_of({"__init__.py": "", "bot.py": "from . import a", "a.py": "print(1)"}) == "1"


def test_what_builds_alone_is_built_without_its_subfolders(output_of, need):
    need("cc")
    assert output_of({"main.c": C_MAIN, "old/broken.c": "no C at all"}) == ""


ECHO_C = '#include <stdio.h>\nint main(int n, char **a) { printf("%s %s", a[1], a[2]); }'
ECHO = "import sys; print(*sys.argv[1:])"


@pytest.mark.parametrize(
    "run, files",
    [
        ('"bot.py --depth 3"', {"bot.py": ECHO}),
        ('"./bot.py --depth 3"', {"bot.py": f"#!/opt/homebrew/bin/python3\n{ECHO}"}),
        ('["src/my bot.py", "--depth", "3"]', {"src/my bot.py": ECHO}),
        ("'src\\bot.py --depth 3'", {"src/bot.py": ECHO}),
        ('"bot.sh --depth 3"', {"bot.sh": '#!/bin/sh\necho "$@"'}),
        ('"made.py --depth 3"\nbuild = "cp a.txt made.py"', {"a.txt": ECHO}),
        ('"./bot.py --depth 3"\nbuild = "true"', {"bot.py": ECHO}),
        (
            '"v2/bot.c --depth 3"',
            {
                "v1/bot.c": C_MAIN,
                "v1/f.c": "int f;int g = 1;",
                "v2/f.c": "int g = 2;",
                "v2/bot.c": ECHO_C,
            },
        ),
    ],
    ids=range(8),
)
def test_run_may_name_a_source_anywhere_with_arguments(run, files, output_of, need):
    need("cc")
    assert output_of(files | {"bot.toml": f"run = {run}"}) == "--depth 3"


@pytest.mark.parametrize("name", ["Bot.java", "bot.py", "bot.rb"])
def test_a_source_is_never_run_as_a_shell_script(name, build, sandbox):
    files = {f"src/{name}": "echo as a script", "bot.toml": f'run = "cd src && ./{name}"'}
    status, output = sandbox.run_to_end(build(files), Limits(), 60)
    assert (status, "as a script" in output) == (126, False)
    with pytest.raises(BuildFailed, match="A source file is no program"):
        build(files | {"bot.toml": f'build = "src/{name}"\nrun = "true"'})


def test_a_runnable_jar_plays(build, upload, sandbox, need, make_folder):
    need("javac")
    code = (build({"Main.java": JAVA_BOT}).folder / ".turnhall/Main.class").read_bytes()
    bundle = upload(jar(code=code), "deep.jar")
    assert (bundle.manifest.name, bundle.manifest.tools) == ("deep", ("java",))
    assert pack(make_folder({"deep.jar": jar(code=code)})).manifest.source == "deep.jar"
    program = prepare(bundle.path, bundle.hash, sandbox, trusted=False)
    ruleset = load_ruleset("dots", {"size": "2x2"}, None)
    assert check_bot(program, sandbox, only=ruleset, clock=Clock(10_000)).passed


@pytest.mark.parametrize(
    "data, name, message",
    [
        (jar("Other"), "a.jar", "not a runnable jar"),
        (jar()[:-30], "a.jar", "damaged"),
        (b"<project/>", "pom.xml", "Name the folder"),
    ],
    ids=range(3),
)
def test_what_only_looks_like_a_bot_is_refused(upload, data, name, message):
    with pytest.raises(InputError, match=message):
        upload(data, name)


def test_sources_that_already_compile_keep_their_bytes(output_of, need):
    need("cc")
    c = '#include <stdio.h>\nint main(void) { printf("%d", (int)sizeof "Забор"); }'
    python = '# coding: cp1251\nprint("Забор")'
    assert output_of({"a.c": c.encode("cp1251")}) == "6"
    assert output_of({"a.py": python.encode("cp1251")}) == "Забор"


@pytest.mark.parametrize(
    "tool, files, cure",
    [
        ("javac", {"pom.xml": "", "src/Main.java": f"import com.google.gson.*;{JAVA_BOT}"}, "lib/"),
        (
            "cargo",
            CARGO | {"Cargo.toml": CARGO["Cargo.toml"] + '[dependencies]\nrand = "0.8"'},
            "cargo vendor",
        ),
        ("go", GO_MODULE | {"say/say.go": 'package say\nimport "example.org/x"'}, "go mod vendor"),
        ("cc", {"a.c": "#include <windows.h>"}, "only on Windows"),
    ],
    ids=range(4),
)
def test_what_a_build_cannot_fetch_is_explained(tool, files, cure, build, need):
    need(tool)
    with pytest.raises(BuildFailed) as failure:
        build(files)
    assert cure in failure.value.output.splitlines()[-1]


@pytest.mark.parametrize(("line", "is_named"), [('WORD = "яж"', True), ("# яж", False)])
def test_a_check_names_a_doubtful_guess_that_could_change_the_play(build, sandbox, line, is_named):
    program = build({"a.py": line.encode("cp866")})
    report = check_bot(program, sandbox, only=load_ruleset("dots", {}, None))
    assert ("Note: a.py is not UTF-8, and was read as" in report.text) == is_named
