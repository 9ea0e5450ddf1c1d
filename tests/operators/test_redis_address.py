"""One TURNHALL_REDIS_URL, read alike by the store and by Celery's broker."""

import logging
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import quote

import pytest
from celery import Celery

from tests.operators.servers import ODD_PASSWORD, certificates, dead_address, redis_server
from tests.support.processes import run_cli
from turnhall.cli.common.logs import _Lines
from turnhall.errors import InputError, Unreachable
from turnhall.runtime.broker import QUEUE, TASK, celery_settings
from turnhall.runtime.redis_address import parse_redis_url
from turnhall_services.store.connection import Connection
from turnhall_workers import app as worker_app

ESCAPED = quote(ODD_PASSWORD, safe="")


@pytest.fixture(scope="module")
def tls(tmp_path_factory):
    return certificates(tmp_path_factory.mktemp("tls"))


@pytest.fixture(scope="module")
def places(tmp_path_factory, tls):
    """What stands for each {name} in this file's URLs."""
    folder = tmp_path_factory.mktemp("r")
    login = (f'requirepass "{ODD_PASSWORD}"', f'user "a;b" on ">{ODD_PASSWORD}" ~* &* +@all')
    with (
        redis_server(folder / "plain", *login, f'unixsocket "{folder}/a;b"') as plain,
        redis_server(folder / "tls", *login, tls=tls) as secure,
        redis_server(
            folder / "sentinel",
            'requirepass "hush&sentinel"',
            f"sentinel monitor hall 127.0.0.1 {plain.port} 1",
            f'sentinel auth-pass hall "{ODD_PASSWORD}"',
            sentinel=True,
        ) as sentinel,
        dead_address() as dead,
    ):
        yield {
            "raw": ODD_PASSWORD,
            "escaped": ESCAPED,
            "plain": f"127.0.0.1:{plain.port}",
            "socket": f"{folder}/a;b",
            "secure": f"127.0.0.1:{secure.port}",
            "misnamed": f"localhost:{secure.port}",
            "sentinel": f"127.0.0.1:{sentinel.port}",
            "dead": dead,
        }


def celery_for(url):
    celery = Celery(set_as_current=False)
    celery.conf.update(celery_settings(url))
    return celery


def use(monkeypatch, tls, settings):
    for name, path in tls.environment().items():
        if name.removeprefix("TURNHALL_REDIS_") in settings.split():
            monkeypatch.setenv(name, path)


@pytest.mark.parametrize(
    ("url", "settings"),
    [
        ("redis://:{escaped}@{plain}", ""),
        ("redis://:{raw}@{plain}/3", ""),
        (" REDIS://a;b:{raw}@{plain}/4/\n", ""),
        ("redis://{plain}?db=5&password={raw}", ""),
        ("unix://:{raw}@{socket}?db=6", ""),
        ("rediss://:{raw}@{secure}/1", "CA CERT KEY"),
        ("rediss://:{raw}@{misnamed}/2?ssl_cert_reqs=none", "CERT KEY"),
        ("redis+sentinel://:{raw}@{dead},{sentinel}/hall/7?sentinel_password=hush&sentinel", ""),
    ],
)
def test_the_store_sees_the_task_that_celery_sends(places, tls, monkeypatch, url, settings):
    use(monkeypatch, tls, settings)
    monkeypatch.setenv("CELERY_BROKER_URL", f"redis://{places['dead']}")
    connection = Connection(url.format(**places))
    with celery_for(url.format(**places)) as celery:
        celery.send_task(TASK)
    assert connection.redis.llen(QUEUE) == 1
    assert "hush" not in connection.shown_url


@pytest.mark.parametrize(
    ("url", "settings", "cause"),
    [
        ("redis://:{raw}@{dead}", "", "can't be reached"),
        ("unix://:{raw}@{socket}-gone", "", "can't be reached"),
        ("redis://:hush@{plain}", "", "refused the password"),
        ("redis://{plain}", "", "refused the password"),
        ("redis://:{raw}@{plain}/99", "", "(?i)db index|no database"),
        ("redis://:{raw}@{secure}", "", "with TLS is rediss://"),
        ("rediss://:{raw}@{secure}", "CERT KEY", "can't be trusted.*TURNHALL_REDIS_CA"),
        ("rediss://:{raw}@{misnamed}", "CA CERT KEY", "can't be trusted.*mismatch"),
        ("rediss://:{raw}@{secure}", "CA", "TURNHALL_REDIS_CERT"),
        ("redis+sentinel://:{raw}@{sentinel}/hall", "", "sentinel_password="),
        ("redis+sentinel://:{raw}@{dead}/hall", "", "no Sentinel"),
        ("redis+sentinel://{sentinel}/other?sentinel_password=hush&sentinel", "", "master's name"),
    ],
)
def test_servers_and_workers_name_the_cause(places, tls, monkeypatch, url, settings, cause):
    use(monkeypatch, tls, settings)
    monkeypatch.setattr(worker_app, "START_TIMEOUT_S", 0)
    url = url.format(**places)
    with pytest.raises(Unreachable, match=cause) as of_server:
        Connection(url).await_ready(0)
    with pytest.raises(Unreachable, match=cause) as of_worker:
        worker_app._await_broker(celery_for(url), parse_redis_url(url))
    assert "hush" not in f"{of_server.value} {of_worker.value}"


@pytest.mark.parametrize(
    ("url", "cause"),
    [
        ("hush@127.0.0.1:6379", "must begin with"),
        ("amqp://:hush@127.0.0.1", "must begin with"),
        ("redis://:hush", "HOST:PORT"),
        ("redis://user:hush", "HOST:PORT"),
        ("redis://:hush@127.0.0.1:70000", "HOST:PORT"),
        ("redis://:hush@a..b", "HOST:PORT"),
        ("redis://127.0.0.1/hush", "as a number"),
        ("redis://127.0.0.1?pasword=hush", "unknown option"),
        ("redis://:hush%ff@127.0.0.1", "%25"),
        ("redis://:hush@127.0.0.1,127.0.0.1", "Sentinels"),
        ("redis+sentinel://:hush@127.0.0.1", "name the master"),
        ("unix://hush", "whole path"),
        ("rediss://:hush@127.0.0.1?ssl_cert_reqs=maybe", "required"),
        (f"rediss://:hush@127.0.0.1?ssl_ca_certs={__file__}", "no readable certificate"),
    ],
)
def test_a_mistyped_address_is_refused_without_being_quoted(url, cause):
    with pytest.raises(InputError, match=cause) as refusal:
        parse_redis_url(url)
    assert "hush" not in str(refusal.value)


def test_every_role_and_a_local_hall_give_one_line_and_the_status(places, tmp_path):
    common = {
        "TURNHALL_FILES": str(tmp_path),
        "TURNHALL_GRPC": "127.0.0.1:0",
        "TURNHALL_SERVER": places["dead"],
        "TURNHALL_WORKER_TOKEN": "w" * 32,
    }
    bad = {2: "redis://:hush", 3: f"redis://:hush@{places['dead']}"}

    def refusal(command, status):
        local = ["--data", tmp_path / f"hall{status}"] * (command == "workers")
        env = common | {"TURNHALL_REDIS_URL": bad[status]}
        return status, run_cli(command, *local, env=env, status=status).stderr

    commands = ("referee", "coordinator", "worker", "workers")
    with ThreadPoolExecutor(4) as pool:
        found = [pool.submit(refusal, command, status) for status in bad for command in commands]
    for status, said in (each.result() for each in found):
        [line] = said.splitlines()
        assert ("HOST:PORT" if status == 2 else f"{places['dead']} can't be reached") in line
        assert "hush" not in line


def test_a_url_that_a_library_logs_loses_its_password():
    text = f"no redis://a:{ESCAPED}@db:6379/0 and no unix:///r?password=hush"
    line = _Lines("worker", as_json=True).format(logging.makeLogRecord({"msg": text}))
    assert "hush" not in line
    assert "redis://db:6379/0" in line
