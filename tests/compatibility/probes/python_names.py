"""The Python names that the manual and the starters use or list."""

import inspect
import pkgutil
import re
from importlib import import_module
from pathlib import Path
from types import ModuleType

import turnhall.v1
from tests.compatibility.frozen import Facts

_NAMES = {
    "turnhall.client": "HallClient Refused",
    "turnhall.envs.dots": "env",
    "turnhall.errors": "TurnhallError CheckFailed InputError OptionError Unreachable suggestion",
    "turnhall.games.protocol": "Deal",
    "turnhall.games.rulesets": "load_ruleset",
    "turnhall.ratings.sprt": "Sprt difference",
    "turnhall.sdk": "run Turn Match PlayedMove State Ruling Outcome Refusal Ruleset",
}
# Users are handed these, and never call them, so their constructors may change.
_HANDED_OUT = {"Turn", "Match", "State", "Ruling", "Outcome", "Refusal", "Ruleset", "Refused"}
_MEMBERS = {
    "Turn": "seat scores time_ms time_left_ms view moves legal_moves points after state random"
    " seed ruleset match from_state",
    "Match": "id seat players setup clock ruleset params",
    "PlayedMove": "seat move points outcome",
    "State": "to_move scores outcome legal_moves play view draw",
    "Ruling": "seat move points scores outcome rule words",
    "Ruling.words[]": "word base points",
    "Outcome": "scores winners reason",
    "Refusal": "reason rule message",
    "Ruleset": "game start",
    "Sprt": "judge",
    "Sprt.judge()": "verdict",
    "difference()": "elo error",
    "env().unwrapped": "lines",
    "HallClient": "accounts bots files hall leaderboards referee tournaments work as_user close"
    " contests jury sign_in __enter__ __exit__",
    "OptionError": "key exit_status",
}
_GRPC_NOISE = ("GRPC_", "first_version_is_lower")


def python_facts():
    facts, public = Facts(), {}
    for module, names in _NAMES.items():
        for name in names.split():
            public[name] = getattr(import_module(module), name)
            facts[f"{module}.{name}"].add("exists")
            if name not in _HANDED_OUT:
                facts[f"{module}.{name}"].update(_parameters(public[name]))
    for name, thing in public.items():
        if inspect.isclass(thing) and issubclass(thing, Exception):
            facts[name].update(f"is a {base.__name__}" for base in thing.__mro__)
            if hasattr(thing, "exit_status"):
                facts[name].add(f"exit_status {thing.exit_status}")
    for label, name, thing in _examples(public):
        if name in public:
            facts[label].add(f"is a {name}" if isinstance(thing, public[name]) else "is not")
        for member in filter(lambda member: hasattr(thing, member), _MEMBERS[name].split()):
            facts[label].add(f"has {member}")
            if inspect.ismethod(method := getattr(thing, member)):
                facts[f"{label}.{member}"].update(["is a method", *_parameters(method)])
    facts.update(_generated_names())
    facts.update(_names_for_games())
    return facts


def _names_for_games():
    """A game's author builds and subclasses these, so their members are public too."""
    for module in map(import_module, ("turnhall.gamekit", "turnhall.authoring")):
        for name in module.__all__:
            thing, subject = getattr(module, name), f"{module.__name__}.{name}"
            is_ours = getattr(thing, "__module__", "").startswith("turnhall")
            yield subject, {"exists", *(_parameters(thing) if is_ours else ())}
            if is_ours and inspect.isclass(thing):
                yield from _members(subject, thing)


def _not_public(kind):
    page = (Path(__file__).parents[3] / "docs/gamekit.md").read_text(encoding="utf-8")
    table = page.partition("## Members that are not public")[2]
    rows = re.findall(rf"^\| `{kind.__name__}` \|(.*)", table, re.MULTILINE)
    return set(re.findall(r"`(\w+)`", " ".join(rows)))


def _members(subject, kind):
    ours = [base for base in kind.__mro__ if base.__module__.startswith("turnhall")]
    names = {name for base in ours for name in (*vars(base), *inspect.get_annotations(base))}
    names = {name for name in names if not name.startswith("_")} - _not_public(kind)
    abstract = getattr(kind, "__abstractmethods__", ())
    facts = {f"has {name}" for name in names} | {f"requires {name}()" for name in abstract}
    yield f"{subject} members", facts
    for name in names:
        if inspect.isfunction(method := getattr(kind, name, None)):
            yield f"{subject}.{name}", set(_parameters(method))


def _parameters(function):
    try:
        parameters = inspect.signature(function).parameters.values()
    except ValueError:
        return
    for place, each in enumerate(parameters, 1):
        if each.kind in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            yield f"takes {each.kind.description} arguments"
            continue
        if each.kind != each.KEYWORD_ONLY:
            yield f"#{place} is {each.name}"
        if each.kind != each.POSITIONAL_ONLY:
            yield f"takes {each.name}="
        if each.default is each.empty:
            yield f"requires {each.name}"
        else:
            default = "a function" if inspect.isfunction(each.default) else repr(each.default)
            yield f"{each.name} defaults to {default}"


def _examples(public):
    """Real objects, since a class doesn't show what its `__init__` sets."""
    words = {"tiles": "A1x20", "words": ["aa"]}
    for game, rules, move in (("dots", {}, "a1-b1"), ("classic", words, "8H AA")):
        ruleset = public["load_ruleset"](game, rules, None)
        state = ruleset.start(2, public["Deal"](key=b"any bytes"))
        turn = public["Turn"].from_state(ruleset, state)
        after, ruling = state.play(0, move)
        found = {"Ruleset": ruleset, "State": state, "Turn": turn, "Match": turn.match}
        found |= {"Ruling": ruling, "Outcome": after.play(1, "resign")[0].outcome}
        if ruling.words:
            found["Ruling.words[]"] = ruling.words[0]
        try:
            turn.points("no move")
        except public["Refusal"] as refusal:
            found["Refusal"] = refusal
        yield from ((f"{name} in {game}", name, thing) for name, thing in found.items())
    pairs = (34, 54, 63, 64, 75)
    # It connects only at its first call.
    with public["HallClient"]("127.0.0.1:1", referee="127.0.0.1:1") as client:
        others = {
            "PlayedMove": public["PlayedMove"](0, "a1-b1", 0, "played"),
            "Sprt": public["Sprt"](),
            "Sprt.judge()": public["Sprt"]().judge(pairs),
            "difference()": public["difference"](pairs),
            "env().unwrapped": public["env"]().unwrapped,
            "HallClient": client,
            "OptionError": public["OptionError"]("key", "message"),
        }
        yield from ((name, name, thing) for name, thing in others.items())


def _generated_names():
    """Their fields and calls are held by `buf breaking`."""
    for found in pkgutil.iter_modules(turnhall.v1.__path__, "turnhall.v1."):
        names = {
            f"has {name}"
            for name, value in vars(import_module(found.name)).items()
            if not name.startswith(("_", *_GRPC_NOISE)) and not isinstance(value, ModuleType)
        }
        yield found.name, {"exists", *names}
