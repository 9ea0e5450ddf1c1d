"""A bot as one archive, whose bytes depend only on the names and contents of its files."""

import codecs
import hashlib
import os
import re
import shutil
import stat
import tempfile
import zipfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import IO

from msgspec import Struct

from turnhall.bots.archives import ARCHIVE_SUFFIX, extract, is_archive
from turnhall.bots.contents import Contents, Parts, is_clutter, over_limit
from turnhall.bots.imports import refuse_sibling_imports
from turnhall.bots.jars import is_whole_bot
from turnhall.bots.layout import is_output, project_languages
from turnhall.bots.manifest import Manifest, read_manifest
from turnhall.bots.sources import (
    COMPILED,
    UTF16_MARKS,
    WHAT_A_BOT_IS,
    first_bytes,
    is_executable,
    language_of,
    source_language,
)
from turnhall.errors import InputError
from turnhall.files.names import printable
from turnhall.runtime.folders import cache_folder
from turnhall.runtime.limits import MB, limit

_FORMAT = b"turnhall bundle 1"


class Bundle(Struct, frozen=True):
    """A bot, checked and packed."""

    path: Path
    """The archive, named `HASH.zip`."""
    hash: str
    """The SHA-256 of the archive, in hex."""
    size: int
    manifest: Manifest
    """Unless the bot names itself, its name is that of the file or folder that it came from."""


def pack(path: Path) -> Bundle:
    """Pack a source file, an executable, a folder or an archive, into the cache folder."""
    where = printable(str(path))
    into = cache_folder() / "bundles"
    if not os.path.exists(path):
        if re.fullmatch(r"[^/]+@\d+", where):
            raise InputError(
                f"{where}: no such file or folder. A submitted bot is written with its owner: "
                f"OWNER/{where}, or local/{where} in the hall on your own machine."
            )
        raise InputError(f"{where}: no such file or folder. {WHAT_A_BOT_IS}")
    name = Path(os.path.abspath(path)).name
    try:
        if path.is_dir():
            return _pack_folder(path, name, where, into)
        return _pack_file(path.resolve(), name, where, into, is_local=True)
    except PermissionError as error:
        raise InputError(f"{error.filename}: {error.strerror}.") from None


def accept_upload(upload: Path, file_name: str, into: Path) -> Bundle:
    """Check one file or an archive that a stranger sent, and pack it in the folder `into`.

    `file_name` is what the sender called it. A refusal (`InputError`) leaves nothing in `into`.
    """
    name = PurePosixPath(file_name.replace("\\", "/")).name or "bot"
    return _pack_file(upload, name, printable(name[:100]), into, is_local=False)


def unpack(archive: Path, folder: Path) -> None:
    """Unpack a bundle into a new or empty folder, checking it again. A refusal leaves it empty."""
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=folder, prefix=".unpacking-") as staging:
        with archive.open("rb") as file:
            extract(file, Contents(Path(staging), archive.name))
        for entry in Path(staging).iterdir():
            entry.rename(folder / entry.name)


def unpacked_manifest(folder: Path) -> Manifest:
    return read_manifest(folder, _bundled_name(folder, "bot"), "")


def _pack_folder(folder: Path, name: str, where: str, into: Path) -> Bundle:
    """An earlier build can be past every limit, so it is copied only if the bot may need it."""
    with tempfile.TemporaryDirectory(prefix="turnhall-bundle-") as staging:
        contents = Contents(Path(staging), where)
        outputs: list[tuple[Path, Parts]] = []
        _copy(_walk(folder, (), contents, outputs), contents)
        if outputs and not _holds_project(Path(staging)):
            _copy((file for each in outputs for file in _walk(*each, contents, None)), contents)
        root, wrappers = _unwrapped(Path(staging))
        return _seal(root, name, where, "/".join((where.rstrip("/"), *wrappers, "")), into)


def _holds_project(staging: Path) -> bool:
    try:
        return _is_project(read_manifest(_unwrapped(staging)[0], "bot", ""))
    except InputError:
        return False


def _copy(found: Iterator[tuple[Parts, os.DirEntry[str]]], contents: Contents) -> None:
    files = []
    size = 0
    for parts, entry in found:
        files.append((parts, entry))
        size += entry.stat().st_size
        contents.expect(len(files), size)
    for parts, entry in files:
        with open(entry, "rb") as file:
            contents.add(parts, file)


def _walk(
    folder: Path, above: Parts, contents: Contents, outputs: list[tuple[Path, Parts]] | None
) -> Iterator[tuple[Parts, os.DirEntry[str]]]:
    """Given a list of `outputs`, it adds compilers' folders to that instead of entering them."""
    with os.scandir(folder) as entries:
        for entry in entries:
            name = "/".join((*above, entry.name))
            parts = contents.parts(name)
            if is_clutter(parts):
                continue
            if entry.is_file(follow_symlinks=False):
                yield parts, entry
            elif not entry.is_dir(follow_symlinks=False):
                raise contents.not_a_file(name, is_link=entry.is_symlink())
            elif Path(entry, "pyvenv.cfg").exists() or Path(entry).resolve() == cache_folder():
                continue
            elif outputs is not None and is_output(Path(entry)):
                outputs.append((Path(entry), parts))
            else:
                yield from _walk(Path(entry), parts, contents, outputs)


def _pack_file(path: Path, name: str, where: str, into: Path, *, is_local: bool) -> Bundle:
    with _open_ordinary(path, where) as file, tempfile.TemporaryDirectory("-turnhall") as staging:
        root = Path(staging)
        contents = Contents(root, where)
        start = file.read(512)
        file.seek(0)
        if not start:
            raise InputError(f"{where} is empty.")
        is_jar = name.lower().endswith(".jar") and not is_executable(path)
        is_packed = is_archive(start) or ARCHIVE_SUFFIX.search(name) or is_jar
        if is_packed and not (is_jar and is_whole_bot(path)):
            _refuse_past_upload_limit(os.fstat(file.fileno()).st_size, where)
            is_ours = extract(file, contents) == _FORMAT
            root, wrappers = _unwrapped(root)
            if is_jar and _holds_only_classes(root):
                raise InputError(
                    f"{where} is not a runnable jar: its manifest names no Main-Class that it "
                    "holds. Pack it with one, or give the project's folder."
                )
            stem = ARCHIVE_SUFFIX.sub("", name)
            default_name = _bundled_name(root, stem) if is_ours else (*wrappers, stem)[0]
            return _seal(root, default_name, where, f"{where}: ", into)
        if not is_local:
            _refuse_past_upload_limit(os.fstat(file.fileno()).st_size, where)
        contents.expect(1, os.fstat(file.fileno()).st_size)
        # A leading dot would hide it from the search for the main file.
        contents.add(contents.parts(name.lstrip(".") or "bot"), file)
        lone = next(root.iterdir())
        _refuse_unless_a_bot(lone, start, where)
        if is_local and language_of(lone) == "python":
            refuse_sibling_imports(path, where)
        return _seal(root, lone.stem, where, where.removesuffix(lone.name), into)


def _holds_only_classes(root: Path) -> bool:
    names = [file.name.lower() for file in root.rglob("*")]
    has_bot = any(name.startswith("bot.toml") or source_language(Path(name)) for name in names)
    return not has_bot and any(name.endswith(".class") for name in names)


def _open_ordinary(path: Path, where: str) -> IO[bytes]:
    if not stat.S_ISREG(path.lstat().st_mode):
        raise InputError(f"{where} is not an ordinary file. {WHAT_A_BOT_IS}")
    return open(os.open(path, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK), "rb")


def _refuse_past_upload_limit(size: int, where: str) -> None:
    if size > limit("upload_mb") * MB:
        raise over_limit(where, "upload_mb")


def _refuse_unless_a_bot(file: Path, start: bytes, where: str) -> None:
    if language_of(file):
        return
    if start.startswith(b"MZ"):
        raise InputError(f"{where} is a Windows program. Give its source, or build it for Linux.")
    if file.name.lower() == "bot.toml" or project_languages(file.name):
        raise InputError(f"{where} is only a part of a bot. Name the folder that holds it.")
    raise InputError(f"{where} is not a bot. {WHAT_A_BOT_IS}")


def _unwrapped(root: Path) -> tuple[Path, Parts]:
    """Step into a folder that holds everything, and say which steps were taken."""
    wrappers: Parts = ()
    while len(entries := list(root.iterdir())) == 1 and entries[0].is_dir():
        root = entries[0]
        wrappers += (root.name,)
    return root, wrappers


def _bundled_name(root: Path, otherwise: str) -> str:
    entries = list(root.iterdir())
    return entries[0].stem if len(entries) == 1 else otherwise


def _mend_text(file: Path) -> None:
    """Undo what Windows does to source and scripts, which javac and the kernel can't read."""
    start = first_bytes(file, 1024)
    # Go sources are left for the build to mend: mending them here would change stored hashes.
    is_source = source_language(file) not in (None, "go")
    if is_source and start.startswith(UTF16_MARKS):
        text = file.read_bytes().decode("utf-16", "replace")
        file.write_bytes(text.replace("\r\n", "\n").encode())
        return
    first_line = start.removeprefix(codecs.BOM_UTF8).partition(b"\n")[0]
    is_script = first_line.startswith(b"#!") or file.suffix.lower() == ".sh"
    # A script whose first line is sound may have binary data after it.
    is_from_windows = start.startswith(codecs.BOM_UTF8) or first_line.endswith(b"\r")
    if (is_source or is_script) and is_from_windows:
        file.write_bytes(file.read_bytes().removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n"))


def _is_project(manifest: Manifest) -> bool:
    """Whether we compile it from its subfolders, and so have no use for an earlier build."""
    return "/" in manifest.source and not manifest.run and manifest.language in COMPILED


def _remove_output(root: Path, main: Path) -> bool:
    folders = (folder for folder in sorted(root.rglob("*/")) if folder not in main.parents)
    outputs = list(filter(is_output, folders))
    for folder in outputs:
        shutil.rmtree(folder, ignore_errors=True)
        with suppress(OSError):
            os.removedirs(folder.parent)
    return bool(outputs)


def _seal(root: Path, default_name: str, where: str, before_file_names: str, into: Path) -> Bundle:
    files = {file.relative_to(root).as_posix(): file for file in root.rglob("*") if file.is_file()}
    if not files:
        raise InputError(f"{where} holds no files. {WHAT_A_BOT_IS}")
    for file in files.values():
        _mend_text(file)
    manifest = read_manifest(root, default_name, before_file_names)
    if _is_project(manifest) and _remove_output(root, root / manifest.source):
        return _seal(_unwrapped(root)[0], default_name, where, before_file_names, into)
    with tempfile.TemporaryFile() as packed:
        with zipfile.ZipFile(packed, "w") as archive:
            archive.comment = _FORMAT
            for name in sorted(files):
                entry = zipfile.ZipInfo(name)
                entry.compress_type = zipfile.ZIP_DEFLATED
                entry.external_attr = (stat.S_IFREG | 0o755) << 16
                with files[name].open("rb") as source, archive.open(entry, "w") as target:
                    while chunk := source.read(MB):
                        target.write(chunk)
                        _refuse_past_upload_limit(packed.tell(), where)
        size = packed.tell()
        _refuse_past_upload_limit(size, where)
        packed.seek(0)
        digest = hashlib.file_digest(packed, "sha256").hexdigest()
        return Bundle(_keep(packed, into / f"{digest}.zip"), digest, size, manifest)


def _keep(packed: IO[bytes], path: Path) -> Path:
    """Another process may be reading or writing the same bundle, so it appears whole."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".packing-") as scratch:
        partial = Path(scratch, path.name)
        packed.seek(0)
        with partial.open("wb") as target:
            shutil.copyfileobj(packed, target)
        partial.replace(path)
    return path
