"""Stated limits. An operator changes one with TURNHALL_LIMIT_<NAME>, in the unit of its name."""

import os

from turnhall.errors import InputError

KB = 1024
MB = 1024 * KB
DAY_MS = 24 * 3600 * 1000

DEFAULTS = {
    "upload_mb": 64,
    "unpacked_mb": 256,
    "upload_files": 10_000,
    "build_seconds": 120,
    "bot_memory_mb": 512,
    "bot_processes": 64,
    "bot_tmp_mb": 64,
    "bot_start_ms": 10_000,
    "bot_line_kb": 64,
    "bot_log_kb": 64,
    "idle_bots_mb": 1024,
    "game_call_seconds": 10,
    "document_mb": 4,
    "word_list_mb": 64,
    "results_mb": 256,
    "rated_players": 5000,
    "tournament_bots": 1024,
    "tournament_games": 10_000_000,
    "name_characters": 64,
    "announcement_characters": 4000,
    "description_kb": 16,
    "author_storage_mb": 1024,
    "author_versions": 500,
    "author_experiments": 2,
    "experiment_games": 200_000,
    "experiment_days": 30,
    "submissions_per_minute": 20,
    "writes_per_minute": 120,
    "guest_matches_per_minute": 10,
    "password_guesses_per_minute": 10,
    "sign_ins_per_minute": 600,
    "sign_ups_per_hour": 300,
    "session_days": 30,
    "password_link_days": 14,
    "download_games": 100_000,
    "archive_days": 7,
    "ladder_recent_games": 10_000,
    "stall_seconds": 15,
    "file_store_seconds": 10,
    "log_days": 30,
    "idle_match_days": 7,
    "friendly_days": 90,
    "reconnect_seconds": 30,
}
_OFF_AT_ZERO = ("author_experiments",)


def limit(name: str) -> int:
    """Return the limit in force."""
    variable = f"TURNHALL_LIMIT_{name.upper()}"
    given = os.environ.get(variable)
    if not given:
        return DEFAULTS[name]
    may_be_off = name in _OFF_AT_ZERO
    if not (given.isascii() and given.isdigit() and (int(given) > 0 or may_be_off)):
        least = "" if may_be_off else " above 0"
        raise InputError(f'{variable} is "{given}". It must be a whole number{least}.')
    return int(given)


def check_limits() -> None:
    """For a role's start: a bad value would otherwise show only when some call needs it."""
    for name in DEFAULTS:
        limit(name)
