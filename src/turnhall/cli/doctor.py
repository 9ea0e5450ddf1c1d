"""`turnhall doctor`: what works on this machine, and how to get the rest."""

import os
import platform
import shlex
import sys
from pathlib import Path

from msgspec import to_builtins
from msgspec.structs import astuple

from turnhall import __version__
from turnhall.bots.tools import TOOLS
from turnhall.cli.common.halls import cores
from turnhall.cli.common.options import JsonFlag
from turnhall.cli.common.output import print_json
from turnhall.errors import InputError, Unreachable
from turnhall.files.names import printable
from turnhall.gamekit import Check
from turnhall.games.registry import broken_games, installed_games
from turnhall.runtime.programs import fetching_is_off, installed_program
from turnhall_workers.builds.toolbox import find_tool
from turnhall_workers.sandbox import Sandbox

_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
_CONTAINER_MARKS = (Path("/.dockerenv"), Path("/run/.containerenv"))


def doctor(json: JsonFlag = False) -> None:
    """Say what works on this machine, and how to get the rest.

    The exit status is 3 if there is no Redis to be had, since no hall can run without one.
    """
    redis = _redis()
    checks = [
        Check("python", True, f"{platform.python_version()}, {sys.executable}"),
        redis,
        _sandbox(),
        *map(_tool, TOOLS),
        *(check for game in installed_games().values() for check in game.checks()),
        *(Check(name, False, why) for name, why in broken_games().items()),
        _cores(),
    ]
    if json:
        print_json({"version": __version__, "checks": to_builtins(checks)})
    else:
        _print(checks)
    if not redis.ok:
        raise Unreachable("No hall can run here until it has a Redis.")


def _print(checks: list[Check]) -> None:
    width = max(len(check.name) for check in checks)
    for name, ok, detail, fix in map(astuple, checks):
        print(printable(f"{'ok' if ok else 'NO'}  {name:{width}}  {detail}"))
        for line in fix.splitlines():
            print(printable(f"{'':{width + 6}}{line}"))


def _redis() -> Check:
    if url := os.environ.get("TURNHALL_REDIS_URL"):
        return _redis_at(url)
    if found := installed_program(("redis-server", "valkey-server"), "redis-server"):
        return Check("redis", True, str(found))
    if not fetching_is_off():
        return Check("redis", True, "not installed; the first hall will fetch it from conda-forge")
    return Check(
        "redis",
        False,
        "not installed, and TURNHALL_NO_FETCH is set",
        "Install it (apt install redis-server, or brew install redis), or set TURNHALL_REDIS_URL.",
    )


def _redis_at(url: str) -> Check:
    from turnhall_services.store.connection import Connection

    fix = "Mend TURNHALL_REDIS_URL, or unset it and a local hall starts its own Redis."
    try:
        connection = Connection(url)
    except InputError as error:
        return Check("redis", False, str(error), fix)
    try:
        risks = connection.risks()
    except Exception as error:
        detail = connection.explain(error) or f"{connection.shown_url} answers: {error}"
        return Check("redis", False, detail, fix)
    return Check("redis", True, ". ".join([f"{connection.shown_url} answers", *risks]))


def _sandbox() -> Check:
    sandbox = Sandbox.detect()
    if sandbox.available:
        return Check("sandbox", True, "bubblewrap works")
    effect = "House bots and local files still run, with your own rights. Submitted bots don't."
    return Check("sandbox", False, sandbox.why_not, f"{effect}\n{_sandbox_fix()}")


def _sandbox_fix() -> str:
    if sys.platform != "linux":
        return "For submitted bots, run the workers on Linux: a virtual machine or a container."
    bubblewrap = installed_program(("bwrap",), "bubblewrap")
    if bubblewrap is None:
        return "Install it: apt install bubblewrap, or dnf install bubblewrap."
    if any(mark.exists() for mark in _CONTAINER_MARKS) or "KUBERNETES_SERVICE_HOST" in os.environ:
        return (
            "In a container, run as a user other than root, and let it make namespaces:\n"
            "--security-opt seccomp=unconfined --security-opt apparmor=unconfined"
            " --security-opt systempaths=unconfined\n"
            "On Ubuntu 24.04 and later, load deploy/apparmor/turnhall, and give apparmor=turnhall."
        )
    if _APPARMOR_SWITCH.exists() and _APPARMOR_SWITCH.read_text().strip() == "1":
        # A profile for bubblewrap itself would free it for every user of the machine.
        command = Path(sys.executable).with_name("turnhall")
        command = (command if command.exists() else Path(sys.argv[0])).resolve()
        profile = f'abi <abi/4.0>, profile turnhall "{command}" flags=(unconfined) {{ userns, }}'
        return (
            "AppArmor (Ubuntu 24.04 and later) denies the sandbox its namespaces. "
            f"Allow them to whoever can run {command}:\n"
            f"echo {shlex.quote(profile)} | sudo tee /etc/apparmor.d/turnhall\n"
            "sudo apparmor_parser -r /etc/apparmor.d/turnhall"
        )
    return (
        "It needs Linux 5.14, bubblewrap 0.8, util-linux, and user namespaces"
        " (sysctl user.max_user_namespaces above 0)."
    )


def _tool(tool: str) -> Check:
    if found := find_tool(tool):
        return Check(tool, True, str(found))
    return Check(tool, False, "not found", f"For bots that need it, install {TOOLS[tool].install}.")


def _cores() -> Check:
    return Check("cores", True, f"{cores()}, and a game at a time on each")
