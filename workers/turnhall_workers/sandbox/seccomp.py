"""The system calls that a sandboxed program is denied, as a seccomp filter.

Namespaces do the isolating. This filter keeps true the three things that the runner relies on:
one signal to a process group stops the whole program, it stays on its worker's core, and its
memory can be counted. It also closes kernel interfaces that no bot needs.
"""

import errno
import struct
from functools import cache
from typing import NamedTuple

# AUDIT_ARCH_* for each machine. Their order is that of `_Rule.numbers`.
MACHINES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}

_PRETEND = 0  # Reports success and does nothing, so that ordinary programs carry on.
_SIGCONT = 18
_ALL_BITS = 0xFFFFFFFF


class _Argument(NamedTuple):
    """Holds when an argument's low 32 bits, masked, are among `values` (or not, if `unless`)."""

    position: int
    values: tuple[int, ...]
    mask: int = _ALL_BITS
    unless: bool = False


class _Rule(NamedTuple):
    name: str
    numbers: tuple[int, int]
    error: int
    when: _Argument | None = None


_RULES = (
    # Leaving the process group or the core.
    _Rule("setsid", (112, 157), _PRETEND),
    _Rule("setpgid", (109, 154), _PRETEND),
    _Rule("sched_setaffinity", (203, 122), _PRETEND),
    # Arranging to be woken while suspended.
    _Rule("kill", (62, 129), errno.EPERM, _Argument(1, (_SIGCONT,))),
    _Rule("tkill", (200, 130), errno.EPERM, _Argument(1, (_SIGCONT,))),
    _Rule("tgkill", (234, 131), errno.EPERM, _Argument(2, (_SIGCONT,))),
    _Rule("rt_sigqueueinfo", (129, 138), errno.EPERM, _Argument(1, (_SIGCONT,))),
    _Rule("rt_tgsigqueueinfo", (297, 240), errno.EPERM, _Argument(2, (_SIGCONT,))),
    _Rule("pidfd_send_signal", (424, 424), errno.EPERM, _Argument(1, (_SIGCONT,))),
    _Rule("fcntl F_SETSIG", (72, 25), errno.EPERM, _Argument(1, (10,))),
    _Rule("prctl PR_SET_PDEATHSIG", (157, 167), _PRETEND, _Argument(0, (1,))),
    _Rule("clone's exit signal", (56, 220), errno.EPERM, _Argument(0, (_SIGCONT,), 0xFF)),
    # These two take their signal in a structure, which a filter can't read. C libraries and
    # timeout(1) fall back to clone and alarm.
    _Rule("clone3", (435, 435), errno.ENOSYS),
    _Rule("timer_create", (222, 107), errno.ENOSYS),
    _Rule("mq_open", (240, 180), errno.ENOSYS),
    _Rule("ptrace", (101, 117), errno.EPERM),
    _Rule("process_vm_writev", (311, 271), errno.EPERM),
    # Memory that can outlive its mapping, and so shows in no process's count.
    _Rule("mmap MAP_SHARED|MAP_ANONYMOUS", (9, 222), errno.ENOMEM, _Argument(3, (0x21,), 0x21)),
    _Rule("memfd_create", (319, 279), errno.ENOMEM),
    _Rule("memfd_secret", (447, 447), errno.ENOMEM),
    _Rule("shmget", (29, 194), errno.ENOMEM),
    _Rule("msgget", (68, 186), errno.ENOMEM),
    _Rule("semget", (64, 190), errno.ENOMEM),
    # Not confined by namespaces, or a large surface for nothing. Sockets may be AF_UNIX,
    # AF_INET, AF_INET6 or AF_NETLINK; AF_VSOCK, for one, would reach a virtual machine's host.
    _Rule("socket", (41, 198), errno.EAFNOSUPPORT, _Argument(0, (1, 2, 10, 16), unless=True)),
    _Rule("io_uring_setup", (425, 425), errno.ENOSYS),
    _Rule("perf_event_open", (298, 241), errno.ENOSYS),
    _Rule("bpf", (321, 280), errno.ENOSYS),
    _Rule("userfaultfd", (323, 282), errno.ENOSYS),
    _Rule("add_key", (248, 217), errno.ENOSYS),
    _Rule("request_key", (249, 218), errno.ENOSYS),
    _Rule("keyctl", (250, 219), errno.ENOSYS),
    _Rule("syslog", (103, 116), errno.EPERM),
)

# Classic BPF, and the offsets in `struct seccomp_data`.
_LOAD, _AND, _IF_EQUAL, _IF_AT_LEAST, _RETURN = 0x20, 0x54, 0x15, 0x35, 0x06
_NUMBER, _ARCHITECTURE, _ARGUMENTS = 0, 4, 16
_ALLOW, _FAIL_WITH = 0x7FFF0000, 0x00050000
_X32_CALLS = 0x40000000


def _step(code: int, operand: int, skip_if_true: int = 0, skip_if_false: int = 0) -> bytes:
    return struct.pack("=HBBI", code, skip_if_true, skip_if_false, operand)


def _verdict(rule: _Rule) -> list[bytes]:
    deny, allow = _step(_RETURN, _FAIL_WITH | rule.error), _step(_RETURN, _ALLOW)
    if rule.when is None:
        return [deny]
    position, values, mask, unless = rule.when
    return [
        _step(_LOAD, _ARGUMENTS + 8 * position),
        _step(_AND, mask),
        *(_step(_IF_EQUAL, value, len(values) - index) for index, value in enumerate(values)),
        *([deny, allow] if unless else [allow, deny]),
    ]


@cache
def compile_filter(machine: str) -> bytes:
    """Return the program that `bwrap --seccomp` reads."""
    column = list(MACHINES).index(machine)
    # A 32-bit call has other numbers, and would slip past every rule.
    no_such_call = _step(_RETURN, _FAIL_WITH | errno.ENOSYS)
    steps = [
        _step(_LOAD, _ARCHITECTURE),
        _step(_IF_EQUAL, MACHINES[machine], 1),
        no_such_call,
        _step(_LOAD, _NUMBER),
        _step(_IF_AT_LEAST, _X32_CALLS, 0, 1),
        no_such_call,
    ]
    for rule in _RULES:
        verdict = _verdict(rule)
        steps += [_step(_IF_EQUAL, rule.numbers[column], 0, len(verdict)), *verdict]
    return b"".join([*steps, _step(_RETURN, _ALLOW)])
