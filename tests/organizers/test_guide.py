"""docs/organizers.md, run as its reader would."""

from tests.support.guides import run_guide
from tests.support.processes import free_port


def test_the_organizers_guide_does_what_it_says(tmp_path):
    ports = {":8080": f":{free_port()}", ":50051": f":{free_port()}"}
    assert len(run_guide("organizers.md", tmp_path, replace=ports)) > 10
