"""The organizing forms in a browser: refreshes, refusals, stages and times."""

import re
from itertools import islice

import pytest
from playwright.sync_api import expect

from tests.support.processes import wait_for
from tests.web.running import dots_bot, events, unique
from turnhall.v1 import bots_pb2
from turnhall.v1 import tournaments_pb2 as pb
from turnhall_services.web.pages.refusals import for_site

FORM = """<form action="/a"><input type="hidden" name="request_id" value="%s">
    <input name="text" value="old"><textarea name="lines">old</textarea>
    <input type="file" name="file">
    <input type="checkbox" name="tick" checked><select name="bot">%s</select></form>"""
SECTIONS = "<details><summary>One</summary></details><details open><summary>Two</summary></details>"
PATCH = """async (html) => {
    const { patch } = await import(document.querySelector("script").src.replace("site", "patch"));
    const fresh = new DOMParser().parseFromString(`<main id="main">${html}</main>`, "text/html");
    patch(document.querySelector("main"), fresh.querySelector("main"));
}"""
STATE = """() => {
    const { text, lines, file, tick, bot, request_id } = document.querySelector("[action='/a']");
    const open = [...document.querySelectorAll("details[open]")].map((each) => each.textContent);
    return [text.value, lines.value, file.files[0].name, tick.checked, bot.value, request_id.value,
        open, document.activeElement.name, text.selectionStart];
}"""


def form(request_id, bots):
    return FORM % (request_id, "".join(f"<option>{bot}</option>" for bot in bots))


def test_no_refresh_disturbs_a_form_whatever_changes_around_it(open_page):
    page = open_page("/rules")
    page.evaluate(PATCH, f"<div>{form('first', 'abc')}</div>{SECTIONS}")
    page.locator("[name=lines]").fill("typed too")
    page.locator("[name=file]").set_input_files({"name": "b.py", "mimeType": "", "buffer": b"1"})
    page.locator("[name=tick]").uncheck()
    page.locator("[name=bot]").select_option("b")
    page.get_by_text("One", exact=True).click()
    page.get_by_text("Two", exact=True).click()
    page.locator("[name=text]").fill("typed")
    page.keyboard.press("ArrowLeft")
    other = '<div><form action="/b"><input name="text"></form></div>'
    for html in (
        f"<p>New</p>{other}<div><p>New</p>{form('second', 'zabc')}</div>{SECTIONS}",
        f"<details><summary>New</summary></details>{SECTIONS}<div>{form('x', 'cba')}</div>{other}",
        f"<section id='new'><div>{form('third', 'ac')}</div><div>{SECTIONS}</div></section>",
        f"{form('fourth', 'b')}{SECTIONS}<p>End</p>",
    ):
        page.evaluate(PATCH, html)
        state = page.evaluate(STATE)
        assert state == ["typed", "typed too", "b.py", False, "b", "first", ["One"], "text", 4]
    tags = page.eval_on_selector_all("main > *", "all => all.map((each) => each.localName)")
    assert tags == ["form", "details", "details", "p"]


def test_the_bot_that_was_chosen_and_named_is_the_one_withdrawn(site, open_page):
    bots = ("house:random", "house:greedy", "house:strong")
    cup = site.hall.create(bots, start=False, format="single-elimination", pace_ms=60_000)
    page = open_page(f"/tournaments/{cup}", site.hall.admin_token)
    page.get_by_label("Withdraw a bot").select_option("house:greedy")
    page.get_by_label("Enter a bot").fill("house:")
    request = pb.WithdrawBotRequest(tournament_id=cup, bot="house:random")
    site.hall.client().tournaments.WithdrawBot(request)
    expect(page.locator("td a.name")).to_have_count(2)
    expect(page.get_by_label("Enter a bot")).to_have_value("house:")
    site.hall.change(cup, "start")
    expect(page.locator(".bracket")).to_be_visible()
    asked = []
    page.on("dialog", lambda question: (asked.append(question.message), question.accept()))
    page.get_by_role("button", name="Withdraw").click()
    expect(page.locator("h1 .tag")).to_have_text("finished")
    assert asked[0].startswith("Withdraw house:greedy from cup?")
    assert site.hall.tournament(cup).standings.rows[0].player.name == "house:strong"


def test_the_form_makes_stages_and_times_and_enter_starts_nothing(site, open_page, console_errors):
    page = open_page("/tournaments/new", site.hall.admin_token, timezone_id="Europe/Kyiv")
    page.get_by_label("Description").fill("**Live** <b>here</b>")
    page.get_by_label("Format").select_option("swiss")
    page.get_by_label("Rounds").fill("0")
    page.get_by_label("Format").select_option("round-robin")
    page.get_by_role("button", name="Add a stage").click()
    page.get_by_label("How many go on").first.fill("2")
    page.get_by_label("Wait for an organizer").check()
    page.get_by_label("This stage's pace").last.fill("900")
    page.locator("[name='stages.1.games']").fill("3")
    page.get_by_label("Authors may enter").check()
    page.locator("[name=deadline]").fill("2099-01-10T18:00")
    page.locator("[name=starts]").fill("2099-07-10T18:00")
    page.get_by_text("Clock, privacy").click()
    page.get_by_label("Seats at a table").fill("1")
    page.get_by_text("Clock, privacy").click()
    page.get_by_label("Name").first.fill("Финал")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Seats at a table")).to_be_focused()
    page.get_by_label("Seats at a table").fill("2")
    page.keyboard.press("Enter")

    expect(page.get_by_role("alert")).to_contain_text("“Games in a pairing” is 3.")
    assert "400" in console_errors.pop()
    expect(page.locator("[name='stages.1.games']")).to_be_focused()
    page.locator("[name='stages.1.games']").fill("4")
    page.keyboard.press("Enter")
    expect(page.locator("h1")).to_have_text("Финал upcoming")
    expect(page.locator(".prose")).to_have_text("Live <b>here</b>")
    expect(page.locator("#dates")).to_contain_text(
        re.compile(r"until 10 Jan 2099, 18:00 (EET|GMT)")
    )
    settings = site.hall.tournament(page.url.rpartition("/")[2]).tournament.settings
    times = [each.ToJsonString() for each in (settings.deadline, settings.starts)]
    assert times == ["2099-01-10T16:00:00Z", "2099-07-10T15:00:00Z"]
    assert list(settings.stages) == [
        pb.Stage(format="round-robin", games=2, groups=1, advance=2),
        pb.Stage(format="single-elimination", games=4, groups=1, hold=True, pace_ms=900),
    ]


def test_an_author_enters_a_private_tournament_until_its_deadline(site, open_page, console_errors):
    hall, author = site.hall, unique("author")
    token = hall.add_user(author)
    request = bots_pb2.RegisterRemoteBotRequest(name="far", games=["dots"])
    hall.client(token).bots.RegisterRemoteBot(request)
    site.submit(token, "draft", dots_bot())
    now_s = hall.now_ms() // 1000
    times = {"deadline": {"seconds": now_s + 3600}, "starts": {"seconds": now_s + 10**6}}
    cup = hall.create(start=False, open_entry=True, entrants_only=True, **times)
    page = open_page("/tournaments", token)
    page.locator(f"a[href$='{cup}']").click()
    expect(page.get_by_label("Enter a bot")).to_be_visible()
    expect(page.locator("main")).not_to_contain_text("house:greedy")
    page.get_by_label("Enter a bot").select_option(f"{author}/draft")
    page.get_by_role("button", name="Enter").click()
    expect(page.locator("#entry [role=alert]")).to_contain_text("was never submitted")
    assert "409" in console_errors.pop() and page.url.endswith(cup)
    page.get_by_label("Enter a bot").select_option(f"{author}/far")
    page.get_by_role("button", name="Enter").click()
    expect(page.locator("td a.name")).to_have_count(3)
    expect(page.locator("#dates")).to_contain_text("Entry is open until")
    with hall.later(7200):
        expect(page.locator("#dates")).to_contain_text("The deadline passed")
        expect(page.get_by_label("Enter a bot")).to_have_count(0)
    hall.change(cup, "cancel")


def test_a_held_stage_is_started_by_a_button_and_watched_move_by_move(site, open_page):
    final = pb.Stage(format="single-elimination", hold=True, pace_ms=1_500)
    stages = [pb.Stage(format="swiss", advance=2), final]
    cup = site.hall.create(options='{"size": "4x4"}', stages=stages)
    page = open_page(f"/tournaments/{cup}", site.hall.admin_token)
    expect(page.locator("#held")).to_contain_text("Stage 2 waits")
    page.get_by_role("button", name="Start stage 2").click()
    expect(page.locator(".bracket")).to_be_visible()
    expect(page.locator("#featured .board")).to_be_visible()
    live = wait_for(lambda: site.api(f"/live-matches?tournament_id={cup}")["matches"])[0]
    path = f"/api/v1/matches/{live['id']}/events"
    with site.visitor() as visitor, visitor.stream("GET", path) as stream:
        first, second = (int(event["id"]) for event in islice(events(stream), 2))
    site.hall.change(cup, "cancel")
    # One move of the 24; or a few, if this machine stalled.
    assert 0 < second - first <= 4


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        (
            'there is no bot "games". `turnhall bot list` shows them all.',
            'there is no bot "games".',
        ),
        ("a.zip is over 1 MB (TURNHALL_LIMIT_UPLOAD_MB). Trim it.", "a.zip is over 1 MB. Trim it."),
        ("full. Delete some: `turnhall bot delete`.", "full. Delete some."),
        ('--rule "size": write KEY=VALUE.', 'the house rule "size": write KEY=VALUE.'),
        ('no lexicon. Name one with --lexicon. Add "bank_ms".', "no lexicon. Add “Time bank”."),
        ("stages.1.rounds must be a whole number.", "“Rounds” must be a whole number."),
    ],
)
def test_a_page_names_no_command_flag_variable_or_key(message, shown):
    assert for_site(message) == shown
