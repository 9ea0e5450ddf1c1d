"""The projector's page, which nobody touches. The tests make each move in a worker's place."""

import pytest
from playwright.sync_api import expect

from tests.support.assembled_hall import assembled_hall
from tests.web.running import Site
from tests.web.scripted_play import ScriptedPlay, create
from turnhall.tournaments.bracket import bracket_nodes
from turnhall.tournaments.plan import Stage as PlannedStage
from turnhall.v1.tournaments_pb2 import Pairing, PairingSide, Stage
from turnhall_services.web.pages.bracket import Bracket

PROJECTOR = {"width": 1920, "height": 1080}
LONG = "Щ" * 58
MISFITS = """() => {
  const faults = [];
  const root = document.documentElement;
  if (root.scrollWidth > innerWidth || root.scrollHeight > innerHeight) faults.push("scrolls");
  const texts = document.createTreeWalker(document.querySelector("main"), NodeFilter.SHOW_TEXT);
  while (texts.nextNode()) {
    const { data, parentElement: element } = texts.currentNode;
    if (!data.trim() || !element.checkVisibility() || element.closest("#live-board")) continue;
    const box = element.getBoundingClientRect();
    const room = element.closest(".card, main").getBoundingClientRect();
    const isOutside = box.bottom > room.bottom || box.right > room.right || box.top < room.top;
    if (isOutside) faults.push(`cut off: ${data}`);
    const size = parseFloat(getComputedStyle(element).fontSize);
    if (size < innerHeight / 45) faults.push(`small: ${data}`);
  }
  return faults;
}"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_redis):
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis, workers=0) as hall:
        yield Site(hall)


def assert_fits(page):
    for size in ({"width": 1280, "height": 720}, PROJECTOR):
        page.set_viewport_size(size)
        assert page.evaluate(MISFITS) == []


def test_the_screen_follows_a_final_from_before_its_start_to_the_podium(site, open_page):
    names = ["<b>Аня</b>", LONG, "third"]
    stages = [
        Stage(format="round-robin", games=2, advance=2),
        Stage(format="single-elimination", games=2, hold=True),
    ]
    cup, play = create(site.hall, names, stages, start=False), ScriptedPlay(site.hall)
    page = open_page(f"/tournaments/{cup}", viewport=PROJECTOR)
    page.get_by_role("link", name="Big screen").click()
    message, lines = page.locator("#message"), page.locator("#live-board .line")
    expect(message).to_contain_text("Starting soon")
    expect(page.locator(".entrants li")).to_have_text(names)
    assert_fits(page)
    page.evaluate("window.notReloaded = true")

    site.hall.change(cup, "start")
    play.play_games(6)
    expect(message).to_contain_text("The knockout is next")
    expect(page.locator("#field .name")).to_have_text(names)
    assert_fits(page)

    site.hall.change(cup, "start")
    play.begin(3)
    expect(lines).to_have_count(3)
    expect(page.locator("#game h2")).to_have_text("Final")
    assert page.locator("#live-board .board").bounding_box()["height"] > 850
    first = play.game.match_id
    play.end()
    play.begin(1)
    expect(page.locator("#verdict")).to_contain_text(f"{names[0]} wins")
    expect(page.locator(f'#game[data-id="{first}"]')).to_be_visible()

    expect(page.locator("#game")).to_have_attribute("data-id", play.game.match_id)
    expect(lines).to_have_count(1)
    expect(page.locator("#verdict")).to_be_empty()
    points = ["1" if entrant == 0 else "0" for entrant in play.game.entrants]
    expect(page.locator(".pairing-points")).to_have_text(points)
    assert_fits(page)
    play.end()
    expect(page.locator(".winners b")).to_have_text(names)
    expect(lines).to_have_count(0)
    assert_fits(page)
    assert page.evaluate("window.notReloaded")


def test_the_screen_keeps_its_game_through_an_outage_and_a_pause(site, open_page, console_errors):
    own, play = Site(site.hall), ScriptedPlay(site.hall)
    cup = create(site.hall, ["a", "b"], [Stage(format="round-robin", games=2)])
    play.begin(2)
    page = open_page(f"{own.url}/tournaments/{cup}/screen")
    lines = page.locator("#live-board .line")
    expect(lines).to_have_count(2)

    own.stop()
    expect(page.locator("#offline")).to_be_visible()
    play.play(9)
    own.start()
    expect(lines).to_have_count(11)
    expect(page.locator("#game .score")).to_have_text([str(each) for each in play.state.scores])
    expect(page.locator("#offline")).to_be_hidden()

    site.hall.change(cup, "pause")
    expect(page.locator("#message")).to_have_text("Play is paused")
    expect(lines).to_have_count(11)
    site.hall.change(cup, "cancel")
    expect(page.locator("#message h2")).to_have_text("The tournament is cancelled")
    page.close()
    own.stop()
    console_errors[:] = [e for e in console_errors if "net::ERR_" not in e and "404" not in e]


@pytest.mark.parametrize(
    ("stage", "field", "marked"),
    [
        (Stage(format="swiss", games=2, rounds=2), 200, "tr.playing"),
        (Stage(format="round-robin", games=2, groups=2), 8, "tr.playing"),
        (Stage(format="gauntlet", games=2), 12, "tr.playing"),
        (Stage(format="ladder", games=2), 30, "tr.playing"),
        (Stage(format="single-elimination", games=2, third_place=True), 4, "[aria-current] .side"),
        (Stage(format="double-elimination", games=2), 200, "[aria-current] .side"),
    ],
    ids=lambda value: getattr(value, "format", ""),
)
def test_any_field_fits_and_shows_where_the_players_stand(site, open_page, stage, field, marked):
    names = [f"{number} {LONG}" for number in range(field)]
    cup, play = create(site.hall, names, [stage]), ScriptedPlay(site.hall)
    play.play_games(2)
    play.begin(1)
    page = open_page(f"/tournaments/{cup}/screen", viewport=PROJECTOR)
    expect(page.locator("#live-board .line")).to_have_count(1)
    shown = page.locator(f"#field {marked} .name").all_text_contents()
    assert sorted(shown) == sorted(names[entrant] for entrant in play.game.entrants)
    assert_fits(page)
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    page.close()
    site.hall.change(cup, "cancel")


def test_the_table_shows_the_points_of_a_bye(site, open_page):
    cup = create(site.hall, ["a", "b", "c"], [Stage(format="swiss", games=2, rounds=2)])
    ScriptedPlay(site.hall).play_games(2)
    page = open_page(f"/tournaments/{cup}/screen", viewport=PROJECTOR)
    expect(page.locator("#field th")).to_have_text(["Standings", "Games", "Byes", "Points"])
    expect(page.locator("#field td", has_text="+2").first).to_be_visible()
    assert_fits(page)
    page.close()
    site.hall.change(cup, "cancel")


def test_a_game_too_quick_to_be_seen_live_is_shown_once(site):
    cup = create(site.hall, ["a", "b"], [Stage(format="round-robin", games=4)])
    play = ScriptedPlay(site.hall)
    play.play_games(1)
    screen, played = f"/tournaments/{cup}/screen", play.game.match_id
    assert f'data-id="{played}"' in site.get(screen).text
    assert "Between games" in site.get(f"{screen}?after={played}").text
    site.hall.change(cup, "cancel")


@pytest.mark.parametrize("format", ["single-elimination", "double-elimination"])
@pytest.mark.parametrize("field", [2, 3, 4, 5, 9, 16, 33, 200])
def test_each_pairing_has_a_close_up_that_holds_it(format, field):
    nodes = bracket_nodes(PlannedStage(format=format, games=2, third_place=True), field)
    pairings = [
        Pairing(
            **{name: getattr(node, name) for name in ("bracket", "round", "slot")},
            id=index,
            bye=node.is_bye,
            sides=[PairingSide(label="bye" * side.empty) for side in node.sides],
        )
        for index, node in enumerate(nodes)
    ]
    bracket = Bracket(pairings)
    for pairing in (each for each in pairings if not each.bye):
        drawing = bracket.close_up(pairing)
        assert pairing in [card.pairing for card in drawing.cards]
        assert drawing.columns <= 3 and drawing.height < 19


def test_the_ordinary_bracket_fills_its_card(site, open_page):
    cup = create(site.hall, list("abcdefgh"), [Stage(format="single-elimination", games=2)])
    page = open_page(f"/tournaments/{cup}", viewport=PROJECTOR)
    room, final = (page.locator(each).last.bounding_box() for each in (".bracket", ".pairing"))
    assert room["x"] + room["width"] - (final["x"] + final["width"]) < 20
    expect(page.locator(".pairing .name").first).to_have_css("font-size", "22px")
    site.hall.change(cup, "cancel")
