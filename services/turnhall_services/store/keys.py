"""Every Redis key. The Lua scripts build the same names, so change both together.

Users' text is never part of a key: it is a field, a member, or goes through `digest`.
A backup takes a new key whole. If it can be large and is often written, see lua/cut.lua.
"""

import hashlib

PREFIX = "th:"

FORMAT = PREFIX + "format"
UPGRADE_LOCK = PREFIX + "upgrade-lock"
PROBE = PREFIX + "probe"  # written only to see that Redis takes writes
STATS = PREFIX + "stats"  # hash: counter -> count

USERS = PREFIX + "users"  # hash: folded name -> User
TOKENS = PREFIX + "tokens"  # hash: the hash of a token or a session -> folded name
USER_NAMES = PREFIX + "user-names"  # hash: a name as it reads -> folded name
LINKS = PREFIX + "links"  # hash: a one-time link's hash -> folded name
IDENTITIES = PREFIX + "identities"  # hash: User.identity -> folded name
NAME_CHANGES = PREFIX + "name-changes"  # hash: id -> NameChange, while it is unfinished
NAMES_EDITION = PREFIX + "names-edition"  # a count; see name_changes.py

BOTS = PREFIX + "bots"  # sorted set of "OWNER/NAME"
CHECK_OUTPUTS = PREFIX + "check-outputs"  # hash: version -> text
CHECK_FAILURES = PREFIX + "check-failures"  # hash: version -> our own failures to check it
UNCHECKED = PREFIX + "unchecked"  # sorted set of versions that await their check, by upload time
RECEIVING = PREFIX + "receiving"  # sorted set of "OWNER/RANDOM": uploads not yet made versions
PRIVATE_VERSIONS = PREFIX + "private-versions"  # sorted set, by when last uploaded
FILES = PREFIX + "files"  # sorted set of "SHELF/HASH", by when to see if anything still uses it
AUDIT = PREFIX + "audit"  # list of AuditEntry, for what belongs to no tournament

TOURNAMENTS = PREFIX + "tournaments"  # sorted set of ids, by creation time
LISTED = PREFIX + "listed"  # the same without the experiments, which are many and private
TOURNAMENT_NAMES = PREFIX + "tournament-names"  # hash: name -> newest id
RESUMABLE = PREFIX + "resumable"  # hash: resume key -> id
RUNNING = PREFIX + "running"  # set of ids
ENTRY_DEADLINES = PREFIX + "entry-deadlines"  # sorted set of ids
EXPERIMENTS = PREFIX + "experiments"  # sorted set of ids, by last change
UNARCHIVED = PREFIX + "unarchived"  # sorted set of the ids that await archiving, by their end
DELETED = PREFIX + "deleted"  # set of the ids of deleted tournaments whose files are still there
HELD = PREFIX + "held"  # hash: "CLASS", "CLASS:OWNER" or "CLASS:OWNER:ITEM" -> slots held
NEEDS = PREFIX + "needs"  # hash: a waiting event or version -> the needs of its line
USED = PREFIX + "used"  # hash: class -> the slots' time that it has had, weighted
LEASES = PREFIX + "leases"  # sorted set of tokens, by expiry
WORKERS = PREFIX + "workers"  # hash: name -> Worker
LIVE = PREFIX + "live"  # sorted set of match ids, by last move
MOVE_DEADLINES = PREFIX + "move-deadlines"  # sorted set of parked match ids

CONTESTS = PREFIX + "contests"  # sorted set of names, by creation time
UNSETTLED = PREFIX + "unsettled"  # set of the contests that may have tournaments to create

JOURNAL = PREFIX + "journal"  # list of "KEY MEMBER": what was added while a backup is read

RULESETS = PREFIX + "rulesets"  # hash: id -> Ruleset, for those with a leaderboard
RULESET_NAMES = PREFIX + "ruleset-names"  # hash: name -> the first id to have it
RULESET_GAMES = PREFIX + "ruleset-games"  # hash: id -> rated games


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:32]


def signal(db: int, topic: str) -> str:
    """A channel's name. Channels belong to no database, so the name tells halls apart."""
    return f"{PREFIX}signal:{db}:{topic}" if db else f"{PREFIX}signal:{topic}"


def tournament(tournament_id: str, part: str = "") -> str:
    """With no part, a hash of what the scripts read: revision, state, share, needs, game_ms, rated,
    withdrawn, dropped, has_takes, overloaded_games and overloaded_ms; and with games_per_hour,
    released and due_ms.

    | part       | type   | holds                                                   |
    | document   | string | the Tournament                                          |
    | audit      | list   | AuditEntry                                              |
    | blocks     | list   | the schedule's blocks, as opened                        |
    | queue      | list   | spans of unclaimed games; see spans.py                  |
    | begun      | hash   | number -> rematch, for unfinished games that have a past |
    | parked     | set    | matches that wait for an external seat                  |
    | failures   | hash   | "match:moves" -> our own failures at that point         |
    | done       | bitmap | counted game numbers                                    |
    | takes      | hash   | number -> the take that counts, where that is not 0     |
    | records    | hash   | "17", or "17r1" for its first rematch -> packed MoveLog  |
    | results    | list   | flags and Result, in the order counted                  |
    | by:ENTRANT | list   | the same, for one entrant                               |
    | tally      | string | the results folded, as of its end or its last archiving |
    | deals      | hash   | deal -> "games sum", while half played                  |
    | seen-games | set    | fingerprints, to notice repeats; seen-deals likewise    |

    Archiving takes the heads of results, by:ENTRANT and a ladder's blocks, and their records:

    | archive:segments | list | the file of each segment; see segments.py                      |
    | archive:LIST     | list | which segments have LIST's items; see lua/archive_index.lua    |
    | archive:numbers  | hash | game number // 1000 -> "SEGMENT LOWEST HIGHEST," for each      |
    | format-1-files   | set  | the numbered files of records that format 1 archived           |
    | seen-*:packed    | hash | the set's older members; see lua/fingerprints.lua              |

    In `failures` and CHECK_FAILURES, a field that ends in ":expired" counts expired leases apart.
    """
    return f"{PREFIX}t:{tournament_id}:{part}" if part else f"{PREFIX}t:{tournament_id}"


TOURNAMENT_PARTS = (
    *("", "document", "audit", "blocks", "queue", "begun", "parked", "failures", "done"),
    *("records", "results", "tally", "deals", "seen-games", "seen-deals", "takes"),
    *("archive:segments", "archive:results", "archive:blocks", "archive:numbers"),
    *("seen-games:packed", "seen-deals:packed", "format-1-files"),
)
ENTRANT_PARTS = ("by:{}", "archive:by:{}")


def contest(name: str) -> str:
    """A hash: document, revision."""
    return f"{PREFIX}contest:{digest(name.casefold())}"


def match(match_id: str) -> str:
    """A hash for a match in play: count, scores, since, remote, delivered, lag:SEAT."""
    return f"{PREFIX}m:{match_id}"


def match_log(match_id: str) -> str:
    """A list with one MoveLog for each stored batch."""
    return f"{PREFIX}m:{match_id}:log"


def lease(token: str) -> str:
    """A hash: worker, abilities, share, needs, since, charged; and check, or tournament, first,
    stop, spans, withdrawn and off:NUMBER.
    """
    return f"{PREFIX}lease:{token}"


def failed_on(subject: str) -> str:
    """A set, for a while: the workers on which a match or a version's check has failed."""
    return f"{PREFIX}failed-on:{digest(subject)}"


def bot(owner_and_name: str, part: str) -> str:
    """Parts: versions (list), tournaments (sorted set), rulesets (set), history:RULESET (list)."""
    return f"{PREFIX}bot:{digest(owner_and_name)}:{part}"


def remote(version: str, part: str) -> str:
    """Parts: turns (sorted set of match ids), and connection, polling, playing (strings)."""
    return f"{PREFIX}remote:{digest(version)}:{part}"


def ruleset(ruleset_id: str, part: str) -> str:
    """Parts: tournaments (set), seen-deals (set), seen-deals:packed, and totals (hash).

    In totals, "folded" holds the ended tournaments' evidence, and each other field is the id of one
    that is not in it yet. If the key is deleted, it is worked out again from `tournaments`.

    The jury adds edition (string), a count of its changes, and doubted (set); see corrections.py.
    """
    return f"{PREFIX}ruleset:{ruleset_id}:{part}"


def usage(user: str) -> str:
    """A hash: versions."""
    return f"{PREFIX}usage:{digest(user)}"


def stored(user: str) -> str:
    """A hash: "SHELF/HASH" -> bytes, of the files that the user is charged for."""
    return f"{PREFIX}stored:{digest(user)}"


def released(user: str) -> str:
    """The same, of the files that the user has deleted and that are not yet collected."""
    return f"{PREFIX}released:{digest(user)}"


def file(name: str, part: str) -> str:
    """Parts: holders (set of versions and events), payers (set), pieces (list), lock."""
    return f"{PREFIX}file:{name}:{part}"


def experiments(user: str, part: str) -> str:
    """Parts: all (sorted set of ids, by creation time), running (set)."""
    return f"{PREFIX}experiments:{digest(user)}:{part}"


def share(work_class: str, owner: str) -> str:
    """Not a key: it names one owner's part of a class of work. See lua/shares.lua."""
    return f"{work_class}:{digest(owner)}"


def lines(work_class: str) -> str:
    """A set: the needs of each line in which some of the class's work waits."""
    return f"{PREFIX}lines:{work_class}"


def waiting(path: str, needs: str) -> str:
    """A sorted set, in the order of turns: a class's owners, or a share's events or versions."""
    return f"{PREFIX}waiting:{path}/{needs}"


def rate(user: str, kind: str) -> str:
    return f"{PREFIX}rate:{kind}:{digest(user)}"


def sign_in_step(secret: str) -> str:
    """For a few minutes: a sign-in that is away at the provider, or awaits its new user's name."""
    return f"{PREFIX}sign-in:{digest(secret)}"


def request(request_key: str) -> str:
    return f"{PREFIX}request:{digest(request_key)}"


def view(name: str) -> str:
    """A hash: stamp, data, cost_ms, made_ms. It can always be computed again."""
    return f"{PREFIX}view:{name}"
