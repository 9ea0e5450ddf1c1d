"""The pages for accounts, in a real browser."""

import csv

import pytest
from playwright.sync_api import expect

from tests.accounts.people import PASSWORD, Person, sign_in, whose
from tests.web.running import form_token, unique
from turnhall_services.coordinator.accounts import sign_in as sign_in_service
from turnhall_services.rpc.errors import NotAllowed


@pytest.fixture(autouse=True)
def refusals_are_expected(console_errors):
    yield
    console_errors[:] = [error for error in console_errors if "status of 4" not in error]


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def type_twice(page, password, again=None):
    page.locator("[name=password]").fill(password)
    page.get_by_label("The same again").fill(again or password)


def session_of(page):
    return next(c["value"] for c in page.context.cookies() if c["name"] == "turnhall_token")


def test_a_newcomer_signs_up_changes_their_password_and_signs_in(hall, open_page, open_hall):
    name = unique("<b>Мар’яна & Co?")
    page = open_page("/sign-in?next=/bots")
    page.get_by_role("link", name="Make an account").click()
    page.get_by_label("Name").fill(name)
    type_twice(page, PASSWORD, "something else")
    press(page, "Sign up")
    expect(page.get_by_role("alert")).to_contain_text("passwords differ")
    assert PASSWORD not in page.content()
    type_twice(page, PASSWORD)
    press(page, "Sign up")
    page.wait_for_url("**/bots")
    page.get_by_role("link", name=name).click()
    elsewhere = sign_in(hall, name)
    page.get_by_label("Present password").fill(PASSWORD)
    type_twice(page, "a better password")
    press(page, "Change the password")
    expect(page.locator("main .notice")).to_contain_text("The password is set")
    assert (whose(hall, elsewhere), whose(hall, session := session_of(page))) == (None, name)

    press(page, "Sign out")
    page.get_by_role("link", name="Sign in").click()
    assert whose(hall, session) is None
    page.get_by_label("Name").fill(name.replace("’", "'"))
    page.locator("[name=password]").fill("a better password")
    press(page, "Sign in")
    page.get_by_role("link", name=name).click()
    page.get_by_label("What a new token is for").fill("laptop")
    press(page, "Make a token")
    assert whose(hall, token := page.locator(".secret code").inner_text()) == name
    page.get_by_role("link", name="Back to the account").click()
    page.once("dialog", lambda dialog: dialog.accept())
    press(page, "Revoke")
    expect(page.locator("main .notice")).to_contain_text("revoked")
    assert whose(hall, token) is None
    expect(page.locator("#sessions")).to_contain_text("Chrome, Linux")
    press(page, "End")
    page.wait_for_url("**/sign-in")


def test_sign_up_passes_a_contest_and_its_code_on(site, open_page, monkeypatch):
    def decide(store, request):
        if (request.contest, request.code) != ("course", "right"):
            raise NotAllowed("that code is wrong.")

    assert 'name="password"' not in site.get("/sign-up").text
    monkeypatch.setattr(sign_in_service, "check_may_sign_up", decide)
    page = open_page("/sign-up?contest=course&code=wrong")
    page.get_by_label("Name").fill(unique("student"))
    for code in ("wrong", "right"):
        expect(page.get_by_label("Contest code")).to_have_value("wrong")
        page.get_by_label("Contest code").fill(code)
        type_twice(page, PASSWORD)
        with page.expect_navigation():
            press(page, "Sign up")
    assert page.url.endswith("/contests/course?code=right")


def test_staff_add_a_class_whose_links_set_passwords(hall, site, open_page):
    names = [unique("=Алёна Ким"), unique("boris")]
    staff = open_page("/users", Person(hall, role="organizer").token)
    staff.get_by_text("Add users").click()
    staff.get_by_label("Names").fill("\n".join(names).replace(" ", "\t"))
    press(staff, "Add")
    with staff.expect_download() as download:
        staff.get_by_role("link", name="Download as CSV").click()
    rows = list(csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines()))
    assert [row["name"] for row in rows] == [f"'{names[0]}", names[1]]
    assert rows[0]["link"].startswith(f"{site.url}/set-password/")

    assert site.get(rows[0]["link"]).status_code == 200
    student = open_page(rows[0]["link"])
    type_twice(student, PASSWORD)
    press(student, "Set the password")
    expect(student.locator(".account")).to_contain_text(names[0])
    student.goto(rows[0]["link"])
    expect(student.get_by_role("heading")).to_have_text("This link no longer works")

    staff.goto(f"/users?find={names[0][-6:]}")
    staff.get_by_role("link", name=names[0]).click()
    press(staff, "End")
    expect(staff.locator("#sessions")).to_contain_text("There are no sessions")
    student.reload()
    expect(student.locator(".account")).to_contain_text("Sign in")
    press(staff, "New link")
    student.goto(staff.locator(".secret code").inner_text())
    expect(student.get_by_role("heading")).to_have_text("Set your password")


def test_an_admin_changes_a_role_renames_and_deletes(hall, open_page):
    anna, new = Person(hall), unique("Вера #1")
    page = open_page(f"/users/{anna.name}", hall.admin_token)
    page.get_by_label("Role").select_option("organizer")
    press(page, "Change the role")
    expect(page.locator("h1")).to_contain_text("organizer")
    page.get_by_label("New name").fill(new)
    press(page, "Rename")
    expect(page.locator("h1")).to_contain_text(new)
    page.get_by_label("To delete the user").fill(anna.name)
    press(page, "Delete for good")
    expect(page.get_by_role("alert")).to_contain_text("Nothing was deleted")
    assert whose(hall, anna.token) == new
    page.get_by_label("To delete the user").fill(new)
    press(page, "Delete for good")
    expect(page.locator("main .notice")).to_contain_text("has been deleted")
    assert whose(hall, anna.token) is None


def test_only_staff_and_assistants_see_other_users(hall, site):
    anna, student = Person(hall), Person(hall).edit(roster_of=(contest := unique("course")))
    for path in ("/users", f"/users/{student.name}"):
        assert [site.get(path, token).status_code for token in ("", anna.token)] == [401, 403]
    assistant = Person(hall).edit(assists=[contest])
    listed = site.get("/users", assistant.token).text
    assert student.name in listed and anna.name not in listed
    with site.visitor(assistant.token) as visitor:
        form = {"csrf": form_token(visitor)}
        replies = [visitor.post(f"/users/{each.name}/link", data=form) for each in (student, anna)]
    assert [reply.status_code for reply in replies] == [200, 403]


def test_a_cookie_of_release_1_works_and_signing_out_leaves_its_token(hall, site):
    anna = Person(hall)
    with site.visitor(anna.token) as visitor:
        assert anna.name in visitor.get("/account").text
        visitor.post("/sign-out", data={"csrf": form_token(visitor)})
    assert whose(hall, anna.token) == anna.name
    with site.visitor() as visitor:
        visitor.post("/sign-in", data={"csrf": form_token(visitor), "token": anna.token})
        assert visitor.cookies["turnhall_token"] != anna.token
        assert anna.name in visitor.get("/account").text
