"""Sources that were saved in a code page or in UTF-16, as editors on Windows do."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from turnhall.bots.layout import project_files
from turnhall.bots.sources import HEADER_SUFFIXES, UTF16_MARKS, quoted_in, source_language, text_of
from turnhall.errors import InputError
from turnhall.files.text import decode_text
from turnhall.runtime.limits import MB
from turnhall_workers.sandbox import Program

# Their compilers read nothing else. javac does if a bot's own build tells it to.
_ONLY_UTF8 = ("python", "rust", "go")
_TAKE_ANY_BYTES = ("c", "cpp", "javascript")
_NAMES_ITS_CODING = re.compile(rb"(?:[^\n]*+\n)??[ \t\f]*+#[^\n]*?coding[:=]")
_MAX_SOURCE_MB = 16


def recode_sources(folder: Path, bots_language: str) -> None:
    """Rewrite in UTF-8 the files that could not be compiled as they are."""
    for file, language, data in _not_in_utf8(folder):
        if language == "python" and _NAMES_ITS_CODING.match(data):
            continue
        is_wide = data.startswith(UTF16_MARKS) or b"\0" in data[:4]
        if is_wide or language in _ONLY_UTF8 or language == bots_language == "java":
            with suppress(InputError):
                text = decode_text(data, file.name, heeded=quoted_in)
                # It may be a link to the author's own file, which must not change.
                file.unlink()
                file.write_text(text, "utf-8")
                file.chmod(0o755)


def encoding_note(program: Program) -> str:
    """Empty unless a source has text that will never equal what the bot is sent."""
    if (folder := program.folder) is None:
        return ""
    for file, language, _ in _not_in_utf8(folder):
        if language in _TAKE_ANY_BYTES and "\ufffd" in quoted_in(text_of(file)):
            return (
                f"{file.relative_to(folder)} is not saved in UTF-8, so the letters in its strings "
                "differ from those that the bot reads and must print. Save it as UTF-8."
            )
    return ""


def _not_in_utf8(folder: Path) -> Iterator[tuple[Path, str, bytes]]:
    for file in (folder / each for each in project_files(folder)):
        language = "c" if file.suffix.lower() in HEADER_SUFFIXES else source_language(file)
        if language and file.stat().st_size <= _MAX_SOURCE_MB * MB:
            data = file.read_bytes()
            if b"\0" in data[:4] or data.decode(errors="replace").encode() != data:
                yield file, language, data
