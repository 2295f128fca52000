"""Which tables a round can leave alone, or change by key."""

from collections.abc import Iterable, Mapping

from gate_bus.messages import Opened, marked, spell, unspell
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.memory import TableState
from gate_bus.sync.consumer.watch import Watch

SMALL = 2**20  # bytes. Checking such a table's keys takes a few milliseconds.


class Triage:
    def __init__(self, opened: Opened, last: Mapping[str, TableState], watch: Watch, follows: bool) -> None:
        self._opened, self._last, self._watch = opened, last, watch
        # In these rounds, a write to a large table that Postgres has yet to count waits for a later one.
        self._may_wait = follows or opened.has_feed

    def quiet(self, loads: Mapping[str, Load]) -> dict[str, str]:
        """The tables that neither end has changed, with their key checksums."""
        if (news := self._opened.news) is None:
            return {}
        return self._intact(loads, loads.keys() - news.keys() - self._with_deletes())

    def patchable(self, loads: Mapping[str, Load]) -> dict[str, str]:
        """The tables that only the source has changed, by keys that its feed knows. Likewise."""
        news = self._opened.news or {}
        return self._intact(loads, [name for name in loads if news.get(name) == "keys"])

    def _intact(self, loads: Mapping[str, Load], names: Iterable[str]) -> dict[str, str]:
        return {name: self._last[name].key_sum for name in names if self._is_intact(name, loads[name])}

    def _with_deletes(self) -> set[str]:
        """One total stands for all tables that have no new row, so one delete casts doubt on them all."""
        summed = marked(sorted(offer.entity for offer in self._opened.offers), self._opened.summed)
        total = sum(unspell(self._last[name].key_sum) for name in summed if name in self._last)
        return set() if spell(total) == self._opened.summed_keys else set(summed)

    def _is_intact(self, name: str, load: Load) -> bool:
        if not (last := self._last.get(name)):
            return False
        is_sealed = last.seal and last.seal == self._watch.found(load.table, load.compared)
        if is_sealed and (self._watch.is_exact or (self._may_wait and load.table.bytes > SMALL)):
            return True
        return load.key_sums() == [last.key_sum]
