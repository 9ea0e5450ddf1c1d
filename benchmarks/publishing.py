"""What the static site of a round-robin of 200 bots costs: 79,600 random games of 5x5 Dots."""

import resource
import shutil
import tempfile
import time
from pathlib import Path
from random import Random

from benchmarks.web_hall import running_site
from benchmarks.web_pages import play_out, random_games
from tests.web.scripted_play import create
from turnhall.v1.tournaments_pb2 import Stage
from turnhall_services.web.pages.publishing.writer import write_site

BOTS = 200
MB = 1024 * 1024


def main():
    with running_site() as site, tempfile.TemporaryDirectory() as folder:
        hall, luck = site.hall, Random(1)
        names = [f"team-{number}" for number in range(BOTS)]
        cup = create(hall, names, [Stage(format="round-robin", games=4)], options="")
        play_out(hall, cup, random_games(luck), luck)

        started, cpu_before = time.perf_counter(), time.process_time()
        [published] = write_site(hall.client(), [cup], Path(folder))
        seconds, cpu = time.perf_counter() - started, time.process_time() - cpu_before
        peak_mb = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
        sizes = [path.stat().st_size for path in Path(folder).rglob("*") if path.is_file()]
        print(f"{published.games:,} games, {published.replays:,} with a replay.")
        print(f"{seconds:.0f} s in all, {cpu:.0f} s of CPU, {peak_mb:.0f} MB of memory.")
        print(f"{len(sizes):,} files, {sum(sizes) / MB:.0f} MB; largest {max(sizes) / MB:.2f} MB.")

        zipped = Path(shutil.make_archive(f"{folder}/site", "zip", folder, "html"))
        print(f"Zipped: {zipped.stat().st_size / MB:.0f} MB.")


if __name__ == "__main__":
    main()
