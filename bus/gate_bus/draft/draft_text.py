"""A drafted policy written as YAML. Names stay text, whatever they hold."""

import re

import yaml

from gate.mask.policy import VERSION, Rule
from gate_bus.draft.draft import Draft

PAGE_ROWS = 5000
HEADER = f"""\
# Which column gets which mask. Every column needs a rule, and 'keep' lets one through unmasked.
# Read each line marked REVIEW, then run 'gate policy check'.
version: {VERSION}
page_rows: {PAGE_ROWS}
schema: true  # definitions may cross, so an empty target gets the schema and follows migrations
tables:"""

_PLAIN = re.compile(r"(?!(?i:y|n|yes|no|on|off|true|false|null)$)[A-Za-z_][A-Za-z0-9_.]*")


def draft_text(draft: Draft) -> str:
    lines = [HEADER]
    for table, columns in draft.items():
        if isinstance(columns, str):
            lines.append(_commented(f"  {_quoted(table)}: skip", f"REVIEW: {columns}"))
            continue
        lines.append(f"  {_quoted(table)}:")
        for column, choice in columns.items():
            line = f"    {_quoted(column)}: {_rule(choice.rule)}"
            lines.append(_commented(line, "REVIEW: " * choice.review + choice.reason))
    return "\n".join(lines)


def _rule(rule: Rule) -> str:
    options = "".join(f", {name}: {_quoted(getattr(rule, name))}" for name in rule.options)
    return f"{{mask: {rule.mask}{options}}}" if options else rule.mask


def _quoted(value: str | int) -> str:
    if isinstance(value, int) or _PLAIN.fullmatch(value):
        return str(value)
    return yaml.safe_dump(value, default_style='"', allow_unicode=True, width=10**6).strip()


def _commented(line: str, comment: str) -> str:
    return f"{line:<48}  # {''.join(c if c.isprintable() else ' ' for c in comment)}" if comment else line
