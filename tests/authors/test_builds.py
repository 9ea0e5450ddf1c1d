import io
import os
import shutil
import stat
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from turnhall.bots.bundle import pack
from turnhall.errors import InputError, Unreachable
from turnhall_workers.builds import BuildFailed, MissingTool, house_program, prepare
from turnhall_workers.builds.java import java_names
from turnhall_workers.sandbox import Sandbox, SandboxError

HELLO_C = '#include <stdio.h>\nint main(void) { puts("hello"); }\n'


def wheel(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return buffer.getvalue()


def test_c_is_optimised_and_linked_with_its_other_files_and_libm(output_of, need):
    need("cc")
    main = """#include <stdio.h>
        double root(double);
        int main(int n, char **_) { printf("%d %g", __OPTIMIZE__, root(n * 27)); }"""
    helper = "#include <math.h>\ndouble root(double x) { return cbrt(x); }"
    assert output_of({"main.c": main, "-helper.c": helper}) == "1 3"


def test_a_compiled_executable_runs(output_of, build, need):
    need("cc")
    program = build({"a.c": HELLO_C})
    assert output_of({"ready-made": (program.folder / program.command[0]).read_bytes()}) == "hello"


@pytest.mark.parametrize(
    "files",
    [
        {"go": "#!/usr/bin/env python3\r\nimport numpy, sys\r\nprint(sys.version)\r\n"},
        {"go": "#!/opt/homebrew/bin/python3.13 -u\nimport numpy, sys; print(sys.version)"},
        {"go.sh": "#!/bin/sh\nexec python -c 'import numpy, sys; print(sys.version)'"},
        {"bot.toml": 'run = "python3 a.py"', "a.py": "import sys; print(sys.version)"},
        {"bot.toml": f'run = "{sys.executable} a.py"', "a.py": "import sys; print(sys.version)"},
        {"random.py": "import random, sys; random.seed(1); print(sys.version)"},
    ],
)
def test_python_is_always_our_interpreter(output_of, files):
    assert output_of(files) == sys.version


def test_a_python_bot_has_numpy_its_own_modules_and_its_data(output_of):
    main = "import numpy, search; print(numpy.loadtxt('w.txt').dot(search.V))"
    assert output_of({"main.py": main, "search.py": "V = [3, 4]", "w.txt": "1 2"}) == "11.0"


def test_a_python_bot_sees_our_package_but_not_the_checkout(output_of):
    tests = Path(__file__).parent
    assert output_of({"a.py": f"import os, turnhall; print(os.path.exists('{tests}'))"}) == "False"


def test_sets_keep_their_order_from_one_process_to_the_next(output_of):
    files = {"a.py": "print(set('abcdefghijklmnop'))"}
    assert output_of(files) == output_of(files)


def test_wheels_are_installed_and_the_fitting_one_is_chosen(output_of):
    files = {
        "bot.py": "import first, second; print(first.X, second.X)",
        "first-1.0-py3-none-any.whl": wheel({"first/__init__.py": "X = 'beside'"}),
        "wheels/second-1.0-cp27-cp27m-win32.whl": wheel({"second.py": "X = 'windows'"}),
        "wheels/second-1.0-py3-none-any.whl": wheel({"second-1.0.data/purelib/second.py": "X = 2"}),
    }
    assert output_of(files) == "beside 2"


@pytest.mark.parametrize(
    "name, content, message",
    [
        ("a-1-cp27-cp27m-win32.whl", wheel({"a.py": ""}), "pip download a --dest wheels"),
        ("a (1).whl", wheel({"a.py": ""}), "not named as a wheel"),
        ("a-1-py3-none-any.whl", wheel({"../../a.py": ""}), '".."'),
        ("a-1-py3-none-any.whl", b"nonsense", "damaged"),
    ],
    ids=["platform", "name", "path", "damage"],
)
def test_a_bad_wheel_is_the_bots_fault(build, name, content, message):
    with pytest.raises(BuildFailed) as failure:
        build({"bot.py": "", name: content})
    assert message in failure.value.output


def test_bot_toml_builds_with_make(output_of, need):
    need("cc", "make")
    files = {
        "bot.toml": 'build = "cd src && make"\nrun = "src/deep"',
        "src/Makefile": "deep: deep.c\n",
        "src/deep.c": HELLO_C,
    }
    assert output_of(files) == "hello"


def test_bot_toml_builds_with_cargo(output_of, need):
    need("cargo", "cc")
    files = {
        "bot.toml": 'build = "cargo build --release --offline"\nrun = "target/release/deep"',
        "Cargo.toml": '[package]\nname = "deep"\nversion = "0.1.0"\n',
        "src/main.rs": 'fn main() { println!("hello"); }',
    }
    assert output_of(files) == "hello"


def test_java_starts_from_a_file_of_any_name_and_fits_the_limits(output_of, need):
    need("javac")
    source = """package my.bots;
        public class Deep { public static void main(String[] a) {
            Runtime r = Runtime.getRuntime();
            System.out.println("Ё " + r.availableProcessors() + " " + (r.maxMemory() >> 20 < 400));
        } }"""
    assert output_of({"my-bot.java": source}) == "Ё 1 true"


@pytest.mark.parametrize(
    "source, names",
    [
        ("class A {} class B { static void main(String[] a) {} }", ("file", "B")),
        ("/* public class X { */ public final class A { void main() {} }", ("A", "A")),
        ("public class A { char c = '{'; } class B { void main() {} }", ("A", "B")),
        (
            'class A { String s = "} public class X"; public class I { } void main() {} }',
            ("file", "A"),
        ),
    ],
)
def test_javas_names_come_from_the_source(source, names):
    assert java_names(source, "file") == names


def test_a_compile_error_comes_back_in_the_compilers_words(build, need):
    need("cc")
    with pytest.raises(BuildFailed, match=r"(?s)a\.c:2.*no_such_name"):
        build({"a.c": "int main(void) {\n return no_such_name; }"})


def test_a_build_past_its_time_is_stopped(build, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_BUILD_SECONDS", "1")
    with pytest.raises(BuildFailed, match=r"limit for a build is 1 s"):
        build({"bot.toml": 'build = "sleep 100"\nrun = "true"'})


def test_a_failure_is_remembered_until_a_retry(build):
    files = {"bot.toml": 'build = "od -N8 /dev/urandom; exit 1"\nrun = "true"'}

    def failure(**options):
        with pytest.raises(BuildFailed) as failed:
            build(files, **options)
        return failed.value.output

    assert failure() == failure() != failure(retry=True)


def test_a_build_that_was_cut_short_is_made_again(build):
    files = {"bot.toml": 'build = "sleep 0.2; echo once >> made"\nrun = "true"'}

    def give_up():
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        build(files, tick=give_up)
    assert (build(files).folder / "made").read_text() == "once\n"


def test_two_processes_at_once_share_one_build(make_folder, sandbox):
    bundle = pack(
        make_folder({"bot.toml": 'build = "od -N8 /dev/urandom > id; sleep 1"\nrun = "a"'})
    )
    code = f"""
from pathlib import Path
from turnhall_workers.builds import prepare
from turnhall_workers.sandbox import Sandbox
program = prepare(Path({str(bundle.path)!r}), {bundle.hash!r}, Sandbox.detect(), trusted=False)
print((program.folder / "id").read_text())
"""
    builders = [subprocess.Popen([sys.executable, "-c", code], stdout=-1) for _ in range(2)]
    first, second = (builder.communicate()[0] for builder in builders)
    assert first == second != b""


def test_what_a_build_leaves_cannot_reach_the_host(build, tmp_path):
    secret = tmp_path / "secret.py"
    secret.write_text("mine")
    secret.chmod(0o600)
    script = f"""
        ln -s {secret} out.py; ln -s ../built up; ln -s ../wheels w; ln -s bot.toml inside
        mkfifo pipe; touch odd; chmod 6777 odd; mkdir locked; touch locked/a; chmod 0 locked
    """
    folder = build({"bot.toml": f'build = """{script}"""\nrun = "true"'}).folder
    assert sorted(path.name for path in folder.iterdir()) == ["bot.toml", "inside", "locked", "odd"]
    assert {stat.S_IMODE((folder / name).stat().st_mode) for name in ("odd", "locked")} == {0o755}
    assert stat.S_IMODE(secret.stat().st_mode) == 0o600


def test_a_strict_umask_does_not_shut_a_bot_out(output_of, tmp_path, monkeypatch):
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))
    before = os.umask(0o077)
    try:
        files = {
            "a.py": "import b; print(b.X)",
            "b-1-py3-none-any.whl": wheel({"b/__init__.py": "X=1"}),
        }
        assert output_of(files) == "1"
    finally:
        os.umask(before)


@pytest.mark.parametrize(
    "files", [{"a.rs": "fn main() {}"}, {"bot.toml": 'build = "cd a && cargo build"\nrun = "a"'}]
)
def test_a_missing_compiler_is_the_machines_fault(build, tmp_path, monkeypatch, files):
    (tmp_path / "bin").mkdir()
    (tmp_path / "bin/cc").symlink_to(shutil.which("true"))
    monkeypatch.setenv("PATH", str(tmp_path / "bin"))
    with pytest.raises(MissingTool, match="Install Rust"):
        build(files)


def test_a_submitted_build_never_runs_outside_the_sandbox(make_folder, tmp_path, monkeypatch):
    monkeypatch.setattr("turnhall_workers.sandbox.host._why_unfit", lambda: "It needs Linux.")
    bundle = pack(make_folder({"bot.toml": f'build = "touch {tmp_path}/ran"\nrun = "true"'}))
    with pytest.raises(SandboxError):
        prepare(bundle.path, bundle.hash, Sandbox.detect(), trusted=False)
    assert not (tmp_path / "ran").exists()
    prepare(bundle.path, bundle.hash, Sandbox.detect(), trusted=True)
    assert (tmp_path / "ran").exists()


def test_an_archive_must_have_its_hash(make_folder, sandbox):
    bundle = pack(make_folder({"a.py": "pass"}))
    with pytest.raises(Unreachable, match="is not the bundle"):
        prepare(bundle.path, "0" * 64, sandbox, trusted=False)
    with pytest.raises(InputError, match="not the hash"):
        prepare(bundle.path, "../elsewhere", sandbox, trusted=False)


def test_an_unknown_house_bot_gets_a_suggestion():
    with pytest.raises(InputError, match='Did you mean "greedy"'):
        house_program("gredy", "dots")
