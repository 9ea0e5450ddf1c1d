"""The jury's tab. It is here, and not in tests/jury, to share the site and the browser."""

from playwright.sync_api import expect

from tests.web.running import form_token, unique
from turnhall.v1 import tournaments_pb2 as pb

BOTS = ("house:greedy", "house:random", "house:random", "house:random")
SMALL = {"options": '{"size": "3x3"}', "clock": {"move_time_ms": 20_000}}


def test_a_correction_is_previewed_confirmed_and_shown_to_all(site, open_page):
    cup = site.played(*BOTS, format="single-elimination", name=unique("cup"), **SMALL)
    winner = site.hall.tournament(cup).standings.rows[0].player.name
    page = open_page(f"/tournaments/{cup}", site.hall.admin_token)
    page.get_by_role("link", name="Jury").click()
    form = page.locator("#disqualify")
    form.get_by_label("Bot").select_option(winner)
    form.get_by_label("Reason").fill("<b>copied</b>")
    form.get_by_role("button", name="Preview").click()
    expect(page.locator("#rows")).to_contain_text("1 → 4")
    expect(page.locator("#preview")).to_contain_text(f"should have advanced, and not {winner}")
    assert not site.hall.tournament(cup).corrections
    page.get_by_label("Replay the dependent pairings too").check()
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#corrections q").first).to_have_text("<b>copied</b>")

    assert not site.hall.finish(cup).standings.HasField("dependents")
    public = site.get(f"/tournaments/{cup}/standings").text
    assert "&lt;b&gt;copied" in public and ">disqualified<" in public and "/jury" not in public
    kinds = [each["kind"] for each in site.api(f"/tournaments/{cup}")["corrections"]]
    assert kinds == ["disqualify", "redraw"]
    page.get_by_role("link", name="The games that no longer count").click()
    page.locator(".tournament .stack .game").first.click()
    expect(page.locator("#replaced")).to_contain_text("The jury has replaced this game")


def test_the_edit_form_changes_only_what_was_changed(site, open_page):
    stages = [pb.Stage(format="swiss", advance=2), pb.Stage(format="round-robin", pace_ms=0)]
    cup = site.hall.create(BOTS, stages=stages, start=False, description="a\nb", unrated=True)
    page = open_page(
        f"/tournaments/{cup}/jury/edit", site.hall.admin_token, timezone_id="Etc/GMT-2"
    )
    page.get_by_label("New deadline").fill("2099-01-01T12:00")
    page.get_by_label("Wait for an organizer").check()
    page.get_by_role("button", name="Preview").click()
    expect(page.locator("#preview dt")).to_have_text(
        ["Deadline", "Waits for an organizer (stage 2)"]
    )
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator("#corrections")).to_be_visible()
    settings = site.hall.tournament(cup).tournament.settings
    assert (settings.deadline.ToJsonString(), settings.stages[1].hold) == (
        "2099-01-01T10:00:00Z",
        True,
    )


def test_refusals_replays_and_deleting(site):
    cup = site.played(name=unique("cup"), **SMALL)
    jury, author = f"/tournaments/{cup}/jury", site.hall.add_user(unique("ann"))
    assert [site.get(jury, token).status_code for token in ("", author)] == [401, 403]
    with site.visitor(author) as visitor:
        form = {"csrf": form_token(visitor, "/upload"), "confirm": "true"}
        assert visitor.post(f"{jury}/delete", data=form).status_code == 403
    with site.visitor(site.hall.admin_token) as visitor:
        form = {"csrf": form_token(visitor, jury)}
        refused = visitor.post(f"{jury}/replay", data=form | {"numbers": "1, 9", "reason": "kept"})
        assert "no counted game 9" in refused.text and 'value="kept"' in refused.text
        assert "Replay 1 game?" in visitor.post(f"{jury}/replay", data=form | {"numbers": "1"}).text

        headers = {"Authorization": f"Bearer {site.hall.admin_token}"}
        body = {"replay": {"games": [0]}, "dry_run": True}
        reply = visitor.post(f"/api/v1/tournaments/{cup}/corrections", json=body, headers=headers)
        assert reply.json()["games"] == 1

        assert "Delete for good" in visitor.post(f"{jury}/delete", data=form).text
        assert visitor.post(f"{jury}/delete", data=form | {"confirm": "true"}).status_code == 303
    assert site.get(f"/tournaments/{cup}").status_code == 404


def test_the_edit_form_offers_no_deadline_once_entry_has_closed(site):
    cup = site.hall.create(BOTS, start=False, name=unique("cup"), **SMALL)
    form, token = f"/tournaments/{cup}/jury/edit", site.hall.admin_token
    assert "New deadline" in site.get(form, token).text
    with site.hall.store.bots.receiving("house"):
        assert site.hall.change(cup, "start").awaits_checks
        assert "New deadline" not in site.get(form, token).text
    site.hall.finish(cup)
