"""What ordinary programs expect of a machine, and find in the sandbox."""

import pytest

DEEP_C = """
#include <pthread.h>
#include <stdio.h>
int f(int n) { volatile char b[1000]; b[0] = 1; return n ? f(n - 1) + b[0] : 0; }
pthread_barrier_t all;
void *work(void *_) { static int once; if (!once++) f(6000); pthread_barrier_wait(&all); return 0; }
int main(void) {
    pthread_t thread;
    pthread_barrier_init(&all, 0, 61);
    for (int i = 0; i < 60; i++) if (pthread_create(&thread, 0, work, 0)) return 1;
    pthread_barrier_wait(&all);
    f(DEPTH);
    puts("done");
}
"""
DEEP_RUST = """
fn f(n: u32) -> u8 {
    let b = [1u8; 1000];
    let at = &b as *const [u8; 1000];
    let below = if n > 0 { f(n - 1) } else { 0 };
    unsafe { std::ptr::read_volatile(at)[below as usize] }
}
fn main() { f(50_000); std::thread::spawn(|| f(2000)).join().unwrap(); println!("done"); }
"""
DEEP_PYTHON = """
import functools, sys
sys.setrecursionlimit(10**6)
f = functools.cache(lambda n: n and f(n - 1))
print(f(100_000) or "done")
"""
THREADS_IN_PYTHON = """
import sys, threading
sys.setrecursionlimit(10**6)
barrier = threading.Barrier(60)
for _ in range(60): threading.Thread(target=barrier.wait, daemon=True).start()
print("done")
"""
DEEP_JAVA = """class A {
    static int f(int n) { return n == 0 ? 0 : f(n - 1) + 1; }
    public static void main(String[] a) { f(200_000); System.out.println("done"); }
}"""
DEEP_NODE = """const f = n => n && f(n - 1) + 1;
f(200000);
try { f(-1); } catch { console.log("done"); }"""


def own_build(flags):
    return {"a.c": DEEP_C, "bot.toml": f'build = "cc -pthread {flags} a.c -o a"\nrun = "./a"'}


ALONE = "#include <stdio.h>\n" + DEEP_C.splitlines()[3] + '\nint main() { f(99000); puts("done"); }'


@pytest.mark.parametrize(
    "tool, files",
    [
        ("cc", {"a.c": f"#define DEPTH 100000\n{DEEP_C}", "endings.solved": ""}),
        ("cc", own_build("-DDEPTH=1")),
        ("cc", own_build("-DDEPTH=1 -static -s")),
        ("cc", own_build("") | {"a.c": ALONE}),
        ("rustc", {"a.rs": DEEP_RUST}),
        ("python", {"a.py": DEEP_PYTHON}),
        ("python", {"a.py": THREADS_IN_PYTHON}),
        ("javac", {"A.java": DEEP_JAVA}),
        ("node", {"a.js": DEEP_NODE}),
    ],
    ids=range(9),
)
def test_the_stack_is_deep_and_threads_still_start(tool, files, output_of, need):
    need(tool)
    assert output_of(files) == "done"


def test_a_bot_finds_its_own_host_user_locale_and_time_zone(output_of):
    source = """
import grp, locale, os, pwd, socket, time
with socket.create_server(("127.0.0.1", 0)) as helper:
    for host in ("localhost", socket.gethostname()):
        socket.create_connection((host, helper.getsockname()[1])).close()
print([user.pw_name for user in pwd.getpwall()], pwd.getpwuid(os.getuid()).pw_dir)
print(grp.getgrgid(os.getgid()).gr_name, locale.setlocale(locale.LC_ALL, ""), time.tzname[0])
print(any(os.access(f"/etc/{name}", os.W_OK) for name in os.listdir("/etc")))
print(len(os.listdir("/proc/self/fd")))
"""
    assert output_of({"a.py": source}).splitlines() == [
        "['bot'] /tmp",
        "bot C.UTF-8 UTC",
        "False",
        "4",
    ]


def test_python_has_its_own_packages_and_builtins_without_the_hosts_hooks(output_of):
    source = """
import os, site, sys
host = {each for each in site.getsitepackages([sys.base_prefix]) if os.path.isdir(each)}
print(host <= set(sys.path), host.isdisjoint(site.getsitepackages()), callable(exit))
"""
    assert output_of({"a.py": source}) == "True True True"
