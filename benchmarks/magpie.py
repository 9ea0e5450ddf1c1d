"""Runs MAGPIE (github.com/jvc56/MAGPIE), a word engine in C, on the classic game."""

import contextlib
import re
import resource
import subprocess
import tempfile
from pathlib import Path

# MAGPIE takes its tiles from how a lexicon's name begins, and this one's are "english".
LEXICON = "CSWTURNHALL"
PREMIUMS = {".": " ", "d": "'", "t": '"', "D": "-", "T": "="}


class Magpie:
    def __init__(self, program, folder):
        self._program = program
        self._folder = folder

    def run(self, *arguments):
        """Return its processor time, and its output."""
        command = [self._program, *map(str, arguments), "-threads", "1", "-savesettings", "false"]
        before = children_seconds()
        done = subprocess.run(
            command, cwd=self._folder, stdin=subprocess.DEVNULL, capture_output=True, text=True
        )
        if done.returncode or "(error" in done.stderr:
            raise SystemExit(f"MAGPIE failed at {arguments[0]}:\n{done.stderr}{done.stdout}")
        return children_seconds() - before, done.stdout

    def moves_a_second(self, games, has_word_map):
        """Of self-play for the top score. A run of one game is taken off, for its loading."""
        flags = ["-lex", LEXICON, "-wmp", str(has_word_map).lower(), "-seed", 1, "-hr", "true"]
        flags += ["-gp", "false", "-s1", "score", "-s2", "score", "-r1", "best", "-r2", "best"]
        loading, _ = self.run("autoplay", "games", 1, *flags)
        seconds, output = self.run("autoplay", "games", games + 1, *flags)
        if not (turns := re.search(r"Turns per Game:\s+([\d.]+)", output)):
            raise SystemExit(f"MAGPIE didn't say how many turns its games took:\n{output}")
        return games * float(turns[1]) / (seconds - loading)


def children_seconds():
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


def data_files(ruleset):
    """The lines of each, by its path."""
    tiles, layout = ruleset.rules.tiles, ruleset.rules.layout
    letters = set(tiles.letters)
    words = [w for w in ruleset.lexicon.words() if len(w) <= layout.rows and letters.issuperset(w)]
    # The blank comes first.
    kinds = sorted(tiles.kinds, key=lambda kind: kind.letter in letters)
    return {
        f"lexica/{LEXICON}.txt": words,
        "letterdistributions/english.csv": [
            f"{letter},{letter.lower()},{copies},{value},{int(letter in 'AEIOU')}"
            for letter, value, copies in kinds
        ],
        "layouts/standard15.txt": [
            f"{layout.rows // 2},{layout.columns // 2}",
            *("".join(map(PREMIUMS.get, row)) for row in layout.premiums),
        ],
    }


@contextlib.contextmanager
def installed(program, ruleset):
    """Yield a `Magpie` whose data is in a temporary folder."""
    if not program.is_file():
        raise SystemExit(f"MAGPIE is {program}, which is no file. Set it to the program's path.")
    with tempfile.TemporaryDirectory(prefix="turnhall-bench-") as folder:
        for name, lines in data_files(ruleset).items():
            path = Path(folder, "data", name)
            path.parent.mkdir(parents=True)
            path.write_text("\n".join(lines) + "\n")
        peer = Magpie(program.resolve(), folder)
        peer.run("convert", "text2kwg", LEXICON)
        peer.run("convert", "text2wordmap", LEXICON)
        peer.run("createdata", "klv", LEXICON, "english")
        yield peer
