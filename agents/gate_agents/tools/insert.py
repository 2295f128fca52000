"""insert_rows: one page into the target, through the sync's own loader."""

from collections.abc import Mapping, Sequence
from typing import Self

from pydantic import Field, model_validator

from gate.mask import copytext
from gate.mask.schema import ROW_CAP, Table
from gate_agents.tools.base import Answer, MessageId, Refusal, Setup, Tool
from gate_agents.tools.local import SQL, refuse_unknown_rows
from gate_bus.messages import MaskedPage, Scalar
from gate_bus.postgres.identity import refuse_source_as_target
from gate_bus.sync.consumer.load import Load
from gate_bus.sync.consumer.target import Target, open_target

LOCK_WAIT = 30  # seconds
KEYLESS = "The table has no key, so equal rows count as repeats. Only 'gate sync' copies it exactly."


class InsertRows(Tool):
    """Store rows in the local database: those of a received 'message', or else 'entity' and 'rows'. A row
    replaces the one with the same key, so a repeat changes nothing. Store parent tables first."""

    message: MessageId | None = Field(None, description="The 'id' that mailbox_wait gave.")
    entity: str | None = None
    rows: list[dict[str, Scalar | None]] | None = Field(
        None, min_length=1, max_length=ROW_CAP, description="Each has every column. JSON and arrays are text."
    )

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if bool(self.message) == bool(self.rows) or (self.rows and not self.entity):
            raise ValueError("give either message, or entity and rows")
        return self

    def run(self, setup: Setup) -> Answer:
        if not self.message:
            return _store(setup, self.entity or "", self.rows or [])
        with setup.mailbox() as mailbox:
            delivery = mailbox.fetch(self.message)
            if not (delivery and delivery.reply_to and isinstance(page := delivery.message(), MaskedPage)):
                raise Refusal("arguments", "message is no reply with rows. Use an id from mailbox_wait.")
            cells = (copytext.decode(line.split("\t")) for line in page.rows)
            rows = [dict(zip(page.columns, row, strict=True)) for row in cells]
            stored = _store(setup, page.entity, rows, page.key, page.source)
            mailbox.acknowledge(delivery.id)  # after the commit, so that a crash loses nothing
        return stored


def _store(
    setup: Setup,
    entity: str,
    rows: Sequence[Mapping[str, Scalar | None]],
    key: Sequence[str] = (),
    source: Sequence[str] = (),
) -> Answer:
    with open_target(setup.option("target"), LOCK_WAIT) as target:
        refuse_source_as_target(target.connection, source)
        refuse_unknown_rows(target.connection, target.catalog, setup)
        if entity not in target.catalog:
            known = ", ".join(list(target.catalog)[:50])
            raise Refusal("arguments", f"the target has no table '{entity[:130]}'. It has: {known}.")
        table = target.catalog[entity]
        target.refuse_routes([entity])
        load = target.load(entity)
        load.key = table.key or key
        load.add(
            [column.name for column in table.stored], "".join(_line(table, row) for row in rows), len(rows)
        )
        was_empty = load.is_empty()
        unchanged = load.skip_present()
        if unchanged < len(rows):
            _refuse_orphans(target, load)
            load.make_room()
            load.merge()
            if entity in target.cursors:
                target.connection.execute(SQL["reset_cursor"], [entity])
            elif was_empty and not setup.trust_target:  # a cursor marks a table as filled by gate alone
                target.save_cursors({entity: ""})
        target.settle()
    stored = {"entity": entity, "written": len(rows) - unchanged, "unchanged": unchanged}
    return stored | ({"warning": KEYLESS} if unchanged and not load.key else {})


def _line(table: Table, row: Mapping[str, Scalar | None]) -> str:
    names = [column.name for column in table.stored]
    if odd := sorted(row.keys() ^ set(names)):
        raise Refusal(
            "arguments",
            f"a row of {table.label} has exactly these columns: {', '.join(names)}. "
            f"Missing or unknown: {', '.join(odd)[:500]}.",
        )
    cells = (str(cell).lower() if isinstance(cell, bool) else cell for cell in map(row.get, names))
    return "\t".join(copytext.encode([None if cell is None else str(cell) for cell in cells])) + "\n"


def _refuse_orphans(target: Target, load: Load) -> None:
    """The check at commit is the guard. This one can tell the model which table to fetch."""
    stored = {column.name for column in load.table.stored}
    for key in load.table.foreign_keys:
        elsewhere = key.parent != load.table.label and stored.issuperset(key.columns)
        if elsewhere and (count := load.orphans(key, target.catalog[key.parent])):
            raise Refusal(
                "target",
                f"the parent table {key.parent} lacks what {count} of these rows refer to by "
                f"{', '.join(key.columns)}. Insert {key.parent} first, then these rows again.",
            )
