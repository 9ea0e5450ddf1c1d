"""`turnhall workers`. The test does the slots' part."""

import json

from tests.sharing.people import Person, Slot, friendly
from turnhall.v1 import work_pb2


def test_everyone_sees_what_slots_do_and_what_waits_and_organizers_for_whom(workerless_hall):
    hall, slot = workerless_hall, Slot(workerless_hall, "box")
    anna, cup = Person(hall, "anna"), hall.create(name="[b]final")
    slot.take()
    match = friendly(anna.client)
    worker = {"name": "box", "slots": 1, "rules_version": 1}

    def listed(*arguments, **options):
        slot.client.work.ReportWorker(work_pb2.ReportWorkerRequest(worker=worker))
        return hall.cli("workers", *arguments, **options).stdout

    seen = json.loads(listed("--json"))
    [work], waiting = seen["workers"][0]["work"], seen["waiting"][-1]
    assert (work["class"], work["owner"], work["subject"]) == ("tournament", "admin", cup)
    assert (waiting["class"], waiting["owners"]) == ("friendly", 1)
    assert [(each["owner"], each["subject"]) for each in waiting["next"]] == [("anna", match)]
    public = json.loads(listed("--json", token=anna.token))
    assert public["workers"][0]["work"] == [work | {"owner": "", "subject": "", "name": ""}]
    assert public["waiting"][-1] == waiting | {"next": []} and work["start_time"]

    text, public_text = listed(), listed(token="")
    for shown in ("tournament", "Waiting: friendly work of 1 user"):
        assert shown in text and shown in public_text
    for hidden in (f"[b]final ({cup})", "anna", match):
        assert hidden in text and hidden not in public_text
