"""Checks each placement, score and total of a GCG game with the rules library.

A GCG file is a scorer's account, with partial racks and its own ways to settle a challenge and the
end. So it is checked event by event on a board, and not played as a match.
"""

from collections import Counter
from collections.abc import Callable

from msgspec.structs import replace

from turnhall.gamekit import Fault, Refusal, Ruling, ScoreLine, Verdict
from turnhall.games.words.engine.analysis import GCG_WITHDRAWAL
from turnhall.games.words.gcg.reader import Event, GcgGame
from turnhall.games.words.rules.notation import Placement, parse_move
from turnhall.games.words.rules.options import Rules
from turnhall.games.words.rules.placement import Laid, lay, new_tiles, rack_tiles
from turnhall.games.words.rules.racks import off_the_board
from turnhall.games.words.rules.scoring import score

_MAX_NOTICES = 50


class GcgReferee:
    """`missing` picks out the words that a lexicon lacks. Without it, none is looked up."""

    def __init__(
        self, game: GcgGame, rules: Rules, missing: Callable[[list[str]], list[str]] | None
    ) -> None:
        self._game = game
        self._rules = rules
        self._missing = missing
        self._board = rules.layout.empty_board
        self._played: frozenset[str] = frozenset()
        self._scores = (0,) * len(game.players)
        self._withdrawable: tuple[Ruling, str, frozenset[str]] | None = None
        self._last_turn: int | None = None
        self._has_ended = False
        self._counted: set[tuple[int, str]] = set()
        self._notices = list(game.notices)
        self._checks_racks = True
        self._is_dry_run = False
        """A dry run refuses no wrong rack or score, and counts the placements that have one."""
        self._placements_off_rack = self._placements_misscored = 0
        self.boards: list[str] = []
        """The board before each event that has been accepted."""

    def verdict(self, name: str) -> Verdict:
        verdict = Verdict(game=name, players=self._game.players, rulings=[], scores=())
        for index, event in enumerate(self._game.events):
            board = self._board
            try:
                verdict.rulings.append(self._rule_on(event, index))
            except Refusal as refusal:
                message = f"line {event.line}: {refusal.message}"
                if not self._is_dry_run:
                    message += self._other_rules_hint(refusal)
                verdict.error = Fault(index + 1, refusal.reason, refusal.rule, message)
                break
            self.boards.append(board)
            self._scores = verdict.rulings[-1].scores
        if (more := len(self._notices) - _MAX_NOTICES) > 1:
            self._notices[_MAX_NOTICES:] = [f"and {more:,} more notices."]
        verdict.scores, verdict.notices = self._scores, self._notices
        verdict.skipped = () if self._missing else ("the dictionary",)
        if not self._checks_racks:
            verdict.skipped += ("the rack checks",)
        if self._has_ended:
            top = max(self._scores)
            verdict.winners = [seat for seat, total in enumerate(self._scores) if total == top]
            verdict.reason, verdict.rule = "racks_counted", "W18"
        return verdict

    def _other_rules_hint(self, refusal: Refusal) -> str:
        """A sentence to append if the file seems to be of another game, else ""."""
        if self._game.variant:
            return f' The file says "{self._game.variant}": give its rules with --game.'
        tile_set, events = self._rules.tiles, self._game.events
        written = set(tile_set.read_rack("".join(event.rack + event.tiles for event in events)))
        advice = "If it is a game with other tiles or another board, give its rules with --game."
        if foreign := sorted(filter(str.isalpha, written.difference(tile_set.letters))):
            return f" The file has letters that the tiles lack: {' '.join(foreign[:8])}. {advice}"
        if refusal.reason == "WRONG_SCORE":
            placements = sum(event.kind == "placement" for event in events)
            # A scorer slips now and then, but not at every fourth move.
            if (wrong := self._dry_run()._placements_misscored) > max(1, placements // 4):
                return f" The scores of {wrong} of its {placements} placements differ. {advice}"
        return ""

    def _dry_run(self) -> "GcgReferee":
        dry_run = GcgReferee(self._game, self._rules, None)
        dry_run._is_dry_run, dry_run._checks_racks = True, False
        dry_run.verdict("")
        return dry_run

    def _rule_on(self, event: Event, index: int) -> Ruling:
        if event.kind in ("placement", "pass", "exchange"):
            self._take_turn(event)
        ruling = self._ruling(event, index)
        if self._is_dry_run:
            is_misscored = event.points not in (None, ruling.points)
            self._placements_misscored += is_misscored and event.kind == "placement"
            return ruling
        written = f"{event.coordinate} {event.tiles}" if event.coordinate else ruling.move
        # Old championship records write a withdrawal as +0, and lower only the total.
        is_in_total = event.kind == "withdrawal" and event.points == 0 and event.total is not None
        if event.points not in (None, ruling.points) and not is_in_total:
            message = f"{written}: recorded {event.points}, computed {ruling.points}."
            raise Refusal("WRONG_SCORE", ruling.rule, message)
        total = ruling.scores[event.seat]
        if event.total is not None and event.total != total:
            message = f"the total after {written}: recorded {event.total}, computed {total}."
            raise Refusal("WRONG_SCORE", ruling.rule, message)
        self._has_ended |= event.kind == "last rack"
        return ruling

    def _take_turn(self, event: Event) -> None:
        if self._has_ended and event.kind != "pass":
            raise Refusal("GAME_OVER", "G1", "the racks have been counted, so the game is over.")
        if event.seat == self._last_turn:
            self._notice(event, "the same player moves twice running; a lost turn is assumed.")
        self._last_turn, self._withdrawable = event.seat, None

    def _ruling(self, event: Event, index: int) -> Ruling:
        points = event.points or 0
        match event.kind:
            case "placement":
                return self._place(event, index)
            case "pass":
                return self._simple(event, "pass", "passed", "W6")
            case "exchange":
                if not event.tiles.isdigit() and self._lacking(event.rack, event.tiles):
                    self._notice(event, "the tiles exchanged are not all on the rack.")
                return self._simple(event, f"exchange {event.tiles}", "exchanged", "W6")
            case "withdrawal":
                return self._withdraw(event)
            case "challenge":
                return self._simple(event, "(challenge)", "stands", "W15", points, "a challenge")
            case "time":
                return self._simple(event, "(time)", "penalised", "GCG", points, "overtime")
            case "last rack":
                points, label = self._last_rack_points(event), f"the tiles {event.tiles}"
                return self._simple(event, f"({event.tiles})", "counted", "W18", points, label)

    def _simple(
        self, event: Event, move: str, outcome: str, rule: str, points: int = 0, label: str = ""
    ) -> Ruling:
        scores = tuple(s + points * (seat == event.seat) for seat, s in enumerate(self._scores))
        lines = (ScoreLine(event.seat, points, rule, label),) if points else ()
        return Ruling(event.seat, move, move, points, outcome, rule, scores, lines)

    def _place(self, event: Event, index: int) -> Ruling:
        laid = self._lay(event, index)
        scored = score(self._rules, laid, event.seat, self._played)
        words = [word.word for word in scored.words]
        self._look_up(event, index, words)
        ruling = self._simple(event, laid.move, "played", "W8", scored.points)
        ruling = replace(ruling, lines=scored.lines, words=scored.words)
        self._withdrawable = (ruling, self._board, self._played)
        self._board, self._played = laid.board, self._played.union(words)
        return ruling

    def _lay(self, event: Event, index: int) -> Laid:
        rules = self._rules
        spelled, dotted = _without_brackets(event.tiles)
        placement = parse_move(f"{event.coordinate} {spelled}")
        assert isinstance(placement, Placement)
        tiles = new_tiles(rules, self._board, placement)
        new_tiles(rules, self._board, replace(placement, word=dotted))
        needed = rack_tiles(rules.tiles, tiles)
        if len(needed) > rules.rack_size:
            message = f"{spelled} takes {len(needed)} tiles; a rack holds {rules.rack_size}."
            raise Refusal("NOT_ON_RACK", "W2", message)
        if lacking := self._lacking(event.rack, needed):
            message = f"{spelled} takes {needed}, but the rack {event.rack} lacks {lacking}."
            self._note_wrong_rack(event, index, message)
        supply = off_the_board(rules.tiles, self._board)
        # Real games have been played with faulty sets, and their results stand.
        if extra := [tile for tile in sorted(set(needed)) if needed.count(tile) > supply[tile]]:
            self._notice(event, f"the board now has more of {', '.join(extra)} than a set holds.")
        return lay(rules, self._board, tiles, placement.down)

    def _note_wrong_rack(self, event: Event, index: int, message: str) -> None:
        if self._is_withdrawn(index):
            # Annotators save a filler rack for a play that is challenged off.
            self._notice(event, f"{message} The move is withdrawn, so the rack is not heeded.")
            return
        # Quackle saves the rack that it dealt at random when the scorer types only the move.
        if self._checks_racks and self._dry_run()._placements_off_rack < 2:
            raise Refusal("NOT_ON_RACK", "W2", message)
        self._checks_racks = False
        self._placements_off_rack += 1
        self._notice(event, message)

    def _is_withdrawn(self, index: int) -> bool:
        return any(event.kind == "withdrawal" for event in self._game.events[index + 1 : index + 2])

    def _lacking(self, rack: str, tiles: str) -> str:
        """The tiles that can't have come from the rack, whose unlisted tiles may be anything."""
        known = self._rules.tiles.fold(rack).replace("_", "")
        unlisted = "".join((Counter(tiles) - Counter(known)).elements())
        return unlisted if len(unlisted) > max(0, self._rules.rack_size - len(known)) else ""

    def _look_up(self, event: Event, index: int, words: list[str]) -> None:
        if self._missing is None:
            return
        missing = self._missing(words)
        if not missing or self._is_withdrawn(index):
            return
        message = f"the lexicon lacks {', '.join(missing)}, and the move was not withdrawn."
        if self._rules.checking == "automatic":
            advice = "If unchallenged words may stand, add --rule checking=challenge."
            raise Refusal("NOT_A_WORD", "W14", f"{message} {advice}")
        self._notice(event, message)

    def _withdraw(self, event: Event) -> Ruling:
        if self._withdrawable is None or self._withdrawable[0].seat != event.seat:
            message = "a withdrawal must follow that player's own placement."
            raise Refusal("NOTHING_TO_CHALLENGE", "W15", message)
        placed, self._board, self._played = self._withdrawable
        self._withdrawable = None
        return self._simple(
            event, GCG_WITHDRAWAL, "withdrawn", "W14", -placed.points, f"{placed.move} withdrawn"
        )

    def _last_rack_points(self, event: Event) -> int:
        """One who goes out gains twice the rack, or once where its holder also subtracts it."""
        recorded, tile_set = event.points or 0, self._rules.tiles
        tiles = tile_set.fold(event.tiles)
        if "_" in tiles or not tiles:
            self._notice(event, "the last rack is unknown, so its points are taken as recorded.")
            return recorded
        if strange := [tile for tile in tiles if tile not in tile_set.copies]:
            raise Refusal("UNKNOWN_LETTER", "W2", f'"{strange[0]}" is not a tile of this game.')
        supply = off_the_board(tile_set, self._board)
        if any(tiles.count(tile) > supply[tile] for tile in tiles):
            self._notice(event, f"the tiles {tiles} can't all be left over from one set.")
        if (event.seat, tiles) in self._counted:
            self._notice(event, f"the tiles {tiles} are counted for this player a second time.")
        self._counted.add((event.seat, tiles))
        if recorded < 0:
            return -tile_set.worth(tiles)
        is_subtracted = any(
            other.kind == "last rack" and other.seat != event.seat and (other.points or 0) < 0
            for other in self._game.events[-4 * len(self._scores) :]
        )
        return tile_set.worth(tiles) * (1 if is_subtracted else 2)

    def _notice(self, event: Event, text: str) -> None:
        self._notices.append(f"line {event.line}: {text}")


def _without_brackets(word: str) -> tuple[str, str]:
    """`CA(R)T` has an R that was on the board: return `CART` and `CA.T`."""
    spelled = dotted = ""
    is_inside = False
    for letter in word:
        if letter in "()":
            is_inside = letter == "("
        else:
            spelled += letter
            dotted += "." if is_inside else letter
    return spelled, dotted
