"""pg_dump 13 attaches a partition within the table's own entry. This gives its archive the later form."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from pgdumplib.models import Entry

_STATEMENT = re.compile(r"""(?:[^'";]++|'[^']*+'|"[^"]*+")*+;\n""")


def with_separate_attachments(entries: Sequence[Entry]) -> Iterator[Entry]:
    tables = {entry.dump_id: entry for entry in entries if entry.desc == "TABLE"}
    for entry in entries:
        parents = [tables[id_] for id_ in entry.dependencies if id_ in tables and entry.dump_id in tables]
        yield from next(filter(None, (_split(entry, parent) for parent in parents)), [entry])


def _split(table: Entry, parent: Entry) -> list[Entry] | None:
    name = (parent.drop_stmt or "").removeprefix("DROP TABLE ").removesuffix(";\n")
    text = table.defn or ""
    for statement in _STATEMENT.finditer(text):
        if statement[0].startswith(f"ALTER TABLE ONLY {name} ATTACH PARTITION "):
            attachment = replace(
                table,
                dump_id=-table.dump_id,
                oid="0",
                desc="TABLE ATTACH",
                defn=statement[0],
                drop_stmt="",
                dependencies=[parent.dump_id, table.dump_id],
            )
            return [replace(table, defn=text[: statement.start()] + text[statement.end() :]), attachment]
    return None
