"""A whole course in a real browser. Nobody in it has a terminal."""

import csv
import datetime
import io
import zipfile
from pathlib import Path

from playwright.sync_api import expect

from tests.contests.course import BROKEN, FIRST, LAST, Course
from tests.web.running import form_token, unique
from turnhall.client.membership import contests_with_team
from turnhall.v1.accounts_pb2 import User

KYIV = {"timezone_id": "Europe/Kyiv"}
PHONE = {"viewport": {"width": 360, "height": 720}}
PASSWORD = "a long enough one"
PAGE = "# Задача\n\n<script>alert(1)</script> [bad](javascript:alert(1)) and **bold**"


def upload(page, name, content):
    file = {"name": name, "mimeType": "application/octet-stream", "buffer": content}
    page.get_by_label("A new version").set_input_files(file)
    with page.expect_navigation():
        page.get_by_role("button", name="Upload").click()


def download(page, link):
    with page.expect_download() as started:
        page.get_by_role("link", name=link).click()
    return Path(started.value.path()).read_bytes()


def press(page, button):
    page.once("dialog", lambda question: question.accept())
    with page.expect_navigation():
        page.get_by_role("button", name=button, exact=True).click()


def fits(page):
    return page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def set_password(page):
    for field in page.locator("input[type=password]").all():
        field.fill(PASSWORD)
    with page.expect_navigation():
        page.locator("main button.primary").first.click()


def test_a_course_from_its_form_to_its_marks(site, open_page, tmp_path):
    name, year = unique("курс"), datetime.date.today().year + 2
    home = f"/contests/{name}"
    organizer = open_page("/contests", site.hall.add_user(unique("teacher"), "organizer"), **KYIV)
    organizer.get_by_role("link", name="New contest").click()
    for field, value in {
        "name": name,
        "page": PAGE,
        "deadline": f"{year}-02-21T23:59",
        "team_size": "2",
        "rules": "size=3x3",
        "baselines": "easy = house:random",
        "baseline_games": "2",
        "submissions_per_day": "3",
    }.items():
        organizer.locator(f"[name={field}]").fill(value)
    organizer.get_by_text("Clock, and more").click()
    organizer.locator("[name=move_time_ms]").fill("20000")
    organizer.locator("[name=openings]").fill("1")
    press(organizer, "Create")
    expect(organizer.locator("#facts")).to_contain_text(f"21 Feb {year}, 23:59")
    expect(organizer.locator("#page")).to_contain_text("<script>alert(1)</script>")
    assert organizer.locator("#page :is(script, a)").count() == 0

    people = [unique(each) for each in ("Іра", "Олег", "Ada", "Idle")]
    teams = ("<b>Ракета</b>", "<b>Ракета</b>", "Lovelace", "Sleepers")
    roster = "name;team\n" + "".join(f"{p};{t}\n" for p, t in zip(people, teams, strict=True))
    organizer.get_by_role("link", name="Manage").click()
    file = {"name": "class.csv", "mimeType": "text/csv", "buffer": roster.encode("cp1251")}
    organizer.get_by_label("A CSV table").set_input_files(file)
    press(organizer, "Add the roster")
    links = csv.DictReader(io.StringIO(download(organizer, "Download").decode("utf-8-sig")))
    ira, oleh, ada = (open_page(row["link"], **PHONE) for row in list(links)[:3])
    for student in (ira, oleh, ada):
        set_password(student)
        expect(student.locator("#own-team")).to_be_visible()

    expect(ira.locator("#facts")).to_contain_text(f"21 Feb {year}, 21:59")
    upload(ira, "starter-python.zip", download(ira, "Python"))
    expect(ira.locator("#plays")).to_have_text("Version 1 will play.")
    upload(oleh, "bot (2).py", BROKEN.encode())
    expect(oleh.locator("#failed")).to_contain_text("no good")
    expect(oleh.locator("#plays")).to_have_text("Version 1 will play.")
    expect(oleh.locator("#uploads-left")).to_have_text("1 upload left today")
    expect(oleh.locator("#history li").last).to_contain_text(people[0])
    expect(oleh.locator("#practice")).to_contain_text("%")
    assert fits(oleh)

    organizer.goto(f"{home}/manage")
    organizer.get_by_label("Message").fill("The final is in *room 12*.")
    press(organizer, "Announce")
    organizer.goto(f"{home}/manage")
    organizer.get_by_role("combobox", name="Team").select_option("Lovelace")
    organizer.get_by_label("Until").fill(f"{year}-02-23T12:00")
    press(organizer, "Extend")
    expect(organizer.locator("tr", has_text="Lovelace")).to_contain_text(f"23 Feb {year}, 12:00")
    expect(organizer.locator("tr", has_text=teams[0])).to_contain_text("An unchanged starter")
    expect(organizer.locator("tr", has_text="Sleepers")).to_contain_text("nothing yet")
    organizer.goto(f"{home}/manage")
    press(organizer, "Freeze now")

    oleh.reload()
    expect(oleh.locator("#announcements em")).to_have_text("room 12")
    expect(oleh.locator("#closed")).to_contain_text("passed on")
    expect(oleh.locator("#closed time")).to_be_visible()
    upload(ada, "late.py", LAST.encode())
    ada.get_by_role("link", name="Marks").click()
    expect(ada.locator("#marks")).to_contain_text("No marks yet")

    press(organizer, "Start the final")
    expect(organizer.locator(".podium")).to_contain_text("Lovelace")
    organizer.goto(f"{home}/marks")
    marks = download(organizer, "Download for Excel")
    assert marks.startswith(b"\xef\xbb\xbf")
    rows = {row["name"]: row for row in csv.DictReader(io.StringIO(marks.decode("utf-8-sig")))}
    assert rows.keys() == set(people)
    assert (rows[people[3]]["easy"], rows[people[0]]["bot"][-2:]) == ("0.0", "@1")
    ada.reload()
    expect(ada.locator("#marks tbody tr")).to_have_count(1)
    expect(ada.locator("#marks tbody")).to_contain_text(people[2])
    assert fits(ada)

    organizer.goto(f"{home}/manage")
    with zipfile.ZipFile(io.BytesIO(download(organizer, "Download the sources"))) as sources:
        assert sources.read("Lovelace/late.py").decode() == LAST
        assert "-b-Ракета--b-/bot.py" in sources.namelist()
    zipfile.ZipFile(io.BytesIO(download(organizer, "Download the pages"))).extractall(tmp_path)
    assert not any(person in (tmp_path / "index.html").read_text() for person in people)
    organizer.goto((tmp_path / "index.html").as_uri())
    expect(organizer.locator("#page")).to_contain_text("Задача")
    organizer.get_by_role("link", name="Standings and replays").click()
    expect(organizer.locator(".podium")).to_contain_text(teams[0])


def test_strangers_sign_up_and_form_a_team(site, open_page, tmp_path, console_errors):
    contest = Course(site.hall, tmp_path, (), {"join": "code", "code": "spring", "team_size": 2})

    def sign_up(page):
        page.locator("#joining").get_by_role("link", name="Sign up").click()
        page.locator("[name=name]").fill(unique("stranger"))

    sign_up(first := open_page(f"/contests/{contest.name}", **PHONE))
    first.locator("[name=code]").fill("spring")
    set_password(first)
    first.get_by_label("Name of a new team").fill("house:strong")
    press(first, "Join")
    expect(first.locator("#joining .refusal")).to_contain_text("house bots")
    console_errors.clear()
    first.get_by_label("Name of a new team").fill("Owls")
    press(first, "Join")
    sign_up(second := open_page(first.get_by_role("link", name="this link").get_attribute("href")))
    set_password(second)
    press(second, "Join")
    expect(second.locator("#own-team h2")).to_have_text("Owls")
    assert len(contest.teams()["Owls"].members) == 2


def test_saving_the_settings_unchanged_changes_nothing(site, open_page, tmp_path):
    (tmp_path / "uk.md").write_text("Привіт\n\nусім")
    stages = [
        {"format": "swiss", "rounds": 3, "advance": 2, "hold": True},
        {"format": "single-elimination", "games": 4, "pace_ms": 500, "hold": True},
    ]
    keys = {"page": {"uk": "uk.md"}, "bank_ms": 5000, "memory_mb": 99, "allow_remote": True}
    keys |= {"join": "code", "visibility": "entrants", "baselines": ["house:greedy"]}
    keys |= {"deadline": "2099-07-01T12:00:59-05:00", "opens": "2031-01-01"}
    keys["final"] = {"stages": stages, "rated": False, "starts": "2099-12-01", "description": "Hi"}
    contest = Course(site.hall, tmp_path, (), keys)
    before = contest.get().settings
    page = open_page(f"/contests/{contest.name}/settings", site.hall.admin_token, **KYIV)
    expect(page.locator("[name=deadline]")).to_have_value("2099-07-01T20:00:59")
    press(page, "Save")
    assert contest.get().settings == before
    page.goto(f"/contests/{contest.name}/settings")
    page.locator("[name=team_size]").fill("3")
    press(page, "Save")
    before.team_size = 3
    assert contest.get().settings == before


def test_a_student_reaches_no_managers_page_or_form(site, tmp_path):
    contest = Course(site.hall, tmp_path, ("red", "blue"), {})
    contest.send("blue", FIRST)
    home = f"/contests/{contest.name}"
    with site.visitor(contest.tokens["red"]) as student:
        for page in ("manage", "settings", "sources.zip", "site.zip"):
            assert student.get(f"{home}/{page}").status_code == 403
        form = {"csrf": form_token(student, home), "text": "Hi", "team": "red"}
        for action in ("announce", "freeze", "final", "extend", "settings", "roster"):
            assert student.post(f"{home}/{action}", data=form).status_code == 403
        assert contest.person("blue") not in student.get(f"{home}/teams").text
    assert site.api(f"/contests/{contest.name}")["contest"]["teams"][0]["members"] == []


def test_a_doubtful_guess_at_a_rosters_encoding_is_shown(site, tmp_path):
    home = f"/contests/{Course(site.hall, tmp_path, (), {}).name}"
    roster = f"name\n{unique('Ayşe')}\n".encode("cp1254")
    with site.visitor(site.hall.admin_token) as organizer:
        form = {"csrf": form_token(organizer, home)}
        page = organizer.post(f"{home}/roster", data=form, files={"file": ("9a.csv", roster)})
    assert page.text.count("9a.csv is not UTF-8, and was read as") == 1


def test_the_upload_page_sends_a_member_to_their_open_contest(site, tmp_path):
    contest = Course(site.hall, tmp_path, ("red",), {})
    link = f'href="/contests/{contest.name}"'
    assert link in site.get("/upload", contest.tokens["red"]).text
    contest.change(freeze=True)
    assert link not in site.get("/upload", contest.tokens["red"]).text


def test_a_member_is_not_led_to_a_contest_that_they_cannot_see(site, tmp_path):
    contest = Course(site.hall, tmp_path, ("red",), {})
    user = User(teams=["hidden:red", f"{contest.name}:red"])
    (found,) = contests_with_team(contest["red"], user)
    assert found.settings.name == contest.name


def test_a_tablet_shows_the_link_to_the_account(site, open_page):
    token = site.hall.add_user(unique("olga"))
    page = open_page("/contests?lang=uk", token, viewport={"width": 768, "height": 1024})
    for name in page.locator(".top .name").all():
        assert name.evaluate("name => name.clientWidth > 0 && name.scrollWidth <= name.clientWidth")
    assert fits(page)
