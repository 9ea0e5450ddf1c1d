"""Analyses one record: the job on standard input, JSON on standard output, seconds as argument."""

import os
import resource
import signal
import sys
from pathlib import Path

import msgspec

from turnhall.matches.record import Record
from turnhall.records.analysis import analyse_record
from turnhall.runtime.limits import MB

_MAX_MEMORY = 1024 * MB


def main(timeout_s: int) -> None:
    # The alarm ends this process even if the site has died meanwhile.
    signal.alarm(timeout_s)
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    # Bots on this machine are being timed, so they get the CPU first.
    os.nice(10)
    record, files = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Record, dict[str, str]])
    moves = [
        msgspec.structs.asdict(judged)
        | {"number": number, "best": [{"move": m, "value": value} for m, value in judged.best]}
        for number, judged in enumerate(analyse_record(record, lambda h: Path(files[h])), 1)
    ]
    sys.stdout.buffer.write(msgspec.json.encode({"moves": moves}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
