"""Reads a schema query's result, as database clients print or export it."""

import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

from gate.errors import GateError

QUERY = "select table_name, column_name from information_schema.columns"

_DELIMITERS = "|,;\t│"
_RULE = re.compile(r"[-+=|:`\s\u2500-\u257f]+")
_FOOTER = re.compile(r"\s*\"?(\(\d+ [^)]*\)|\d+ rows? .*|Time: .*)\"?[\s,;]*")


class ListedColumn(NamedTuple):
    schema: str
    table: str
    name: str


def read_listing(text: str) -> list[ListedColumn]:
    """JSON, or a table with a header: psql, mysql, sqlcmd, CSV and their like."""
    is_json = re.match(r"\s*(\{|\[\s*[]{])", text)
    columns = []
    for place, record in _json_records(text) if is_json else _table_records(text.splitlines()):
        fields = {_heading(key): value for key, value in record.items()}
        table, name = fields.get("tablename"), fields.get("columnname")
        if not (table and name and isinstance(table, str) and isinstance(name, str)):
            raise GateError(f"{place} of the input has no table_name and column_name. Pipe in: {QUERY}")
        columns.append(ListedColumn(str(fields.get("tableschema") or ""), table, name))
    return columns


def _heading(name: object) -> str:
    return re.sub(r"[\W_]", "", str(name).lower())


def _json_records(text: str) -> Iterator[tuple[str, dict[str, Any]]]:
    try:
        document = json.loads(text)
    except (ValueError, RecursionError):
        raise GateError("the input starts as JSON but is not one whole JSON document") from None
    match document:
        case {"manifest": {"truncated": True}} | {"result": {"next_chunk_index": int()}}:
            raise GateError("the input holds only the first part of the result. Scan one schema at a time.")
        case {"manifest": {"schema": {"columns": list(header)}}, "result": dict(result)}:
            rows = result.get("data_array") or []
        case {"columns": list(header), "rows": list(rows)}:
            pass
        case {"rows": list(rows)} | list(rows):
            header = []
        case _:
            raise GateError("the JSON input has neither `rows` nor a Databricks `manifest` and `result`")
    names = [str(column.get("name") if isinstance(column, dict) else column) for column in header]
    for number, row in enumerate(rows, 1):
        cells = row if isinstance(row, list) else ()
        yield f"row {number}", row if isinstance(row, dict) else dict(zip(names, cells, strict=False))


def _table_records(lines: Sequence[str]) -> Iterator[tuple[str, dict[str, Any]]]:
    first, cut = _find_header(lines)
    header = cut(lines[first])
    for number, line in enumerate(lines[first + 1 :], first + 2):
        cells = cut(line)
        if any(cells) and cells != header and not _RULE.fullmatch(line) and not _FOOTER.fullmatch(line):
            yield f"line {number}", dict(zip(header, cells, strict=False))


def _find_header(lines: Sequence[str]) -> tuple[int, Callable[[str], list[str]]]:
    """The header's index, and the way of cutting lines that shows both headings in it."""
    for index, line in enumerate(lines):
        if "columnname" not in _heading(line):
            continue
        cuts = [partial(_delimited, delimiter) for delimiter in _DELIMITERS]
        starts = [dashes.start() for dashes in re.finditer("-+", "".join(lines[index + 1 : index + 2]))]
        for cut in (*cuts, partial(_fixed_width, starts)):
            if {"tablename", "columnname"} <= set(map(_heading, cut(line))):
                return index, cut
    raise GateError(f"the input has no header with table_name and column_name. Pipe in: {QUERY}")


def _delimited(delimiter: str, line: str) -> list[str]:
    try:
        return _stripped(next(csv.reader([line], delimiter=delimiter, skipinitialspace=True)))
    except csv.Error as error:
        raise GateError(f"the input is not a list of columns: {error}") from None


def _fixed_width(starts: Sequence[int], line: str) -> list[str]:
    return _stripped(line[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False))


def _stripped(cells: Iterable[str]) -> list[str]:
    return [cell.strip() for cell in cells]
