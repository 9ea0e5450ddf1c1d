"""A match's analysis in a browser."""

from playwright.sync_api import expect

# Each side has a win in hand at some point.
DOTS = [
    "a1-b1",
    "a1-a2",
    "b1-c1",
    "c1-c2",
    "a3-b3",
    "b3-c3",
    "a2-a3",
    "c2-c3",
    "b1-b2",
    "a2-b2",
    "b2-c2",
    "b2-b3",
]
ANALYSIS_MS = 100_000


def analysed(page, label="Analyse"):
    page.get_by_role("button", name=label).click()
    expect(page.locator("#verdict")).to_be_visible(timeout=ANALYSIS_MS)
    return page


def dots_game(site):
    game = site.friendly(size="3x3")
    for move in DOTS:
        game.play(site.api(f"/matches/{game.id}")["match"]["to_move"], move)
    return game, site.api(f"/matches/{game.id}/analysis")


def test_the_verdict_leads_to_the_move_and_the_board_shows_a_better_one(site, open_page):
    game, analysis = dots_game(site)
    page, verdict = analysed(open_page(game.path)), analysis["verdict"]
    blamed = analysis["moves"][verdict["move"] - 1]
    assert verdict["kind"] == "thrown" and blamed["seat"] not in analysis["winners"]
    expect(page.locator("#verdict p")).to_have_text(verdict["text"])
    expect(page.locator("#ruling")).to_contain_text("This move threw the game away.")
    flawed = [move for move in analysis["moves"] if move["loss"]]
    expect(page.locator("#values .flaw")).to_have_count(len(flawed))

    better = [each["move"] for each in blamed["better"]]
    assert blamed["move"] not in better
    expect(page.locator(".better-move")).to_have_text(better)
    expect(page.locator("#board .suggested")).to_have_attribute("data-line", better[0])
    page.locator(".better-move").first.click()
    expect(page.locator(f"#board .line[data-line='{better[0]}']")).to_have_count(1)
    expect(page.locator(f"#board .line[data-line='{blamed['move']}']")).to_have_count(0)

    winners = [move for move in flawed if move["decisive"] and move["seat"] != blamed["seat"]]
    page.locator("#slider").fill(str(winners[0]["number"]))
    expect(page.locator("#ruling")).to_contain_text("blunder")
    expect(page.locator("#ruling")).not_to_contain_text("threw")


def test_an_analysis_is_still_there_after_following_a_link(site, open_page):
    game, _ = dots_game(site)
    page = analysed(open_page(game.path))
    page.locator("#slider").fill("3")
    page.wait_for_url("**?move=3")
    page.locator("#ruling .rule").first.click()
    page.wait_for_url("**/rules**")
    page.go_back()
    expect(page.locator("#verdict")).to_be_visible()
    expect(page.locator("#position")).to_have_text("3 / 12")


def test_the_verdict_is_in_the_pages_language(site, open_page):
    game, analysis = dots_game(site)
    page = analysed(open_page(f"{game.path}?lang=ru"), "Разобрать")
    expect(page.locator("#verdict p")).to_contain_text(f"ходом {analysis['verdict']['move']},")


def test_the_referees_opening_is_laid_to_nobody(site, open_page):
    match = site.played(options='{"size": "4x4"}', games=2, openings=3) + "-0"
    moves = site.api(f"/matches/{match}/analysis")["moves"]
    assert [move["loss"] is None for move in moves[:4]] == [True, True, True, False]
    page = analysed(open_page(f"/matches/{match}"))
    page.locator("#slider").fill("2")
    expect(page.locator("#ruling .analysis")).to_have_text("The referee's opening")


def test_a_word_game_shows_chances_and_luck(site, open_page):
    options = '{"tiles": "А1x6 О1x6 К2x4 Т2x4 Р2x3 С2x3 М2x2 Л2x2"}'
    match = f"{site.played(game='krestoslovitsa', options=options, seed='luck')}-0"
    page = analysed(open_page(f"/matches/{match}"))
    analysis = site.api(f"/matches/{match}/analysis")
    expect(page.locator("#verdict li")).to_have_count(2)
    expect(page.locator("#values")).to_contain_text("Chance of winning for house:")
    flawed = next(m for m in analysis["moves"] if m["better"] and m["better"][0]["marks"])
    page.locator("#slider").fill(str(flawed["number"]))
    expect(page.locator("#ruling")).to_contain_text("after the best move")
    expect(page.locator("#board .suggested")).to_have_count(len(flawed["better"][0]["marks"]))
