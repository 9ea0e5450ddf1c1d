"""What kind of file a bot is, and which file of a folder it is."""

from pathlib import Path

LANGUAGE_OF_SUFFIX = {
    ".py": "python",
    ".js": "javascript",
    ".mjs": "javascript",
    ".cjs": "javascript",
    ".c": "c",
    ".cpp": "cpp",
    ".cc": "cpp",
    ".cxx": "cpp",
    ".rs": "rust",
    ".java": "java",
}
EXECUTABLE = "executable"
WHAT_A_BOT_IS = (
    "A bot is one source file (.py .js .c .cpp .rs .java), an executable or a script that starts "
    "with #!, a folder with a bot.toml, or a .zip or .tar.gz of one."
)

# A script, saved plainly or by Notepad; ELF; Mach-O, for one processor or several.
_EXECUTABLE_STARTS = (
    b"#!",
    b"\xef\xbb\xbf#!",
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
)
_MAIN_STEMS = ("bot", "main", "__main__", "index")


def first_bytes(file: Path, count: int) -> bytes:
    with file.open("rb") as stream:
        return stream.read(count)


def language_of(file: Path) -> str | None:
    """A language, `EXECUTABLE`, or None for a file that can't be a bot."""
    if language := LANGUAGE_OF_SUFFIX.get(file.suffix.lower()):
        return language
    if file.suffix.lower() in (".class", ".so", ".o", ".dylib"):
        return None
    return EXECUTABLE if first_bytes(file, 5).startswith(_EXECUTABLE_STARTS) else None


def main_candidates(folder: Path) -> list[Path]:
    """The files that could be the bot. If there is exactly one, it is."""
    files = sorted(f for f in folder.iterdir() if f.is_file() and not f.name.startswith("."))
    sources = [file for file in files if file.suffix.lower() in LANGUAGE_OF_SUFFIX]
    candidates = sources or [file for file in files if language_of(file)]
    return [file for file in candidates if file.stem.lower() in _MAIN_STEMS] or candidates
