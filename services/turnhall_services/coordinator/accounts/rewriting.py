"""What a rename or a deletion makes of a document or an audit line. Others' text is left alone."""

import re
from collections.abc import Callable, Collection, Mapping
from functools import partial
from itertools import chain, count

from msgspec.structs import replace

from turnhall_services.store.documents import AuditEntry, Event, NameChange, Tournament


class Rewriter:
    def __init__(self, change: NameChange, other_names: Collection[str]) -> None:
        """`other_names` are those of all users and owners, some of which may hold the old one."""
        self._change = change
        longer = {name for name in (*other_names, change.new) if change.old in name}
        owners = _any_of({*longer, change.old})
        self._reference = re.compile(rf'(?<![^\s"])({owners})/({_any_of(change.bots)})(?![\w-])')
        self._leading_name = re.compile(rf"({owners})(?= \(|/|\Z)")

    def user(self, name: str) -> str:
        return self._change.new if name == self._change.old else name

    def text(self, text: str) -> str:
        """With references to the user's bots changed."""
        change = self._change

        def renamed(found: re.Match[str]) -> str:
            return f"{change.new}/{change.bots[found[2]]}" if found[1] == change.old else found[0]

        return self._reference.sub(renamed, text) if change.bots else text

    def line_about_accounts(self, line: AuditEntry) -> AuditEntry:
        """Its detail is a reference, "NAME" or "NAME (more)"."""
        change, detail = self._change, self.text(line.detail)
        if (found := self._leading_name.match(detail)) and found[1] == change.old:
            # What follows in a rename's line is an earlier name.
            has_name = change.is_deletion and line.action == "rename user"
            detail = change.new + ("" if has_name else detail[found.end() :])
        return replace(line, user=self.user(line.user), detail=detail)

    def event(self, event: Event) -> Callable[[AuditEntry], AuditEntry]:
        """Change it in place, and return how the lines of its log change."""
        change, labels = self._change, self._labels(event)
        for entrant in event.entrants:
            if entrant.version is None:
                entrant.name = self.user(entrant.name)
                continue
            if entrant.version.owner == change.old:
                entrant.name = labels[entrant.name]
            entrant.version = change.version(entrant.version)
        event.organizer, event.error = self.user(event.organizer), self.text(event.error)
        if isinstance(event, Tournament):
            for entry in event.entries:
                if entry.owner == change.old:
                    entry.name, entry.owner = labels[entry.name], change.new
                    entry.bot = change.bot(entry.bot)
            for each in event.left_out:
                if each.bot != change.bot(each.bot):
                    each.name, each.bot = labels[each.name], change.bot(each.bot)
                    each.reason = self.text(each.reason)
            kind, _, rest = event.resume_key.partition(f"/{change.old}/")
            if rest and "/" not in kind:
                event.resume_key = f"{kind}/{change.new}/{rest}"
        return partial(self._line_about_entries, labels)

    def _labels(self, event: Event) -> dict[str, str]:
        """For each name that one of the user's bots goes by in the event, its new one."""
        change = self._change
        named = [(e.name, e.version.bot if e.version else "") for e in event.entrants]
        if isinstance(event, Tournament):
            named += [(entry.name, entry.bot) for entry in event.entries]
            named += [(each.name, each.bot) for each in event.left_out]
        taken, labels = {name for name, _ in named}, dict[str, str]()
        for name, bot in named:
            if name in labels or change.bot(bot) == bot:
                continue
            if change.is_deletion:
                wanted = change.bot(bot) + "".join(re.findall(r"@\d+\Z", name))
            else:
                is_bots_own = name == bot.partition("/")[2]
                wanted = name if is_bots_own else self.user(self.text(name))
            choices = chain([wanted], (f"{wanted} ({number})" for number in count(2)))
            labels[name] = next(each for each in choices if each == name or each not in taken)
            taken.add(labels[name])
        return labels

    def _line_about_entries(self, labels: Mapping[str, str], line: AuditEntry) -> AuditEntry:
        change = self._change
        # A reason may follow the name of an entry.
        heads = (name for name in labels if f"{line.detail}: ".startswith(f"{name}: "))
        head = max(heads, key=len, default="")
        detail = labels.get(head, "") + self.text(line.detail.removeprefix(head))
        # An entry that was withdrawn before the start is in the log alone.
        is_own = line.action == "withdraw" and change.old in (line.user, line.detail)
        if change.is_deletion and is_own and detail in change.bots:
            detail = change.bot(f"{change.old}/{detail}")
        return replace(line, user=self.user(line.user), detail=detail)


def _any_of(texts: Collection[str]) -> str:
    """A pattern that prefers the longest."""
    return "|".join(map(re.escape, sorted(texts, key=len, reverse=True)))
