import socket
import stat


def snapshot(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_a_hall_is_private_and_a_newer_one_is_refused_untouched(desk):
    assert desk.json("tournament", "list") == {"tournaments": []}
    assert stat.S_IMODE((desk.data / "token").stat().st_mode) == 0o600
    assert stat.S_IMODE((desk.data / "redis").stat().st_mode) == 0o700
    token = (desk.data / "token").read_bytes().strip()
    assert [path.name for path, held in snapshot(desk.data).items() if token in held] == ["token"]

    (desk.data / "format").write_text("2\n")
    before = snapshot(desk.data)
    assert "has format 2" in desk.cli("tournament", "list", status=2).stderr
    assert snapshot(desk.data) == before


def test_damaged_data_is_named_and_kept(desk):
    desk.cli("tournament", "list")
    [log] = desk.data.glob("redis/*/*.incr.aof")
    log.write_bytes(damaged := b"garbage\r\n" + log.read_bytes())
    assert "redis: Bad file format" in desk.cli("tournament", "list", status=3).stderr
    assert log.read_bytes() == damaged
    assert not desk.processes()


def test_a_file_is_no_data_folder(desk):
    desk.data.touch()
    assert "is a file" in desk.cli("tournament", "list", status=2).stderr


def test_an_unreachable_redis_or_server_gets_one_message(desk):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{deaf.getsockname()[1]}"
        for name, value in (("REDIS_URL", f"redis://:secret@{address}"), ("SERVER", address)):
            done = desk.cli("run", desk.write_cup(), env={f"TURNHALL_{name}": value}, status=3)
            [message] = done.stderr.splitlines()
            assert address in message and "secret" not in message
    assert not desk.processes()
