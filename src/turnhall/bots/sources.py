"""What kind of file a bot is, and how its text is read."""

import codecs
import re
from pathlib import Path, PurePath

from turnhall.runtime.limits import MB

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
    ".go": "go",
}
COMPILED = ("c", "cpp", "rust", "java", "go")
HEADER_SUFFIXES = (".h", ".hpp", ".hh", ".hxx")
NO_SHELL_SCRIPTS = frozenset(
    (
        *(*LANGUAGE_OF_SUFFIX, *HEADER_SUFFIXES, ".jar", ".class", ".pyw", ".ipynb", ".ts"),
        *(".kt", ".kts", ".scala", ".groovy", ".cs", ".fs", ".rb", ".pl", ".php", ".lua", ".r"),
        *(".jl", ".hs", ".ml", ".pas", ".swift", ".zig", ".nim", ".dart"),
    )
)
"""Suffixes of sources, in languages that we build and in others."""
EXECUTABLE = "executable"
JAR = "jar"
MAIN_STEMS = ("bot", "main", "__main__", "index")
UTF16_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)
WHAT_A_BOT_IS = (
    "A bot is one source file (.py .js .c .cpp .rs .java .go), a runnable .jar, an executable or "
    "a script that starts with #!, a project's folder, or a .zip or .tar.gz of one."
)

# A script, saved plainly or by Notepad; ELF; Mach-O, for one processor or several.
_EXECUTABLE_STARTS = (
    b"#!",
    b"\xef\xbb\xbf#!",
    b"\x7fELF",
    b"\xcf\xfa\xed\xfe",
    b"\xca\xfe\xba\xbe",
)
_COMMENT_OR_TEXT = re.compile(
    r"""//[^\n]*+|/\*.*?(?:\*/|\Z)|(?P<text>"(?:[^"\\\n]|\\.)*+"?|'(?:[^'\\\n]|\\.)')""", re.DOTALL
)


def first_bytes(file: Path, count: int) -> bytes:
    with file.open("rb") as stream:
        return stream.read(count)


def text_of(file: Path) -> str:
    """Its start, to be searched for ASCII, in whatever encoding it was saved."""
    data = first_bytes(file, MB)
    return data.decode("utf-16" if data.startswith(UTF16_MARKS) else "utf-8-sig", "replace")


def code_of(file: Path) -> str:
    """As `text_of`, without the comments and quoted text of a language that writes them like C."""
    return _COMMENT_OR_TEXT.sub(" ", text_of(file))


def quoted_in(source: str) -> str:
    """The quoted text that `code_of` leaves out."""
    return "".join(found["text"] or "" for found in _COMMENT_OR_TEXT.finditer(source))


def source_language(file: PurePath) -> str | None:
    return LANGUAGE_OF_SUFFIX.get(file.suffix.lower())


def is_executable(file: Path) -> bool:
    return first_bytes(file, 5).startswith(_EXECUTABLE_STARTS)


def language_of(file: Path) -> str | None:
    """A language, `JAR`, `EXECUTABLE`, or None for a file that can't be a bot."""
    if language := source_language(file):
        return language
    if file.suffix.lower() in (".class", ".so", ".o", ".dylib"):
        return None
    if is_executable(file):
        return EXECUTABLE
    return JAR if file.suffix.lower() == ".jar" else None
