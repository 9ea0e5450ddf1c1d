import itertools

import pytest


@pytest.fixture
def make_folder(tmp_path):
    """Write `{path: text or bytes}` into a new folder."""
    numbers = itertools.count()

    def make(files, name="mine"):
        folder = tmp_path / f"made-{next(numbers)}" / name
        folder.mkdir(parents=True)
        for path, content in files.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_bytes(content.encode() if isinstance(content, str) else content)
        return folder

    return make
