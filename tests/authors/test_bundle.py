import gzip
import hashlib
import io
import os
import random
import stat
import struct
import tarfile
import tempfile
import zipfile

import pytest

from turnhall.bots.bundle import accept_upload, pack, unpack
from turnhall.errors import InputError

FILES = {"bot.toml": b'run = "./go"\n', "go": b"#!/bin/sh\nexec cat\n", "lib/data.bin": b"\0\r\n"}
MB = 1024 * 1024


def zipped(entries, method=zipfile.ZIP_DEFLATED):
    """`entries` are (name, data), or (name, data, mode)."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data, *mode in entries:
            entry = zipfile.ZipInfo(name, (2020, 5, 5, 5, 5, 4))
            entry.external_attr = mode[0] << 16 if mode else 0
            archive.writestr(entry, data, method)
    return buffer.getvalue()


def tarred(entries, compress=True):
    """`entries` are (name, data), or (name, data, type)."""
    buffer = io.BytesIO()
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        for name, data, *kind in entries:
            entry = tarfile.TarInfo(name)
            entry.size = len(data)
            if kind:
                entry.type, entry.linkname = kind[0], "go"
            archive.addfile(entry, io.BytesIO(data))
    return gzip.compress(buffer.getvalue(), 1, mtime=0) if compress else buffer.getvalue()


def names_in(bundle):
    with zipfile.ZipFile(bundle.path) as archive:
        return archive.namelist()


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    (tmp_path / "scratch").mkdir()
    monkeypatch.setenv("TURNHALL_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path / "scratch"))


@pytest.fixture
def upload(tmp_path):
    def send(data, file_name="mine.zip"):
        (tmp_path / "received").write_bytes(data)
        return accept_upload(tmp_path / "received", file_name, tmp_path / "store")

    return send


@pytest.fixture
def refusal(upload, tmp_path):
    def refused(data, file_name="mine.zip"):
        with pytest.raises(InputError) as error:
            upload(data, file_name)
        assert {path.name for path in tmp_path.rglob("*")} == {"received", "scratch"}
        return str(error.value)

    return refused


def test_the_same_content_gives_the_same_bytes_however_it_comes(make_folder, upload):
    first = pack(make_folder(FILES))
    other = make_folder(dict(reversed(FILES.items())), "other")
    os.utime(other / "go", (0, 0))
    (other / "go").chmod(0o400)
    again = [
        pack(other),
        pack(first.path),
        upload(first.path.read_bytes(), "any name"),
        upload(zipped(FILES.items())),
        upload(tarred((f"./{name}", data) for name, data in FILES.items()), "mine.tar.gz"),
        upload(tarred(FILES.items(), compress=False), "mine.tar"),
    ]
    assert {bundle.hash for bundle in again} == {first.hash}
    assert first.hash == hashlib.sha256(first.path.read_bytes()).hexdigest()
    assert first.size == first.path.stat().st_size
    assert pack(make_folder(FILES | {"lib/data.bin": b"1"})).hash != first.hash


def test_unpack_gives_back_the_files(make_folder, tmp_path):
    out = tmp_path / "out"
    unpack(pack(make_folder(FILES)).path, out)
    files = {str(file.relative_to(out)): file for file in out.rglob("*") if file.is_file()}
    assert {name: file.read_bytes() for name, file in files.items()} == FILES
    assert os.access(out / "go", os.X_OK)


def test_a_bot_is_named_by_its_stem_or_folder(make_folder, upload):
    folder = make_folder({"глубина.py": "pass"}, "v1")
    lone = pack(folder / "глубина.py")
    assert (lone.manifest.name, pack(folder).manifest.name) == ("глубина", "v1")
    assert upload(lone.path.read_bytes(), lone.path.name).manifest.name == "глубина"
    assert upload(b"pass", "C:\\bots\\..\\deep.py").manifest.name == "deep"
    assert upload(zipped([("main.py", "")]), "deep.zip").manifest.name == "deep"


def test_what_tools_leave_is_not_packed(make_folder):
    clutter = [".git/HEAD", "lib/__pycache__/a.pyc", ".DS_Store", ".env", "env/pyvenv.cfg"]
    folder = make_folder(FILES | dict.fromkeys(clutter, ""))
    (folder / "env/python").symlink_to(folder / "go")
    assert names_in(pack(folder)) == sorted(FILES)


@pytest.mark.parametrize("slash", ["/", "\\"])
def test_a_zip_by_windows_or_finder_equals_the_clean_one(make_folder, upload, slash):
    entries = [
        ("Deep/", b""),
        ("Deep/bot.toml", FILES["bot.toml"]),
        ("Deep/go", b"\xef\xbb\xbf#!/bin/sh\r\nexec cat\r\n", stat.S_IFREG | 0o644),
        ("Deep/lib/data.bin", FILES["lib/data.bin"]),
        ("Deep/Thumbs.db", b"x"),
        ("__MACOSX/Deep/._go", b"x"),
    ]
    bundle = upload(zipped((name.replace("/", slash), *rest) for name, *rest in entries))
    assert (bundle.hash, bundle.manifest.name) == (pack(make_folder(FILES)).hash, "Deep")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_source_from_notepad_equals_the_clean_one(upload, encoding):
    clean = upload("// Ё\nclass A {}\n".encode(), "A.java")
    assert upload("// Ё\r\nclass A {}\r\n".encode(encoding), "A.java").hash == clean.hash


@pytest.mark.parametrize(
    "name, raw",
    [
        ("ёжик.py", "ёжик.py".encode("cp866")),
        ("café.py", "café.py".encode("cp850")),
        ("мой.py", "мои\u0306.py".encode()),
    ],
)
def test_file_names_in_old_encodings_are_read(upload, name, raw):
    placeholder = "Q" * len(raw)
    data = zipped([(placeholder, b"pass")]).replace(placeholder.encode(), raw)
    assert names_in(upload(data)) == [name]


@pytest.mark.parametrize("archive", [zipped, tarred])
@pytest.mark.parametrize(
    "name, message",
    [
        ("../out.py", '".."'),
        ("lib/../../out.py", '".."'),
        ("lib\\..\\..\\out.py", '".."'),
        (".git/../../out.py", '".."'),
        ("/bots/out.py", "absolute path"),
        ("C:\\bots\\out.py", "absolute path"),
        ("./go", "clashes"),
        ("go/inside", "clashes"),
        ("lib", "clashes"),
        ("red\x1b[31m", "control character"),
        ("a/" * 40 + "b", "too long a path"),
        ("я" * 200, "too long a path"),
    ],
)
def test_a_bad_path_is_refused(refusal, archive, name, message):
    text = refusal(archive([*FILES.items(), (name, b"x")]))
    assert message in text
    assert "\x1b" not in text


@pytest.mark.parametrize(
    "archive, kind, message",
    [
        (zipped, stat.S_IFLNK | 0o777, "is a link"),
        (zipped, stat.S_IFCHR, "is a device"),
        (tarred, tarfile.SYMTYPE, "is a link"),
        (tarred, tarfile.LNKTYPE, "is a link"),
        (tarred, tarfile.CHRTYPE, "is a device"),
        (tarred, tarfile.FIFOTYPE, "is a device"),
    ],
)
def test_only_ordinary_files_are_accepted(refusal, archive, kind, message):
    assert f'"odd" {message}' in refusal(archive([*FILES.items(), ("odd", b"", kind)]))


def test_links_and_pipes_on_disk_are_refused(make_folder, tmp_path):
    folder = make_folder(FILES)
    (folder / "link").symlink_to(folder / "go")
    with pytest.raises(InputError, match='"link" is a link'):
        pack(folder)
    with pytest.raises(InputError, match="not an ordinary file"):
        accept_upload(folder / "link", "link", tmp_path / "store")
    os.mkfifo(folder / "pipe")
    with pytest.raises(InputError, match="not an ordinary file"):
        pack(folder / "pipe")


@pytest.mark.parametrize("archive", [zipped, tarred])
def test_each_limit_is_named(refusal, monkeypatch, archive):
    monkeypatch.setenv("TURNHALL_LIMIT_UPLOAD_MB", "1")
    monkeypatch.setenv("TURNHALL_LIMIT_UNPACKED_MB", "2")
    monkeypatch.setenv("TURNHALL_LIMIT_UPLOAD_FILES", "5")
    noise = random.Random(1).randbytes(MB + 1)
    assert "limit of 1 MB (TURNHALL_LIMIT_UPLOAD_MB)" in refusal(archive([("a.py", noise)]))
    assert "limit of 1 MB" in refusal(noise, "a.py")
    assert "limit of 2 MB" in refusal(archive([("a.py", b"#"), ("b", bytes(2 * MB))]))
    assert "limit of 5 files" in refusal(archive((f"{n}.py", b"") for n in range(6)))
    assert "limit of 5 files" in refusal(archive((f".git/{n}", b"") for n in range(26)))
    assert "limit of 5 files" in refusal(archive([("a/b/c/d/e/f/g.py", b"")]))


def test_a_bot_exactly_at_the_limits_is_accepted(upload, monkeypatch):
    monkeypatch.setenv("TURNHALL_LIMIT_UNPACKED_MB", "1")
    monkeypatch.setenv("TURNHALL_LIMIT_UPLOAD_FILES", "2")
    assert names_in(upload(zipped([("a.py", b"#"), ("b", bytes(MB - 1))]))) == ["a.py", "b"]


def test_a_folder_is_held_to_the_packed_limit(make_folder, monkeypatch, tmp_path):
    monkeypatch.setenv("TURNHALL_LIMIT_UPLOAD_MB", "1")
    with pytest.raises(InputError, match="limit of 1 MB"):
        pack(make_folder(FILES | {"weights": random.Random(1).randbytes(MB + 1)}))
    assert not (tmp_path / "cache").exists()


def test_a_zip_that_understates_its_size_is_refused(refusal):
    honest = zipped([("a.py", bytes(3 * MB))])
    assert "damaged" in refusal(honest.replace(struct.pack("<I", 3 * MB), struct.pack("<I", 9)))


def test_a_huge_tar_header_is_not_read(refusal):
    assert "damaged" in refusal(tarred([("x" * MB, b"")]))


def test_an_encrypted_or_unusual_zip_is_refused(refusal):
    data = bytearray(zipped([("a.py", b"pass")]))
    data[data.index(b"PK\x01\x02") + 8] |= 1
    assert "without a password" in refusal(data)
    assert "Zip it with Deflate" in refusal(zipped([("a.py", b"pass")], zipfile.ZIP_BZIP2))


@pytest.mark.parametrize(
    "data, file_name, message",
    [
        (b"", "a.py", "is empty"),
        (b"hello", "a.zip", "damaged"),
        (zipped(FILES.items())[:-30], "a.zip", "cut short"),
        (tarred(FILES.items())[:-9], "a.tgz", "cut short"),
        (tarred(FILES.items(), compress=False)[:2048], "a.tar", "cut short"),
        (zipped([]), "a.zip", "holds no files"),
        (b"hello", "notes.txt", "is not a bot"),
        (b"MZ\x90", "bot.exe", "a Windows program"),
        (b'run = "x"', "bot.toml", "Name the folder"),
    ],
    ids=range(9),
)
def test_what_is_no_bot_is_refused(refusal, data, file_name, message):
    assert message in refusal(data, file_name)


def test_a_lone_file_that_imports_its_neighbour_is_told_to_be_a_folder(make_folder):
    optional = "try:\n    import search\nexcept ImportError:\n    pass\nimport random"
    files = {"a.py": "import os\nfrom search import best", "b.py": optional}
    folder = make_folder(files | {"search.py": "", "random.py": ""})
    with pytest.raises(InputError, match=r"a\.py, line 2: it imports search\.py.*a folder"):
        pack(folder / "a.py")
    assert names_in(pack(folder / "b.py")) == ["b.py"]


@pytest.mark.parametrize(
    "sound",
    [zipped(FILES.items()), tarred(FILES.items()), tarred(FILES.items(), compress=False)[:4096]],
    ids=["zip", "tar.gz", "tar"],
)
def test_a_damaged_archive_is_refused_or_gives_a_sound_bundle(upload, tmp_path, sound):
    chance = random.Random(7)
    refused = 0
    for _ in range(250):
        data = bytearray(sound)
        for _ in range(chance.randint(1, 3)):
            at = chance.randrange(len(data))
            patch = chance.choice([b"\xff" * 4, b"\0", b"../", chance.randbytes(1)])
            data[at : at + chance.choice([len(patch), len(patch), 0])] = patch
        try:
            bundle = upload(data)
        except InputError:
            refused += 1
        else:
            assert upload(bundle.path.read_bytes()).hash == bundle.hash
    assert refused > 50
    assert {path.name for path in tmp_path.iterdir()} <= {"received", "scratch", "store"}
    assert not any((tmp_path / "scratch").iterdir())
