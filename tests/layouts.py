"""The same records as each kind of tool prints them. Each function takes the names and the rows."""

import csv
import html
import io
import json
from functools import partial


def objects(names, rows):
    return [dict(zip(names, row, strict=True)) for row in rows]


def delimited(names, rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n", **dialect}).writerows([names, *rows])
    return text.getvalue()


def padded(names, rows, align=str.ljust):
    widths = [max(map(len, column)) for column in zip(names, *rows, strict=True)]
    return [list(map(align, row, widths)) for row in (names, *rows)]


def psql(names, rows):
    header, *lines = padded(names, rows)
    rule = "+".join("-" * (len(name) + 2) for name in header)
    body = "".join(f" {' | '.join(line).rstrip()}\n" for line in lines)
    return f" {' | '.join(header)} \n{rule}\n{body}({len(rows)} rows)\n\n"


def boxed(names, rows):
    header, *lines = (f"| {' | '.join(line)} |\n" for line in padded(names, rows))
    rule = "".join("+" if sign == "|" else "-" for sign in header[:-1]) + "\n"
    return rule + header + rule + "".join(lines) + rule


def markdown(names, rows):
    return "".join(f"| {' | '.join(row)} |\n" for row in (names, ["---"] * len(names), *rows))


def expanded(names, rows):
    width = max(map(len, names))
    return "".join(
        f"-[ RECORD {number} ]----\n" + "".join(f"{name:{width}} | {cell}\n" for name, cell in row.items())
        for number, row in enumerate(objects(names, rows), 1)
    )


def frame(names, rows):
    lines = padded(["", *names], [[str(number), *row] for number, row in enumerate(rows)], str.rjust)
    return "".join(f"{line[0].strip():{len(line[0])}}  {'  '.join(line[1:])}\n" for line in lines)


def each_record(start, pair, between, end, names, rows):
    records = (between.join(map(pair.format, names, row)) for row in rows)
    return "".join(start + record + end for record in records)


def html_table(names, rows):
    def line(tag, cells):
        return "<tr>" + "".join(f"<{tag}>{html.escape(cell)}</{tag}>" for cell in cells) + "</tr>\n"

    return "<table>\n" + line("th", names) + "".join(line("td", row) for row in rows) + "</table>\n"


def inserts(names, rows):
    columns = ", ".join(f'"{name}"' for name in names)
    return f"INSERT INTO t ({columns}) VALUES\n" + ",\n".join(f"  {tuple(row)}" for row in rows) + ";\n"


LAYOUTS = {
    "json": lambda names, rows: json.dumps(objects(names, rows)),
    "indented json": lambda names, rows: json.dumps({"data": objects(names, rows)}, indent=2),
    "ndjson": lambda names, rows: "".join(json.dumps(row) + "\n" for row in objects(names, rows)),
    "columnar json": lambda names, rows: json.dumps({"columns": names, "rows": rows}),
    "repr": lambda names, rows: repr(objects(names, rows)),
    "csv": delimited,
    "excel csv": lambda names, rows: "\ufeff" + delimited(names, rows, delimiter=";", lineterminator="\r\n"),
    "quoted csv": partial(delimited, quoting=csv.QUOTE_ALL),
    "csv under a banner": lambda names, rows: "Exported on Monday\n\n" + delimited(names, rows),
    "tsv": partial(delimited, delimiter="\t"),
    "bars": partial(delimited, delimiter="|"),
    "psql": psql,
    "psql expanded": expanded,
    "mysql": boxed,
    "markdown": markdown,
    "pandas": frame,
    "labels": partial(each_record, "", "{}: {}", "\n", "\n\n"),
    "yaml": partial(each_record, "- ", "{}: {}", "\n  ", "\n"),
    "xml": partial(each_record, "<row>", '<field name="{}">{}</field>', "", "</row>\n"),
    "html": html_table,
    "insert": inserts,
}
