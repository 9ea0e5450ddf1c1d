"""The site's text in its reader's language. docs/languages.md says how to mark and translate it."""

from markupsafe import Markup

from turnhall_services.web.languages.choosing import current_language


def _(message: str, /, **values: object) -> str:
    return pgettext("", message, **values)


def pgettext(context: str, message: str, /, **values: object) -> str:
    """For a short text that reads differently in another place, such as "Play"."""
    return _filled(current_language().forms(context, message)[0], values)


def ngettext(singular: str, plural: str, number: int, /, **values: object) -> str:
    """The number is `{n}` in the text."""
    language = current_language()
    form = language.plural_form(singular, plural, number)
    return _filled(form, {"n": language.digits(f"{number:,}"), **values})


def translated(text: str) -> str:
    """Something that the hall wrote in English: a refusal, a ruling, a notice, a state."""
    return current_language().translate(text)


def _filled(text: str, values: dict[str, object]) -> str:
    """A text may hold tags, since it is ours. Its values are then escaped."""
    if "<" in text or any(isinstance(value, Markup) for value in values.values()):
        escaped = {name: Markup.escape(value) for name, value in values.items()}
        return Markup(current_language().fill(text, escaped))
    return current_language().fill(text, values)
