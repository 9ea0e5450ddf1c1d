"""Says why a text is not TOML, in terms of what its writer probably did."""

import re
import tomllib

from turnhall.errors import InputError

_POSITION = re.compile(r" \(at (?:line (\d+), column \d+|end of document)\)$")
_CAUSES = (
    (r'^(?>"[^"]*"|[^#“”„«»‘’])*+[“”„«»‘’]', 'it has curly quotes. Use straight ones: ".'),
    (r"[\u00a0\u2007\u202f\u200b\u3000]", "it has a non-breaking or invisible space. Retype it."),
    (
        r'"[^"]*\\[^"]*"',
        "a backslash in double quotes is an escape. Write a path with /, or in single quotes.",
    ),
    (r"^\s*```", "the ``` lines come from Markdown. Remove them."),
    (r"^\s*(//|;)", "a comment starts with #."),
    (r"^\s*[\w-]+\s*:", "write `key = value`, with = and not a colon."),
    (r"^\s*\{", "this looks like JSON. Write TOML: `key = value` on each line."),
    (r"=\s*(?i:true|false|yes|no)\s*(#|$)", "write true or false, in lower case."),
    (r"=\s*-?\d+,\d\d?\s*(#|$)", "write a fraction with a point, as in 0.5."),
    (
        r"=\s*(\d{4}-\d\d?-\d\d?|\d\d?[./]\d\d?[./]\d{2,4})(?!\d)",
        "write a date as 2030-01-31, and a time with its seconds, as 2030-01-31T18:00:00.",
    ),
    (r"=\s*-?\d+([, ]\d+)+\s*(#|$)", "write a number without commas or spaces."),
    (r"=\s*(#|$)", "the key has no value."),
    (r"""=\s*\[?\s*[^\s"'\[{\]]""", 'text needs quotes, as in size = "5x5"; a number has no unit.'),
)


def syntax_error(text: str, where: str, error: tomllib.TOMLDecodeError) -> InputError:
    lines = text.rstrip("\n").split("\n")
    position = _POSITION.search(str(error))
    number = min(int(position[1]), len(lines)) if position and position[1] else len(lines)
    cause = _cause(_POSITION.sub("", str(error))[:200], lines[number - 1][:400])
    return InputError(f"{where}, line {number}: {cause}")


def _cause(complaint: str, line: str) -> str:
    if complaint.startswith(("Cannot overwrite", "Cannot declare", "Duplicate")):
        return "this key or table is given twice. Keep one."
    for pattern, cause in _CAUSES:
        if re.search(pattern, line):
            return cause
    if complaint == "Unclosed array":
        return "a list lacks a comma between its items, or its closing ]."
    if complaint.startswith(("Illegal character '\\n'", "Unterminated string")):
        return "a closing quote is missing."
    return f"this is not valid TOML ({complaint})."
