"""Analyses one record: the job on standard input, JSON on standard output, seconds as argument."""

import os
import resource
import signal
import sys
from pathlib import Path

import msgspec

from turnhall.matches.audit import referee_record
from turnhall.matches.record import Record
from turnhall.records.analysis import analyse_replayed, analysis_json
from turnhall.runtime.limits import MB

_MAX_MEMORY = 1024 * MB


def main(timeout_s: int) -> None:
    # The alarm ends this process even if the site has died meanwhile.
    signal.alarm(timeout_s)
    resource.setrlimit(resource.RLIMIT_DATA, (_MAX_MEMORY, _MAX_MEMORY))
    # Bots on this machine are being timed, so they get the CPU first.
    os.nice(10)
    record, files = msgspec.json.decode(sys.stdin.buffer.read(), type=tuple[Record, dict[str, str]])
    replayed = referee_record(record, lambda file_hash: Path(files[file_hash]))
    analysis = analysis_json(replayed.verdict, analyse_replayed(replayed))
    sys.stdout.buffer.write(msgspec.json.encode(analysis))


if __name__ == "__main__":
    main(int(sys.argv[1]))
