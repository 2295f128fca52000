"""The source's schema as one round offers it."""

from collections.abc import Generator
from itertools import islice

from gate_bus.messages import Definitions, Done, Reply, spell
from gate_bus.sync.ledgers import is_ledger
from gate_bus.sync.producer.cursor import digest
from gate_bus.sync.producer.schema.dump import Dump
from gate_bus.sync.producer.schema.selection import refuse_personal, select
from gate_bus.sync.producer.source import CheckedSource

DEFINITIONS_A_PAGE = 500


class SchemaOffer:
    def __init__(self, source: CheckedSource, dump: Dump) -> None:
        self._source = source
        self._definitions, self.warnings = select(dump, source.policy)
        self.digest = spell(digest([[d.id, d.table and d.table.model_dump()] for d in self._definitions]))
        self.warnings += [
            f"the policy skips {name}, so the target has migrations that it does not record. Give it rules."
            for name, table in source.snapshot.catalog.items()
            if is_ledger(table, source.policy.ledgers) and name not in source.tables
        ]

    def pages(self) -> Generator[Reply, None, None]:
        refuse_personal(self._definitions, self._source.policy, self._source.people_in)
        waiting = iter(self._definitions)
        while items := list(islice(waiting, DEFINITIONS_A_PAGE)):
            yield Definitions(items=items)
        yield Done()
