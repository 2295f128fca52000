"""A drafted policy written as YAML. Names stay text, whatever they hold."""

import re
from itertools import groupby
from typing import Any

import yaml

from gate.mask.policy import VERSION, Rule
from gate_bus.draft.draft import Choices, Draft
from gate_bus.draft.review import Review, review
from gate_bus.sync.producer.subset.links import Link, spell_end

PAGE_ROWS = 10_000
COMMENT_COLUMN = 48
INTRODUCTION = (
    "# Which column gets which mask. Every column needs a rule, and 'keep' lets one through unmasked."
)
SETTINGS = f"""\
version: {VERSION}
page_rows: {PAGE_ROWS}
schema: true  # definitions may cross, so an empty target gets the schema and follows migrations"""
REFERENCES = "# Likely links that the database does not declare. A subset follows those that you uncomment."

_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_][A-Za-z0-9_.]*")

# A line's text without its indent, and its comment. A table's line is followed by those of its columns.
Line = tuple[str, str]


def draft_text(draft: Draft) -> str:
    doubts = review(draft.tables)
    lines = [INTRODUCTION, *_reading_list(doubts), SETTINGS, "tables:"]
    for table in draft.tables:
        head, *columns = table_lines(draft.tables, table, doubts)
        lines += [commented("  ", head), *(commented("    ", line) for line in columns)]
    if suggested := _reference_lines(draft):
        lines += ["", REFERENCES, "# references:", *(commented("#   ", line) for line in suggested)]
    return "\n".join(lines)


def table_lines(draft: Choices, table: str, doubts: Review) -> list[Line]:
    choices = draft[table]
    if isinstance(choices, str):
        return [(f"{quoted(table)}: skip", f"REVIEW: {choices}")]
    marked = {item.column for item in doubts.marked if item.table == table}
    return [
        (f"{quoted(table)}:", ""),
        *(
            (f"{quoted(name)}: {flow(rule_data(choice.rule))}", "REVIEW: " * (name in marked) + choice.reason)
            for name, choice in choices.items()
        ),
    ]


def rule_data(rule: Rule) -> Any:
    """As a file spells it: a bare name, or a mapping."""
    data = rule.model_dump(mode="json", by_alias=True, exclude_none=True)
    if rule.paths:
        data["paths"] = {path: rule_data(inner) for path, inner in rule.paths.items()}
    if rule.sources and set(rule.sources.values()) == {"D"}:
        data["from"] = list(rule.sources)
    return data if rule.options else None if rule.mask == "null" else rule.mask


def flow(data: Any) -> str:
    if isinstance(data, dict):
        return f"{{{', '.join(f'{quoted(key)}: {flow(value)}' for key, value in data.items())}}}"
    if isinstance(data, list):
        return f"[{', '.join(map(flow, data))}]"
    return quoted(data) if isinstance(data, str) else "null" if data is None else str(data).lower()


def quoted(text: str) -> str:
    if _PLAIN.fullmatch(text):
        return text
    style = "'" if "\\" in text and text.isprintable() else '"'
    return yaml.safe_dump(text, default_style=style, allow_unicode=True, width=10**6).strip()


def commented(indent: str, line: Line) -> str:
    text, comment = line
    return f"{indent + text:<{COMMENT_COLUMN}}  # {_printable(comment)}" if comment else indent + text


def _reference_lines(draft: Draft) -> list[Line]:
    lines = []
    for start, group in groupby(sorted(draft.links, key=str), key=str):
        links = list(group)
        ends = {link.type_value: spell_end(link.parent, link.parent_columns) for link in links}
        value = {"by": links[0].type_column, "to": ends} if links[0].type_column else ends[""]
        is_ready = all(_is_masked_alike(draft.tables, link) for link in links)
        lines.append(
            (f"{quoted(start)}: {flow(value)}", "" if is_ready else "first give both ends the same mask")
        )
    return lines


def _is_masked_alike(tables: Choices, link: Link) -> bool:
    ends = ((tables[table], column) for pair in link.pairs for table, column in pair)
    ours, theirs = (choices[column].rule for choices, column in ends if isinstance(choices, dict))
    return ours in (theirs, theirs.model_copy(update={"unless": None}))


def _reading_list(doubts: Review) -> list[str]:
    lines = ["# Read the comments beside these rules, the riskiest first, then run 'gate policy check':"]
    lines += [f"#   {number}. {_printable(item.name)}" for number, item in enumerate(doubts.marked, 1)]
    if doubts.unmarked:
        lines.append(f"# Lesser doubts, of which there are {doubts.unmarked}, have a comment and no mark.")
    return lines if doubts.marked else []


def _printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else " " for sign in text)
