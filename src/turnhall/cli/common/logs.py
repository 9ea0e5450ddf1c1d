"""How a server's processes log: a line of text, or with TURNHALL_LOG_FORMAT=json, of JSON."""

import json
import logging
import os
from datetime import UTC, datetime

from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.runtime.addresses import without_secrets

# What a call may add through `extra`.
_FIELDS = ("match", "tournament", "bot", "worker")
_LEVELS = ("debug", "info", "warning", "error")


class _Lines(logging.Formatter):
    def __init__(self, role: str, as_json: bool) -> None:
        super().__init__()
        self._role = role
        self._as_json = as_json

    def format(self, record: logging.LogRecord) -> str:
        time = datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds")
        level, message = record.levelname.lower(), without_secrets(record.getMessage())
        fields = {name: value for name in _FIELDS if (value := getattr(record, name, ""))}
        trace = without_secrets(self.formatException(record.exc_info)) if record.exc_info else ""
        if self._as_json:
            line = {"time": time, "level": level, "role": self._role, "message": message, **fields}
            return json.dumps(line | ({"trace": trace} if trace else {}), ensure_ascii=False)
        named = "".join(f" {name}={value}" for name, value in fields.items())
        # Indented, so that nobody's text can pose as a line of its own.
        text = f"{message}{named}\n{trace}".rstrip().replace("\n", "\n    ")
        return printable(f"{time} {level} {self._role}: {text}")


def _setting(variable: str, choices: tuple[str, ...], default: str) -> str:
    value = os.environ.get(variable, "").lower() or default
    if value not in choices:
        raise InputError(f'{variable} is "{value}". It must be one of: {", ".join(choices)}.')
    return value


def set_up_logs(role: str) -> None:
    as_json = _setting("TURNHALL_LOG_FORMAT", ("text", "json"), "text") == "json"
    level = _setting("TURNHALL_LOG_LEVEL", _LEVELS, "info").upper()
    handler = logging.StreamHandler()
    handler.setFormatter(_Lines(role, as_json))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    logging.captureWarnings(True)
    for package in ("turnhall", "turnhall_services", "turnhall_workers"):
        logging.getLogger(package).setLevel(level)
