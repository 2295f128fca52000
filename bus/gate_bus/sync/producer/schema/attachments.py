"""pg_dump 13 attaches a partition within the table's own entry. This gives its archive the later form."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from pgdumplib.models import Entry

_STATEMENT = re.compile(r"""(?>(?:[^'";]++|'[^']*+'|"[^"]*+")*);\n""")


def with_separate_attachments(entries: Sequence[Entry]) -> Iterator[Entry]:
    names = {
        entry.dump_id: (entry.drop_stmt or "").removeprefix("DROP TABLE ").removesuffix(";\n")
        for entry in entries
        if entry.desc == "TABLE"
    }
    for entry in entries:
        yield from _split(entry, names) if entry.desc == "TABLE" else [entry]


def _split(table: Entry, names: Mapping[int, str]) -> list[Entry]:
    """The table, and its attachment if it holds one. `names` are all tables', as SQL has them."""
    text = table.defn or ""
    for parent in filter(names.__contains__, table.dependencies):
        for statement in _STATEMENT.finditer(text):
            if statement[0].startswith(f"ALTER TABLE ONLY {names[parent]} ATTACH PARTITION "):
                rest = text[: statement.start()] + text[statement.end() :]
                return [replace(table, defn=rest), _attachment(table, parent, statement[0])]
    return [table]


def _attachment(table: Entry, parent: int, statement: str) -> Entry:
    return replace(
        table,
        dump_id=-table.dump_id,  # pg_dump's own are positive
        oid="0",
        desc="TABLE ATTACH",
        defn=statement,
        drop_stmt="",
        dependencies=[parent, table.dump_id],
    )
