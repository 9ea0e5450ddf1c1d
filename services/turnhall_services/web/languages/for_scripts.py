"""A catalogue as the module that static/language.js imports."""

import json
from functools import cache

from turnhall_services.web.languages.catalog import HALL, language_of
from turnhall_services.web.languages.sentences import PLACEHOLDER


@cache
def catalog_module(code: str) -> str:
    language = language_of(code)
    in_scripts = {
        (message.context or "", message.id[0] if message.pluralizable else message.id)
        for message in language.catalog
        if any(file.endswith(".js") for file, _ in message.locations)
    }
    texts = {
        f"{context}|{english}": forms
        for (context, english), forms in language.texts.items()
        if (context, english) in in_scripts or (context == HALL and not PLACEHOLDER.search(english))
    }
    data = {"texts": texts, "patterns": language.patterns}
    return (
        f"export const pluralIndex = (n) => Number({language.catalog.plural_expr});\n"
        f"export const {{ texts, patterns }} = {json.dumps(data, ensure_ascii=False)};\n"
    )
