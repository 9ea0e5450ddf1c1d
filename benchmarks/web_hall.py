"""What the two benchmarks of the web site share: a hall with a site, and its processor time."""

import contextlib
import tempfile
from pathlib import Path

import psutil

from tests.support.hall import running_hall
from tests.web.running import Site


@contextlib.contextmanager
def running_site():
    with tempfile.TemporaryDirectory() as folder, running_hall(Path(folder), workers=0) as hall:
        yield Site(hall)


def cpu_seconds(site):
    """Of the site, the coordinator and the referee together."""
    processes = (site.process, site.hall.coordinator, site.hall.referee)
    return sum(sum(psutil.Process(process.pid).cpu_times()[:2]) for process in processes)


def p95(samples):
    return sorted(samples)[-(len(samples) // 20) - 1]
