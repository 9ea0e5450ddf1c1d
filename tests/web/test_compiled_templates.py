"""A template is compiled once, for readers of every language."""

from turnhall_services.web.languages.catalog import CODES
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.pages.rendering import _templates


def compiled_in(code, name):
    source, _path, _is_fresh = _templates.loader.get_source(_templates, name)
    before = CHOSEN.set(code)
    try:
        return _templates.compile(source, name, raw=True)
    finally:
        CHOSEN.reset(before)


def test_no_template_keeps_its_first_readers_language():
    """Jinja applies a filter to a constant as it compiles, as in `"won"|translated`."""
    names = _templates.list_templates(extensions=["html"])
    assert [name for name in names if len({compiled_in(code, name) for code in CODES}) > 1] == []
