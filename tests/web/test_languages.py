"""The site in Russian and Ukrainian, as a reader gets it."""

import io
import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import pytest
from playwright.sync_api import expect

from tests.contests.course import BROKEN, FIRST, Course
from tests.support.assembled_hall import assembled_hall
from tests.support.processes import wait_for
from tests.web.running import Site, form_token
from turnhall.gamekit import Deal, Refusal
from turnhall.games.rulesets import load_ruleset
from turnhall.v1.tournaments_pb2 import Stage
from turnhall_services.web.languages import _, ngettext, translated
from turnhall_services.web.languages.catalog import CATALOGS, HALL, language_of
from turnhall_services.web.languages.choosing import CHOSEN
from turnhall_services.web.languages.sentences import PLACEHOLDER
from turnhall_services.web.pages import wording

PHONE = {"viewport": {"width": 360, "height": 720}}
# Text that a person wrote or must type is left out, with the names that programs go by.
SHOWN_TEXTS = """() => {
  const skipped = "code, pre, script, textarea, q, blockquote, .languages, article.prose, noscript,"
    + "[translate=no]";
  const walker = document.createTreeWalker(document.body, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) {
    if (!walker.currentNode.parentElement.closest(skipped)) texts.push(walker.currentNode.data);
  }
  for (const name of ["title", "aria-label", "placeholder", "data-confirm"]) {
    for (const each of document.querySelectorAll(`[${name}]`)) texts.push(each.getAttribute(name));
  }
  return texts;
}"""
NAMES = re.compile(
    r"\S*[-:/@=._{0-9]\S*[a-z0-9}]|\b(admin|worker|web|house|random|greedy|strong|Turnhall"
    r"|[Pp]ython|[Jj]ava([Ss]cript)?|[Rr]ust|cpp)\b"
)
NO_PAGE = re.compile(r"/api/|/download/|\.zip|\.csv|lang=|^data:")

TRACEBACK = 'Its log ends:\n  File "bot.py", line 2, in <module>\n    oops'


@pytest.fixture(scope="module")
def site(tmp_path_factory, shared_redis):
    """Of its own, since other tests give things English names."""
    with assembled_hall(tmp_path_factory.mktemp("hall"), shared_redis) as hall:
        yield Site(hall)


def english_in(texts):
    """A translation may quote a Latin word. What has no Cyrillic at all was not translated."""
    latin = (text.strip() for text in texts if not re.search("[а-я]", text))
    return {text for text in latin if re.search(r"\b[A-Za-z][a-z]{2,}", NAMES.sub("", text))}


def language_of_page(reply):
    return re.search('<html lang="([^"]+)"', reply.text)[1]


@pytest.mark.parametrize(
    ("header", "code"),
    [
        ("uk-UA,uk;q=0.9,ru;q=0.8,en;q=0.7", "uk"),
        ("de, en;q=0.2, RU;q=0.5", "ru"),
        ("ru;q=0", "en"),
        ("pl, *;q=0.1", "en"),
        ("ru;q=x,;;,uk", "uk"),
        ("", "en"),
    ],
)
def test_the_browser_chooses(site, header, code):
    assert language_of_page(site.get("/nowhere", headers={"Accept-Language": header})) == code


def test_a_choice_is_kept_and_comes_before_the_browsers(site):
    with site.visitor() as visitor:
        visitor.headers["Accept-Language"] = "ru"
        pages = [
            visitor.get(path)
            for path in ("/", "/?lang=uk", "/bots", "/?lang=../x", "/?lang=en", "/")
        ]
    assert [*map(language_of_page, pages)] == ["ru", "uk", "uk", "uk", "en", "en"]


def test_viewers_who_share_a_refresh_get_their_own_language(site):
    path = f"/tournaments/{site.hall.create(name='турнир', start=False)}"
    for code in ("ru", "en", "uk"):
        reply = site.get(path, headers={"X-Refresh": "1", "Accept-Language": code})
        assert language_of_page(reply) == code


def test_the_api_stays_in_english(site):
    reply = site.get("/api/v1/tournaments/0000000000", headers={"Accept-Language": "ru"})
    assert reply.json()["error"]["message"].startswith("there is no tournament")


@pytest.fixture
def in_russian():
    earlier = CHOSEN.set("ru")
    yield
    CHOSEN.reset(earlier)


def test_plurals_and_numbers(in_russian):
    counts = [ngettext("{n} game", "{n} games", n) for n in (1, 2, 5, 11, 21, 1234)]
    assert counts == [
        "1 партия",
        "2 партии",
        "5 партий",
        "11 партий",
        "21 партия",
        "1\xa0234 партии",
    ]
    assert (wording.percent(0.625), wording.signed(-12345)) == ("62,5%", "−12\xa0345")
    assert "10\xa0000" in translated("add at most 10,000 users at once.")


@pytest.mark.parametrize(
    ("game", "move"),
    [
        *(("dots", move) for move in ("a1-b2", "a1-a1", "a1-z9", "а1-b1", "ход")),
        *(("krestoslovitsa", move) for move in ("ход", "8H Я", "1A ДОМ", "8H ЪЪЪЪ", "8H дома")),
        *(("krestoslovitsa", move) for move in ("8H ДOM", "15O ДОМ", "accept", "exchange 99")),
    ],
)
def test_a_refused_move_is_explained(in_russian, game, move):
    with pytest.raises(Refusal) as refusal:
        load_ruleset(game, {}, None).start(2, Deal(b"k" * 32)).play(0, move)
    typed = "pass|exchange|accept|challenge|resign"
    assert not re.search("[a-z]{2}", re.sub(typed, "", translated(refusal.value.message)))


def test_a_users_text_stays_as_it_is(in_russian):
    for name in ("round 5", "J. R. Smith", "{name}", "<b>"):
        refusal = translated(
            f'the name "{name}" is taken. Choose another, or sign in if it is yours.'
        )
        assert name in refusal
        assert not re.search("[a-z]{2}", refusal.replace(name, ""))
    assert "<b>&lt;i&gt;{name}</b>" in _(
        "Send it only to <b>{name}</b>. Whoever opens it can set the account's password.",
        name="<i>{name}",
    )
    assert translated("Its log ends:\nready\nround 2").endswith("\nready\nround 2")
    assert translated(TRACEBACK).endswith(TRACEBACK.partition("\n")[2])


@pytest.mark.parametrize("code", CATALOGS)
def test_scripts_translate_as_the_server_does(open_page, code):
    language = language_of(code)
    sentences = [PLACEHOLDER.sub("21", text) for kind, text in language.texts if kind == HALL]
    sentences += ["dots: the game is over. Nothing was changed.\nready", "nothing that it knows."]
    sentences.append(TRACEBACK)
    found = open_page(f"/rules?lang={code}").evaluate(
        """async (sentences) => {
          const site = document.querySelector("script[src$='site.js']").src;
          return sentences.map((await import(new URL("language.js", site))).translated);
        }""",
        sentences,
    )
    assert found == [language.translate(sentence) for sentence in sentences]


@pytest.mark.parametrize("code", CATALOGS)
def test_refusals_advice_and_rules(site, tmp_path, code):
    contest = Course(site.hall, tmp_path, ("красные",), {"name": f"курс-{code}"})
    contest.upload("красные", BROKEN)
    with site.visitor(contest.tokens["красные"]) as student:
        page = student.get(f"/contests/{contest.name}?lang={code}").text
        report = re.search("<pre[^>]*>(.*?)</pre>", page, re.DOTALL)[1]
        assert english_in(report.splitlines()) == {"no good"}
        rules = student.get("/rules/words").text.partition("<article")[2]
        assert 'id="W8"' in rules
        assert not re.search(r"\b(the|and|of)\b", re.sub("(?s)<pre.*?</pre>|<[^>]*>", "", rules))
    with site.visitor(site.hall.admin_token) as organizer:
        form = {"csrf": form_token(organizer, f"/tournaments/new?lang={code}"), "name": "кубок"}
        form |= {"game": "dots", "games": "3", "bots": "house:random\nhouse:greedy"}
        page = organizer.post("/tournaments/new", data=form).text
    refusal = re.search('role="alert"[^>]*>(.*?)</p>', page)[1]
    assert ("3" in refusal, re.findall("[A-Za-z]+", refusal)) == (True, [])


@pytest.fixture(scope="module")
def places(site, tmp_path_factory):
    """A hall with some of everything, in which every name is Cyrillic."""
    stages = [
        Stage(format="swiss", games=2, rounds=1, advance=3),
        Stage(format="double-elimination", games=2),
    ]
    bots = ("house:random", "house:greedy") * 2 + ("house:random",)
    cup = site.played(*bots, name="кубок", stages=stages, options='{"size": "2x2"}')
    site.played(name="слова", game="krestoslovitsa")
    keys = {"name": "курс", "baselines": ["house:random"], "join": "code", "code": "весна-2031"}
    contest = Course(site.hall, tmp_path_factory.mktemp("course"), (), keys)
    contest.tokens["аня"] = site.hall.add_user("аня")
    contest.join(contest["аня"], code="весна-2031")
    contest.upload("аня", FIRST)
    wait_for(lambda: contest.get(contest["аня"]).own.baselines, "the practice")
    return cup, contest.tokens["аня"]


def shape_of(address):
    """One page of each kind is enough."""
    parts = urlsplit(address)
    path = re.sub(r"(?<=/rule/).*|-[0-9]+|house.*|(?<=/users/).*", "", parts.path)
    return path, *parse_qs(parts.query)


@pytest.mark.parametrize("code", CATALOGS)
def test_no_page_has_english_left_or_is_wider_than_a_phone(site, open_page, places, code):
    faults = {}
    for token, waiting, follows_links in (
        (site.hall.admin_token, ["/"], True),
        (places[1], ["/contests/курс", "/contests/курс/marks", "/account", "/upload"], False),
        ("", ["/contests/курс", "/sign-in", "/sign-up?contest=курс", "/play"], False),
    ):
        page, seen = open_page("/rules", token, locale=code, **PHONE), set()
        while waiting:
            page.goto(waiting.pop())
            if page.locator("#match").count():
                expect(page.locator("#moves li").first).to_be_attached()
            if english := english_in(page.evaluate(SHOWN_TEXTS)):
                faults[page.url] = english
            if page.evaluate("document.documentElement.scrollWidth > innerWidth"):
                faults[f"{page.url} is too wide"] = True
            for link in page.evaluate("[...document.links].map((link) => link.href)"):
                is_own = link.startswith(site.url) and not NO_PAGE.search(link)
                if follows_links and is_own and shape_of(link) not in seen:
                    seen.add(shape_of(link))
                    waiting.append(link)
    assert not faults, "\n".join(map(str, faults.items()))


def test_a_downloaded_site_has_its_pages_language(site, open_page, places, tmp_path):
    cup = places[0]
    reply = site.get(f"/tournaments/{cup}/download/site.zip?lang=uk", site.hall.admin_token)
    zipfile.ZipFile(io.BytesIO(reply.content)).extractall(tmp_path)
    page = open_page(next(tmp_path.glob("html/*/matches/*.html")).as_uri())
    expect(page.locator("#moves li").first).to_be_attached()
    assert english_in(page.evaluate(SHOWN_TEXTS)) == set()
