"""Finds the English that the hall can send to a page.

Nothing marks it, so a new message can't be forgotten: every literal that reads as words counts,
unless it is a docstring, a log line or a pattern, or its line ends in `# untranslated`.
"""

import ast
import re
from collections.abc import Iterator
from pathlib import Path

from turnhall_services.web.languages.sentences import PLACEHOLDER
from turnhall_services.web.pages.refusals import without_terminal_advice

_OPT_OUT = "# untranslated"
# A check's report keeps its commands and flags, as a refusal doesn't.
_SHOWN_WHOLE = re.compile(r"/turnhall_workers/(builds/|play/faults\.py)")
_NOT_FOR_PAGES = re.compile(
    r"(log|_?notices|re)\.\w+|_|[np]gettext|Markup|.*\.(startswith|endswith|replace|remove\w+fix)"
    r"|(Value|Runtime|Type|Index|Key|Assertion|NotImplemented)Error|Unreachable"
)
_WORDS = re.compile(r"[A-Za-z}][,.:'\")]* [\"(]?[a-z]{2}|[A-Za-z]{2}[,:]? \"?\{|^[a-z]{3,}\.$")
_NOT_WORDS = re.compile(r"\w\|\w|%s|\$$|^--|^import ")
# Labels of keys, seeds and scopes.
_LABEL = re.compile(r"(away|ticket|deal|game|turns|seat|marks|openid)( \{\w+\}| profile email)+")
# Such as "{a} of {b}", which would be found in any text.
_TOO_SHORT = re.compile(r"(\{\w+\} )?\w{1,3}( \{\w+\})+")
_NEUTRAL_CALLS = {"shown", "quoted", "printable", "len", "str", "min", "max", "list", "limit"}
# A placeholder that follows a sentence with no space between holds further sentences.
_BREAK = re.compile(r"(?<=[.?]) +|(?<=[.?])(?=\{)|\n")
_EARLIER_SENTENCES = re.compile(r"^\{\w+\} ?(?=[A-Z][a-z]* )(?!Latin)")
_TRAILING_SENTENCES = re.compile(r"(?<=[.?])\{\w+\}")


def hall_sentences(path: Path) -> Iterator[tuple[str, str]]:
    """Each sentence, with the whole message that it is part of."""
    source = path.read_text("utf-8")
    lines = source.splitlines()
    for node in _literals(ast.parse(source)):
        if any(_OPT_OUT in line for line in lines[node.lineno - 1 : node.end_lineno]):
            continue
        message = _template(node)
        if _WORDS.search(message) and not (_NOT_WORDS.search(message) or _LABEL.fullmatch(message)):
            message = _TRAILING_SENTENCES.sub(r" \g<0>", f". {message}")
            yield from _sentences(without_terminal_advice(message)[2:])
            if _SHOWN_WHOLE.search(path.as_posix()) and without_terminal_advice(message) != message:
                yield from _sentences(message[2:])


def _sentences(message: str) -> Iterator[tuple[str, str]]:
    for sentence in map(str.strip, _BREAK.split(message)):
        sentence = _EARLIER_SENTENCES.sub("", sentence)
        if re.match(r"(is|has|clashes) .*\.$", sentence):
            # Its subject is put before it elsewhere.
            sentence = f"{{subject}} {sentence}"
        has_words = re.search("[A-Za-z]{2}", PLACEHOLDER.sub("", sentence))
        if has_words and not _TOO_SHORT.fullmatch(sentence):
            yield sentence, message.strip()


def _literals(node: ast.AST) -> Iterator[ast.Constant | ast.JoinedStr]:
    match node:
        case ast.Expr(value=ast.Constant()) | ast.Assert():
            return
        case ast.Call(func=called) if _NOT_FOR_PAGES.fullmatch(ast.unparse(called)):
            return
        case ast.Constant(value=str()):
            yield node
        case ast.JoinedStr(values=values):
            yield node
            for value in values:
                if isinstance(value, ast.FormattedValue):
                    yield from _literals(value.value)
        case _:
            for child in ast.iter_child_nodes(node):
                yield from _literals(child)


def _template(node: ast.Constant | ast.JoinedStr) -> str:
    if isinstance(node, ast.Constant):
        return str(node.value)
    pieces, names = [], []
    for value in node.values:
        if isinstance(value, ast.FormattedValue):
            names.append(name := _name_of(value.value))
            pieces.append(f"{{{name}{names.count(name) if names.count(name) > 1 else ''}}}")
        else:
            pieces.append(_template(value))
    return "".join(pieces)


def _name_of(value: ast.expr) -> str:
    """For translators: `{tournament.name}` is called tournament_name."""
    match value:
        case ast.Name(id=name) | ast.Constant(value=str(name)):
            return re.sub(r"\W+", "_", name).strip("_").lower() or "text"
        case ast.Attribute(value=ast.Name(id="self"), attr=name):
            return name.strip("_")
        case ast.Attribute(value=owner, attr=name):
            return f"{_name_of(owner).rpartition('_')[2]}_{name}"
        case ast.Call(func=ast.Name(id=name), args=[first, *_]) if name in _NEUTRAL_CALLS:
            return _name_of(first) + "_count" * (name == "len")
        case ast.Call(func=ast.Attribute(attr="join"), args=[first]):
            return _name_of(first)
        case ast.Call(func=ast.Attribute(value=inner)) | ast.Call(func=inner):
            return _name_of(inner)
        case ast.Subscript(value=inner) | ast.BinOp(left=inner) | ast.BoolOp(values=[inner, *_]):
            return _name_of(inner)
    return "text"
