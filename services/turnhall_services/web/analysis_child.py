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


def main(most_s: int) -> None:
    # The alarm ends this process even if the site has died meanwhile.
    signal.alarm(most_s)
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    # Bots on the same machine are on the clock.
    os.nice(10)
    record, word_lists = msgspec.json.decode(
        sys.stdin.buffer.read(), type=tuple[Record, dict[str, str]]
    )
    moves = [
        msgspec.structs.asdict(judged)
        | {"number": number, "best": [{"move": m, "value": value} for m, value in judged.best]}
        for number, judged in enumerate(analyse_record(record, lambda h: Path(word_lists[h])), 1)
    ]
    sys.stdout.buffer.write(msgspec.json.encode({"moves": moves}))


if __name__ == "__main__":
    main(int(sys.argv[1]))
