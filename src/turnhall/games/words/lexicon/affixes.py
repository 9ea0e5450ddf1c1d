"""A Hunspell `.aff` file, and the forms that it makes of a stem. See `man 5 hunspell`.

Compounds are not made: there is no end to them.
"""

import re
from collections.abc import Callable, Iterator
from typing import NamedTuple

from turnhall.gamekit import InputError

Flags = frozenset[str]

_CONDITION_PART = re.compile(r"\[(\^?)([^\]]+)\]|(.)")
_SPECIAL_FLAGS = ("NEEDAFFIX", "PSEUDOROOT", "ONLYINCOMPOUND", "FORBIDDENWORD", "CIRCUMFIX")


class _Rule(NamedTuple):
    strip: str
    add: str
    condition: re.Pattern[str]
    length: int
    """How many letters the condition looks at."""
    then: Flags
    """The flags of the form that it makes."""


class _Class:
    """The rules of one flag."""

    def __init__(self, is_suffix: bool, combines: bool) -> None:
        self.is_suffix = is_suffix
        self.combines = combines
        """Whether a word may have it together with an affix at its other end."""
        self._rules: list[_Rule] = []
        self._reach = 1
        self._fitting: dict[str, list[_Rule]] = {}

    def add(self, rule: _Rule) -> None:
        self._rules.append(rule)
        self._reach = max(self._reach, rule.length, len(rule.strip))

    def apply(self, word: str) -> list[tuple[str, Flags]]:
        # A class may have hundreds of rules, and few endings among its words.
        edge = word[-self._reach :] if self.is_suffix else word[: self._reach]
        if (rules := self._fitting.get(edge)) is None:
            rules = self._fitting[edge] = [rule for rule in self._rules if self._fits(rule, edge)]
        if self.is_suffix:
            return [(word[: len(word) - len(rule.strip)] + rule.add, rule.then) for rule in rules]
        return [(rule.add + word[len(rule.strip) :], rule.then) for rule in rules]

    def _fits(self, rule: _Rule, edge: str) -> bool:
        if self.is_suffix:
            start = max(0, len(edge) - rule.length)
            return edge.endswith(rule.strip) and bool(rule.condition.match(edge, start))
        return edge.startswith(rule.strip) and bool(rule.condition.match(edge))


class Affixes:
    def __init__(self, text: str, where: str, is_spellable: Callable[[str], bool]) -> None:
        """An affix that isn't spellable, such as 's, is left out."""
        lines = [line.split() for line in text.split("\n")]
        settings = {fields[0]: fields[1] for fields in lines if len(fields) > 1}
        self._flag_type = settings.get("FLAG", "").lower()
        self._numbered = [fields[1] for fields in lines if fields[:1] == ["AF"] and fields[1:]]
        self._special = {key: settings.get(key, "") for key in _SPECIAL_FLAGS}
        self.ignored = dict.fromkeys(map(ord, settings.get("IGNORE", "")))
        self._output = {each[1]: each[2] for each in lines if each[:1] == ["OCONV"] and each[2:]}
        longest_first = sorted(self._output, key=len, reverse=True)
        self._converted = re.compile("|".join(map(re.escape, longest_first)))
        self._suffixes: dict[str, _Class] = {}
        self._prefixes: dict[str, _Class] = {}
        for number, fields in enumerate(lines, 1):
            if fields[:1] in (["PFX"], ["SFX"]):
                try:
                    self._add_line(fields, is_spellable)
                except (ValueError, re.error):
                    raise InputError(
                        f"{where}, line {number}: this is not an affix rule, such as SFX S y ies y."
                    ) from None

    def _add_line(self, fields: list[str], is_spellable: Callable[[str], bool]) -> None:
        kind, flag, strip, added, *rest = fields
        classes = self._suffixes if kind == "SFX" else self._prefixes
        if strip in ("Y", "N") and added.isdigit():
            classes.setdefault(flag, _Class(kind == "SFX", combines=strip == "Y"))
            return
        if flag not in classes:
            raise ValueError
        add, _, then = added.partition("/")
        strip, add = ("" if text == "0" else text.translate(self.ignored) for text in (strip, add))
        if add and not is_spellable(add):
            return
        parts = [
            f"[{negated}{re.escape(listed)}]" if listed else "." if one == "." else re.escape(one)
            for negated, listed, one in _CONDITION_PART.findall(rest[0] if rest else ".")
        ]
        rule = _Rule(strip, add, re.compile("".join(parts)), len(parts), self.flags(then))
        classes[flag].add(rule)

    def flags(self, written: str) -> Flags:
        # The first AF line only counts the others, so they are numbered from 1.
        if self._numbered and written.isdecimal() and int(written[:9]) < len(self._numbered):
            written = self._numbered[int(written[:9])]
        if self._flag_type == "num":
            return frozenset(filter(None, written.split(",")))
        if self._flag_type == "long":
            return frozenset(written[at : at + 2] for at in range(0, len(written), 2))
        return frozenset(written)

    def as_written(self, text: str) -> str:
        """As people write it. In one pass, or each pair could double what the last one gave."""
        return self._converted.sub(lambda old: self._output[old[0]], text) if self._output else text

    def is_forbidden(self, flags: Flags) -> bool:
        return self._special["FORBIDDENWORD"] in flags

    def forms(self, stem: str, flags: Flags) -> Iterator[str]:
        """With up to two suffixes and a prefix. A form may come more than once."""
        needs_more = {self._special["NEEDAFFIX"], self._special["PSEUDOROOT"]}
        in_compound, circumfix = self._special["ONLYINCOMPOUND"], self._special["CIRCUMFIX"]
        if in_compound in flags:
            return
        if needs_more.isdisjoint(flags):
            yield stem
        for prefix in self._classes(self._prefixes, flags):
            for form, then in prefix.apply(stem):
                if in_compound in then:
                    continue
                if needs_more.isdisjoint(then) and circumfix not in then:
                    yield form
                # A prefix may allow suffixes that the stem alone doesn't take.
                for suffixed, last, combines in self._suffixed(stem, then) if then else ():
                    if combines and (circumfix in last) == (circumfix in then):
                        yield from (whole for whole, _ in prefix.apply(suffixed))
        own_prefixes = self._classes(self._prefixes, flags)
        for form, then, combines in self._suffixed(stem, flags):
            if needs_more.isdisjoint(then) and circumfix not in then:
                yield form
            prefixes = own_prefixes + self._classes(self._prefixes, then) if then else own_prefixes
            for prefix in prefixes if combines else ():
                for whole, first in prefix.apply(form) if prefix.combines else ():
                    if in_compound not in first and (circumfix in first) == (circumfix in then):
                        yield whole

    def _suffixed(self, stem: str, flags: Flags) -> Iterator[tuple[str, Flags, bool]]:
        """Each form, its flags, and whether it may take a prefix."""
        in_compound = self._special["ONLYINCOMPOUND"]
        for inner in self._classes(self._suffixes, flags):
            for form, then in inner.apply(stem):
                if in_compound in then:
                    continue
                yield form, then, inner.combines
                for outer in self._classes(self._suffixes, then) if then else ():
                    kept = then - {self._special["NEEDAFFIX"], self._special["PSEUDOROOT"]}
                    for longer, last in outer.apply(form):
                        if in_compound not in last:
                            yield longer, kept | last, inner.combines and outer.combines

    @staticmethod
    def _classes(classes: dict[str, _Class], flags: Flags) -> list[_Class]:
        return [classes[flag] for flag in flags if flag in classes]
