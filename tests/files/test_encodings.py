"""Files that are not Unicode: the guess, the notice of a doubtful one, and the override."""

import subprocess
import sys
from types import SimpleNamespace

import pytest

from turnhall.errors import InputError
from turnhall.files.document import read_document
from turnhall.files.notices import held_notices
from turnhall.files.tables import read_table
from turnhall.files.text import decode_secret, decode_text, read_text
from turnhall.gamekit import Game

RUSSIAN = "Иванов Пётр\nСидорова Анна\nКим Олег\nЯковлева Мария\nСоловьёв Илья\n"
UKRAINIAN = "Коваль Ірина\nШевченко Олексій\nЇжакевич Євген\nҐалаґан Марія\n"


def read(data):
    with held_notices() as notices:
        return decode_text(data, "f"), notices


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((RUSSIAN, each) for each in ("cp1251", "koi8-r", "cp866", "iso8859-5", "mac-cyrillic")),
        *((RUSSIAN.upper(), each) for each in ("cp1251", "koi8-r", "cp866")),
        *((UKRAINIAN, each) for each in ("cp1251", "koi8-u")),
        ("François Lefèvre\nZoë Müller\nJoão Conceição\nSøren Åberg\n", "cp1252"),
        ("Łukasz Żółć\nMichał Wałęsa\nMałgorzata Śliwińska\nPaweł Dąbrowski\n", "cp1250"),
        ("Jiří Dvořák\nTomáš Černý\nLukáš Růžička\n", "cp1250"),
        ("Ayşe Yılmaz\nİbrahim Çağlar\nBarış Doğan\nIşık Şahin\nTuğba Kılıç\n", "cp1254"),
        ("Νίκος Παπαδόπουλος\nΜαρία Γεωργίου\nΕλένη Δημητρίου\n", "cp1253"),
        ("山田太郎\nさくら\nたなか はなこ\n", "cp932"),
    ],
)
def test_a_list_of_names_is_read_in_its_code_page(text, encoding):
    assert read(text.encode(encoding))[0] == text


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        *((text, "cp1251") for text in ("Аня", "Я", "А Б", "бот", "8H ЗАБОР", "Ґалаґан", "Іра")),
        *((text, "cp1252") for text in ("José", "Größe", "a – b", "“dots”", "Zoë", "Núñez")),
    ],
)
def test_a_short_text_is_taken_for_a_windows_one(text, encoding):
    assert read(f'name = "{text}"'.encode(encoding))[0] == f'name = "{text}"'


@pytest.mark.parametrize("encoding", ["cp1251", "koi8-r"])
def test_a_clear_guess_gets_no_notice(encoding):
    assert read(RUSSIAN.encode(encoding)) == (RUSSIAN, [])


def test_a_doubtful_guess_is_named_with_the_way_to_override_it():
    text, [notice] = read("name\nAyşe\n".encode("cp1254"))
    assert f'which gives "{text.split()[1]}"' in notice
    assert "was read as windows-" in notice
    assert '"# encoding: ' in notice


@pytest.mark.parametrize(
    "line",
    [
        "# encoding: cp1254",
        "#Encoding=Windows-1254",
        '"# encoding: cp1254";;',
        "# -*- coding: cp1254 -*-",
        "#character-encoding ISO-8859-9",
    ],
)
def test_a_first_line_names_the_encoding(line):
    assert read(f"{line}\r\nAyşe\r\n".encode("cp1254")) == ("\nAyşe\n", [])


def test_that_line_is_ignored_once_the_file_is_saved_as_utf8():
    assert read("# encoding: koi8-r\nАня".encode()) == ("\nАня", [])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ["klingon", "ascii", "utf-16", "rot13", "unicode_escape"])
def test_a_name_that_cannot_be_right_gets_a_notice(name):
    text, notices = read(f"# encoding: {name}\n{RUSSIAN}".encode("koi8-r"))
    assert text.endswith(RUSSIAN)
    assert notices == [f'f names the encoding "{name}", which is unknown or doesn\'t fit.']


def test_a_table_names_its_encoding_above_the_header(tmp_path):
    (tmp_path / "t.csv").write_bytes("# encoding: cp1254;\nname;team\nAyşe;Kış\n".encode("cp1254"))
    rows = read_table(tmp_path / "t.csv", ["name", "team"], "document_mb")
    assert list(rows) == [(3, ["Ayşe", "Kış"])]


def test_the_evidence_may_be_far_into_a_file():
    text = "a,b,1\n" * 400_000 + RUSSIAN
    assert read(text.encode("koi8-r"))[0] == text


def test_a_comment_alone_gets_no_notice(tmp_path, caplog):
    (tmp_path / "cup.toml").write_bytes("games = 2 # é\n".encode("cp1252"))
    assert read_document(tmp_path / "cup.toml").data == {"games": 2}
    assert caplog.messages == []


def test_a_file_that_a_document_names_is_evidence(tmp_path, caplog):
    (tmp_path / "kış.py").touch()
    (tmp_path / "cup.toml").write_bytes('bots = ["kış.py"]\n'.encode("cp1254"))
    assert read_document(tmp_path / "cup.toml").data == {"bots": ["kış.py"]}
    assert caplog.messages == []


def test_no_notice_quotes_a_password(caplog):
    assert decode_secret("sé".encode("cp1252"), "standard input") == "sé"
    assert caplog.messages == []


def test_the_detector_is_not_loaded_for_utf8():
    code = (
        "import sys; from turnhall.files.text import decode_text;"
        "decode_text('ё'.encode(), 'f'); sys.exit('chardet' in sys.modules)"
    )
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize("saved", ["cup.toml.txt", "Cup.TOML"])
def test_a_name_as_windows_hides_it_is_suggested(tmp_path, saved):
    (tmp_path / saved).touch()
    with pytest.raises(InputError, match=f'no such file. Did you mean "{saved}"'):
        read_text(tmp_path / "cup.toml", "document_mb")


def test_a_name_as_macos_writes_it_is_found(tmp_path):
    (tmp_path / "мои\u0306.txt").write_text("ok")
    assert read_text(tmp_path / "мой.txt", "document_mb") == "ok"


@pytest.mark.parametrize("encoding", ["utf-16", "cp1251", "koi8-r"])
def test_a_games_rules_are_read_like_any_text(tmp_path, encoding):
    text = "# Правила\n\nИгроки по очереди берут спички со стола.\n"
    (tmp_path / "rules.md").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert Game.rules_text(SimpleNamespace(folder=tmp_path)) == text
