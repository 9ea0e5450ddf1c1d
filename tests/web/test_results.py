"""A tournament's results as files."""

import asyncio
import codecs
import io
import zipfile

import pytest
from starlette.exceptions import HTTPException

from tests.support.assembled_hall import run_on_loop
from tests.web.running import Site, dots_bot, unique
from turnhall_services.web import downloads
from turnhall_services.web.bodies import Sender

ANNA = Sender("anna", is_user=True)
GET = {"type": "http", "method": "GET"}


@pytest.fixture(scope="module")
def cup(site):
    bot = site.submit(site.hall.add_user(unique("author")), "Ёжик", dots_bot())
    return site.played(bot, "house:random", name='Кубок "A"', options='{"size": "2x2"}', games=4)


def test_the_site_gives_what_the_command_writes(site, cup, tmp_path):
    formats = [f"--format={each}" for each in ("csv", "excel", "sheets", "records")]
    site.hall.cli("tournament", "export", cup, "--out", tmp_path, *formats)
    page = site.get(f"/tournaments/{cup}").text

    def fetched(file):
        assert f'href="/tournaments/{cup}/download/{file}"' in page
        reply = site.get(f"/tournaments/{cup}/download/{file}")
        assert reply.headers["content-disposition"].endswith(f"%20%22A%22-{file}")
        return reply.content

    for table in ("standings", "games"):
        plain = (tmp_path / f"{table}.csv").read_bytes()
        assert "Ёжик".encode() in plain and not plain.startswith(codecs.BOM_UTF8)
        for_excel = (tmp_path / f"{table}-excel.csv").read_bytes()
        assert fetched(f"{table}.csv") == for_excel == codecs.BOM_UTF8 + plain
    for kind in ("sheets", "records"):
        written = {path.name: path.read_bytes() for path in (tmp_path / kind).iterdir()}
        with zipfile.ZipFile(io.BytesIO(fetched(f"{kind}.zip"))) as archive:
            assert {name: archive.read(name) for name in archive.namelist()} == written
        assert len(written) == 4


def test_a_private_tournaments_files_are_for_its_entrants(site):
    cup = site.hall.create(entrants_only=True, open_entry=True, start=False)
    for token in ("", site.hall.add_user(unique("author"))):
        for file in ("standings.csv", "games.csv", "sheets.zip"):
            assert site.get(f"/tournaments/{cup}/download/{file}", token).status_code == 404


def test_too_many_games_are_refused_at_once(site, cup):
    strict = Site(site.hall, TURNHALL_LIMIT_DOWNLOAD_GAMES="3")
    try:
        assert "too many games" in strict.get(f"/tournaments/{cup}").text
        assert strict.get(f"/tournaments/{cup}/download/records.zip").status_code == 413
        assert strict.get(f"/tournaments/{cup}/download/standings.csv").status_code == 200
    finally:
        strict.stop()


def test_visitors_cannot_take_the_users_places(monkeypatch):
    monkeypatch.setattr(downloads, "_WAIT_S", 0.01)
    places = downloads.Downloads()

    async def is_admitted(reader):
        try:
            async with places.admitted(reader):
                return True
        except HTTPException:
            return False

    async def scene():
        first, second, third = (Sender(name, is_user=False) for name in "abc")
        async with places.admitted(first):
            assert not await is_admitted(first)
            async with places.admitted(second):
                assert await is_admitted(ANNA) and not await is_admitted(third)
        return await is_admitted(third)

    assert run_on_loop(scene())


@pytest.mark.parametrize("reader", ["leaves", "stalls"])
def test_the_work_stops_when_the_reader_does(monkeypatch, reader):
    monkeypatch.setenv("TURNHALL_LIMIT_STALL_SECONDS", "1")
    made = []

    def chunks():
        for number in range(1000):
            made.append(number)
            yield b"x"

    async def receive():
        if reader == "stalls":
            await asyncio.Event().wait()
        return {"type": "http.disconnect"}

    async def send(message):
        if reader == "stalls" and message.get("body"):
            await asyncio.Event().wait()

    source = chunks()
    download = downloads.Download(downloads.Downloads(), ANNA, "a.csv", "text/csv", source)
    run_on_loop(download(GET, receive, send))
    assert len(made) <= 2 and next(source, None) is None
