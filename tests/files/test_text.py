import os
import unicodedata
from pathlib import Path

import pytest

from turnhall.errors import InputError
from turnhall.files.text import decode_text, read_text
from turnhall.runtime.limits import DEFAULTS, MB

TEXT = 'game = "dots"\nplayers = ["Йося", "Алёна"]\n'


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1251"]
)
def test_any_common_encoding_reads_the_same(encoding, ending):
    assert decode_text(TEXT.replace("\n", ending).encode(encoding), "f") == TEXT


def test_decomposed_letters_are_composed():
    assert decode_text(unicodedata.normalize("NFD", TEXT).encode(), "f") == TEXT


@pytest.mark.parametrize("text", ["José and Müller", 'size = "5×5"', "café"])
def test_western_text_is_not_taken_for_cyrillic(text):
    assert decode_text(text.encode("cp1252"), "f") == text


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"PK\x03\x04...", "zip, Word or Excel"),
        (b"{\\rtf1 game", "rich text"),
        (bytes(range(256)), "not text"),
        (b"a" * 5000 + b"\0", "not text"),
        (TEXT.encode() + b"\xff", "mixes UTF-8"),
        (TEXT.encode("utf-16")[:-1], "damaged"),
    ],
)
def test_what_is_not_text_is_named(data, cause):
    with pytest.raises(InputError, match=f"^cup.toml .*{cause}"):
        decode_text(data, "cup.toml")


def test_a_file_at_the_limit_reads(tmp_path):
    path = tmp_path / "full.toml"
    path.write_bytes(b"#" * 4 * MB)
    assert len(read_text(path, "document_mb")) == 4 * MB


@pytest.mark.parametrize("name", ["document_mb", "word_list_mb", "results_mb"])
def test_one_byte_past_a_limit_is_refused(tmp_path, name):
    path = tmp_path / "big"
    path.touch()
    os.truncate(path, DEFAULTS[name] * MB + 1)
    with pytest.raises(InputError, match=f"big is larger than the limit of {DEFAULTS[name]} MB"):
        read_text(path, name)


def test_an_endless_file_is_refused():
    with pytest.raises(InputError, match="limit of 4 MB"):
        read_text(Path("/dev/zero"), "document_mb")


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("", "is a folder"),
        ("gone", "no such file"),
        ("a\0b", "not a file name"),
        ("x" * 999, "read"),
    ],
)
def test_a_path_that_is_no_file(tmp_path, name, cause):
    with pytest.raises(InputError, match=cause):
        read_text(tmp_path / name, "document_mb")
