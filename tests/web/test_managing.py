"""What authors and organizers do in a browser."""

from urllib.parse import quote

from playwright.sync_api import expect

from tests.web.running import dots_bot, unique

MARKUP = "<script>window.ran=1<\\script><img src=x>\"'&amp;"


def upload(page, file_name, source):
    page.goto("/upload")
    file = {"name": file_name, "mimeType": "text/plain", "buffer": source.encode()}
    page.get_by_label("File").first.set_input_files(file)
    page.get_by_role("button", name="Upload").click()


def test_an_author_signs_in_uploads_and_reads_output_and_logs(site, open_page):
    author = unique("author")
    page = open_page("/bots")
    page.get_by_role("link", name="Sign in").click()
    page.get_by_label("Token").fill(site.hall.add_user(author))
    page.keyboard.press("Enter")
    page.wait_for_url(f"{site.url}/bots")

    upload(page, "мой.py", "def broken(:")
    expect(page.locator("#versions .tag")).to_have_text("failed")
    expect(page.locator("#versions pre")).to_contain_text("SyntaxError")
    upload(page, "мой.py", dots_bot("weighing the chains"))
    expect(page.locator("#versions .tag")).to_have_text(["passed", "failed"])

    site.played(f"{author}/мой", "house:random", options='{"size": "3x3"}')
    page.reload()
    expect(page.locator(".rating-chart polyline")).to_have_count(1)
    page.locator("a.game").first.click()
    page.get_by_role("link", name="Logs").click()
    expect(page.locator("pre")).to_contain_text("weighing the chains")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("link", name="Sign in")).to_be_visible()
    assert "output" not in site.get(f"/bots/{author}/мой").text


def test_an_organizer_creates_a_bracket_and_watches_it_fill(site, open_page, console_errors):
    page = open_page("/tournaments/new", site.hall.add_user(unique("org"), "organizer"))
    page.get_by_label("Name").first.fill("Кубок")
    page.get_by_label("Board, in dots").select_option("3x3")
    page.get_by_label("Format").select_option("double-elimination")
    page.get_by_label("Bots").first.fill("house:greedy\nhouse:randm")
    page.get_by_role("button", name="start later").click()
    expect(page.get_by_role("alert")).to_contain_text('Did you mean "house:random"')
    assert "404" in console_errors.pop()

    page.get_by_label("Bots").first.fill("house:greedy\nhouse:random\nhouse:random")
    page.get_by_role("button", name="start later").click()
    page.get_by_label("Enter a bot").fill("house:greedy@1")
    page.keyboard.press("Enter")
    expect(page.locator("td a.name")).to_have_count(4)
    page.get_by_role("button", name="Start").click()
    expect(page.locator("h1")).to_have_text("Кубок finished")
    expect(page.locator(".bracket")).to_have_count(2)
    pairings = site.api(f"/tournaments/{page.url.rpartition('/')[2]}/pairings")["pairings"]
    expect(page.locator("a.pairing .won")).to_have_count(len(pairings))
    page.locator("a.pairing").first.click()
    expect(page.locator("a.game").first).to_be_visible()


def test_an_organizer_pauses_resumes_and_cancels(site, open_page):
    tournament = site.hall.create(games=100, pace_ms=500)
    page = open_page(f"/tournaments/{tournament}", site.hall.admin_token)
    page.on("dialog", lambda question: question.accept())
    for step, state in (("Pause", "paused"), ("Resume", "running"), ("Cancel", "cancelled")):
        page.get_by_role("button", name=step).click()
        expect(page.locator("h1 .tag")).to_have_text(state)
    page.get_by_role("link", name="Details").click()
    expect(page.locator("dd b")).to_have_text(["create", "start", "pause", "resume", "cancel"])


def test_markup_in_names_remarks_and_logs_stays_text(site, open_page):
    token = site.hall.add_user(MARKUP, "organizer")
    bot = site.submit(token, MARKUP, dots_bot("</pre>" + MARKUP))
    cup = site.played(
        bot, "house:random", name=MARKUP, options='{"size": "2x2"}', format="single-elimination"
    )
    bot_path = quote(bot.partition("@")[0])
    leaderboard = site.api(f"/tournaments/{cup}")["tournament"]["settings"]["ruleset"]["id"]
    tabs = ("", "/standings", "/crosstable", "/games", "/details")
    paths = [f"/tournaments/{cup}{tab}" for tab in tabs]
    paths += ["/", "/tournaments", "/bots", f"/bots/{bot_path}", f"/bot-games/{bot_path}"]
    paths += [f"/leaderboards/{leaderboard}", f"/play?bot={bot_path}", f"/matches/{cup}-0/logs"]
    # Without the policy, which would hide a failure to escape.
    page = open_page("/", token, bypass_csp=True)

    def check():
        assert page.locator("body script, img[src=x]").count() == 0, page.url
        assert page.evaluate("window.ran") is None

    for path in paths:
        assert page.goto(path).ok
        expect(page.locator("main")).to_contain_text(MARKUP)
        check()
    rulings = site.api(f"/matches/{cup}-0")["match"]["rulings"]
    page.goto(f"/matches/{cup}-0?move={next(r['number'] for r in rulings if r['remark'])}")
    expect(page.locator("#ruling blockquote")).to_contain_text(MARKUP)
    check()
