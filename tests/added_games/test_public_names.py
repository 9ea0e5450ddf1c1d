"""A public name is kept for ever, so the kit's page and `__all__` must agree."""

import re
from pathlib import Path

from turnhall import authoring, gamekit

PAGE = (Path(__file__).parents[2] / "docs/gamekit.md").read_text("utf-8")


def test_the_page_lists_exactly_the_public_names():
    listed = re.findall(r"`(\w+)`", PAGE.partition("## Public names")[2].partition("## ")[0])
    assert sorted(listed) == sorted([*gamekit.__all__, *authoring.__all__])


def test_every_public_name_can_be_imported():
    assert [name for name in gamekit.__all__ if not hasattr(gamekit, name)] == []
