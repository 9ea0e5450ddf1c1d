"""Makes the folder of a new bot or game."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from turnhall.errors import InputError


def create_folder(folder: Path, files: Mapping[str, str]) -> None:
    """With all its files, or not at all."""
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        raise InputError(
            f"{folder} already exists, and is left alone. Choose another name."
        ) from None
    try:
        for file_name, text in files.items():
            (folder / file_name).write_text(text, encoding="utf-8")
    except BaseException:
        shutil.rmtree(folder)
        raise
