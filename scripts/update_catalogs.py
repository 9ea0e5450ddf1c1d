"""Brings the site's catalogues up to date with its text. `--add CODE` starts another language."""

import argparse
from collections.abc import Iterator
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract_from_file
from babel.messages.pofile import read_po, write_po

from scripts.catalogs.hall_sentences import hall_sentences
from scripts.catalogs.sources import ROOT, files_of_hall, files_of_site, terms
from turnhall_services.web.languages import catalog
from turnhall_services.web.languages.sentences import PLACEHOLDER
from turnhall_services.web.pages.rules import general_rules, texts_of_rules

_KEYWORDS = {"_": None, "ngettext": (1, 2), "pgettext": ((1, "c"), 2)}
_EXTRACTORS = {".py": "python", ".js": "javascript", ".html": "jinja2.ext:babel_extract"}
_OPTIONS = {"silent": "false", "template_string": True, "parse_template_string": True}

Found = tuple[Path, str | None, str | tuple[str, ...], list[str]]
"""A text's file, its context, its English, and notes for translators."""


def _texts() -> Iterator[Found]:
    for path in files_of_site():
        found = extract_from_file(_EXTRACTORS[path.suffix], path, _KEYWORDS, options=_OPTIONS)
        yield from ((path, context, english, []) for _, english, _, context in found)
    for path, term in terms():
        yield path, catalog.HALL, term, []
    for path in files_of_hall():
        for sentence, message in hall_sentences(path):
            yield path, catalog.HALL, sentence, [f"In: {message}"] * (message != sentence)
    for path in [general_rules(), *sorted(ROOT.glob("src/turnhall/games/*/rules.md"))]:
        yield from ((path, "rules", text, []) for text in texts_of_rules(path))


def template() -> Catalog:
    found, by_shape = Catalog(), {}
    for path, context, english, notes in _texts():
        if context == catalog.HALL:
            # Sentences that differ only in their placeholders' names can't be told apart.
            english = by_shape.setdefault(PLACEHOLDER.sub("{}", english), english)
        # With no line numbers, a catalogue changes only when the text does.
        place = (path.resolve().relative_to(ROOT).as_posix(), None)
        is_new = not found.get(english if isinstance(english, str) else english[0], context)
        found.add(english, locations=[place], context=context, auto_comments=notes * is_new)
    return found


def update(path: Path, texts: Catalog) -> None:
    old = Catalog(path.stem)
    if path.exists():
        with path.open("rb") as file:
            old = read_po(file, path.stem)
    new = Catalog(path.stem, header_comment=old.header_comment, fuzzy=False)
    new.mime_headers = old.mime_headers
    for text in filter(lambda message: message.id, texts):
        known = old.get(text.id, text.context)
        is_kept = known and known.pluralizable == text.pluralizable
        empty = ("",) * new.num_plurals if text.pluralizable else ""
        new[text.id] = entry = text.clone()
        entry.string, entry.flags = known.string if is_kept else empty, set()
    with path.open("wb") as file:
        write_po(file, new, width=0, include_lineno=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--add", metavar="CODE", action="append", default=[])
    added = [Path(catalog.__file__).with_name(f"{code}.po") for code in parser.parse_args().add]
    english = template()
    for each in [*catalog.CATALOGS.values(), *added]:
        update(each, english)
