"""What a server needs of Redis, checked at its start: its version, its mode and a user's rights."""

from collections.abc import Mapping
from typing import Any

import redis

from turnhall.errors import InputError
from turnhall.runtime.broker import MIN_REDIS_VERSION, QUEUE
from turnhall.runtime.redis_address import RedisAddress
from turnhall_services.store import keys

SERVER_RIGHTS = (
    f"~{keys.PREFIX}* ~{QUEUE} resetchannels &{keys.signal(0, '*')} +@all -@dangerous +info +keys"
)

# Something of each category of commands, on each kind of key. They are queued, and never run.
_TRIALS = (
    *("GET {key}", "SET {key} 1", "DEL {key}", "UNLINK {key}", "EXISTS {key}", "EXPIRE {key} 1"),
    *("HGET {key} 1", "HSET {key} 1 1", "LRANGE {key} 0 0", "RPUSH {key} 1", "SMEMBERS {key}"),
    *("SADD {key} 1", "ZRANGE {key} 0 0", "ZADD {key} 1 1", "GETBIT {key} 0", "SETBIT {key} 0 1"),
    *("SCAN 0", "TIME", "PING", "EVALSHA 0 0", "SCRIPT LOAD 0", "SCRIPT EXISTS 0"),
    *("PUBLISH {channel} 1", "SUBSCRIBE {channel}", "LLEN {queue}", "LPUSH {queue} 1"),
)


def check_kind(address: RedisAddress, info: Mapping[bytes, bytes]) -> None:
    """`info` is INFO's. Valkey gives the version of Redis that it stands in for."""
    where, version = f"Redis at {address}", info.get(b"redis_version", b"").decode()
    if (major := version.partition(".")[0]).isdigit() and int(major) < MIN_REDIS_VERSION:
        raise InputError(
            f"{where} has version {version}. Turnhall needs Redis {MIN_REDIS_VERSION} or later, "
            "or Valkey."
        )
    mode = info.get(b"redis_mode") or info.get(b"server_mode")
    if mode == b"cluster":
        raise InputError(f"{where} is a Redis Cluster. Turnhall needs one with cluster mode off.")
    if mode == b"sentinel":
        raise InputError(
            f"{where} is a Sentinel. Name it as redis+sentinel://:PASSWORD@HOST:26379/MASTER."
        )


def check_rights(address: RedisAddress, socket: Any) -> None:
    """Redis checks the rights to a command as it queues it in a transaction."""
    names = {"key": keys.PROBE, "queue": QUEUE, "channel": keys.signal(address.db, "work")}
    # By themselves, since the trials would be run if there were no transaction.
    for command in (("WATCH", keys.PROBE), ("MULTI",)):
        socket.send_command(*command)
        socket.read_response()
    denied = []
    for trial in _TRIALS:
        socket.send_command(*(words := trial.format(**names).split()))
        try:
            socket.read_response()
        except redis.ResponseError as error:
            if address.is_denial(error):
                denied.append(" ".join(word for word in words if not word.isdigit()))
    if denied:
        more = f", and {len(denied) - 3} more" if len(denied) > 3 else ""
        raise missing_right(address, f"it may not {', '.join(denied[:3])}{more}")


def missing_right(address: RedisAddress, denial: str) -> InputError:
    return InputError(
        f"Redis at {address} denies this server a right: {denial.rstrip('.')}. "
        f'Give its user "{SERVER_RIGHTS}".'
    )
