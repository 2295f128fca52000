"""The source's values, as a judge may ask about them."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from dataclasses import dataclass
from typing import NamedTuple

from gate_bus.verify.hashes import Hashes, cell_hashes
from gate_bus.verify.letters import Letters
from gate_bus.verify.plan import Plan
from gate_bus.verify.search import Found, search
from gate_bus.verify.spellings import TAGS, Form
from gate_bus.verify.store import Reader, Store


class Stored(NamedTuple):
    """What a process needs to open them."""

    plan: Plan
    parts: frozenset[str]  # that have been read
    stores: tuple[Store, ...]  # the first has the values

    @contextmanager
    def open(self) -> Iterator["Known"]:
        with ExitStack() as stack:
            readers = [stack.enter_context(closing(Reader(store))) for store in self.stores]
            yield Known(self.plan, self.parts, readers)


@dataclass(frozen=True)
class Known:
    plan: Plan
    parts: frozenset[str]
    readers: Sequence[Reader]

    def search(self, texts: Sequence[str]) -> Found:
        """Without what rows that stay hold as well."""
        found = search(self.readers[0], texts)
        staying = {seen.letters for seen in found.sightings if seen.tag == Form.STAYS}
        return found._replace(sightings=[seen for seen in found.sightings if seen.letters not in staying])

    def which(self, tag: Form, hashes: Hashes) -> set[int]:
        return {index for reader in self.readers for index, its in reader.find(hashes) if TAGS[its] == tag}

    def staying_cells(self, cells: Sequence[str]) -> set[int]:
        return self.which(Form.STAYS, cell_hashes(cells)) if self.plan.has_rows_that_stay else set()

    def staying_values(self, texts: Sequence[str]) -> set[int]:
        return (
            self.which(Form.STAYS, Letters(texts).wholes().hashes) if self.plan.has_rows_that_stay else set()
        )
