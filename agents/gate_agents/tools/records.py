"""Rows as a model reads them: one JSON object each, and never more than its context can take."""

import json
from collections.abc import Iterable, Sequence

from gate.mask import copytext
from gate_agents.tools.base import Answer
from gate_bus.messages import MaskedPage

MOST_IN_CELL = 1000  # characters
MOST_IN_ANSWER = 100_000


def records(columns: Sequence[str], families: Sequence[str], rows: Iterable[copytext.Values]) -> Answer:
    shown, size, cut = [], 0, False
    for row in rows:
        record = dict(zip(columns, map(_shortened, row, families), strict=True))
        size += len(json.dumps(record, ensure_ascii=False))
        cut = cut or size > MOST_IN_ANSWER or any(len(cell or "") > MOST_IN_CELL for cell in row)
        if size > MOST_IN_ANSWER:
            break
        shown.append(record)
    return {"rows": shown} | ({"cut": "Too long to show in full."} if cut else {})


def page_records(page: MaskedPage) -> Answer:
    rows = (copytext.decode(line.split("\t")) for line in page.rows)
    facts = {"entity": page.entity, "count": len(page.rows), "more": page.more, "after": page.after}
    return facts | records(page.columns, page.families, rows)


def value(cell: str | None, family: str) -> str | int | bool | None:
    """Text, unless JSON holds the value exactly, in JavaScript too."""
    if cell and family == "integer" and len(cell) < 16:
        return int(cell)
    return cell.startswith("t") if cell and family == "bool" else cell


def _shortened(cell: str | None, family: str) -> str | int | bool | None:
    return cell[:MOST_IN_CELL] + "…" if cell and len(cell) > MOST_IN_CELL else value(cell, family)
