import fcntl
import gc
import os
import shutil
import signal

import pytest

os.environ.setdefault("GRPC_ENABLE_FORK_SUPPORT", "0")
os.environ.setdefault("GRPC_VERBOSITY", "NONE")
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
pytest.register_assert_rewrite("tests.support")


# Under `&` or nohup these are ignored, and the commands that tests interrupt would inherit that.
for _number in (signal.SIGINT, signal.SIGHUP):
    if signal.getsignal(_number) == signal.SIG_IGN:
        signal.signal(_number, lambda *_: None)

_KEPT_SETTINGS = ("TURNHALL_NO_FETCH", "TURNHALL_CONDA_CHANNEL", "TURNHALL_PURE_PYTHON")
# So that no worker of xdist is left with a long file at the end.
_LONGEST_FIRST = (
    *("install", "chaos", "web", "submitting", "local", "organizers", "operators"),
    *("compatibility", "chain", "added_games", "workbench", "authors", "bots", "referee", "house"),
)


@pytest.fixture(scope="session")
def lexicons(pytestconfig, tmp_path_factory):
    """A cache to copy, which holds the compiled built-in lexicons."""
    from tests.support.lexicons import compiled_lexicons

    kept = getattr(pytestconfig, "cache", None)
    return compiled_lexicons(kept.mkdir("lexicons") if kept else tmp_path_factory.mktemp("words"))


@pytest.fixture(scope="session", autouse=True)
def own_folders(tmp_path_factory, lexicons):
    """No test sees the developer's hall, login or settings."""
    base = tmp_path_factory.getbasetemp()
    whole_run = base.parent if os.environ.get("PYTEST_XDIST_WORKER") else base
    with (whole_run / "cache.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not (whole_run / "cache").exists():
            shutil.copytree(lexicons, whole_run / "cache")
    with pytest.MonkeyPatch.context() as patch:
        for name in list(os.environ):
            if name.startswith("TURNHALL_") and name not in _KEPT_SETTINGS:
                patch.delenv(name)
        patch.setenv("TURNHALL_CACHE", str(whole_run / "cache"))
        patch.setenv("TURNHALL_CONFIG", str(base / "config"))
        patch.setenv("TURNHALL_DATA", str(base / "data"))
        yield


@pytest.fixture(scope="session")
def shared_redis(tmp_path_factory):
    from tests.support.redis_server import SharedRedis, redis_url

    with redis_url(tmp_path_factory.mktemp("redis")) as url:
        yield SharedRedis(url)


@pytest.fixture(scope="module")
def hall(tmp_path_factory, shared_redis):
    """A referee and a coordinator in this process, and a Celery worker, for one file's tests."""
    from tests.support.assembled_hall import assembled_hall

    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis) as running:
        yield running


@pytest.fixture(scope="module")
def workerless_hall(tmp_path_factory, shared_redis):
    from tests.support.assembled_hall import assembled_hall

    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis, workers=0) as running:
        yield running


@pytest.fixture
def role_hall(tmp_path_factory):
    """For a test that stops a role: each is a process. It has no worker."""
    from tests.support.hall import running_hall

    with running_hall(tmp_path_factory.mktemp("hall"), workers=0) as running:
        yield running


def _fail_a_skip_in_ci(report):
    """CI has everything but a Docker engine and other people's games: a skip would hide a fault."""
    if report.skipped and os.environ.get("CI") == "true":
        reason = str(report.longrepr)
        if not any(excuse in reason for excuse in ("Docker engine", "real games")):
            report.outcome, report.longrepr = "failed", f"Skipped in CI: {reason}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _fail_a_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _fail_a_skip_in_ci((yield))


def pytest_collection_modifyitems(items):
    """A folder's files stay together, since they share fixtures."""
    ranks = {folder: rank for rank, folder in enumerate(_LONGEST_FIRST)}
    items.sort(key=lambda item: ranks.get(item.path.parent.name, len(ranks)))


def pytest_collection_finish():
    """Or every full garbage collection would go through all the modules and tests."""
    gc.freeze()
