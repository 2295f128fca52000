"""Tells what a line starts: a delimited table, a record, or neither."""

import re
from collections.abc import Sequence

from gate.detect.names import classify, is_heading
from gate.redact.fields import Fields
from gate.redact.lines import DELIMITERS, LABEL, is_rule
from gate.redact.source import FIRST_BLOCK, Source
from gate.redact.tables.layouts import Layout, Spaced

_PLAIN = r"[a-z_][a-z_\d]*"
_OF_A_SENTENCE = r"(?<!of )\b(?:the|an?|which|that|this|are|was|be|you|it|we|will|can) [a-z]"


def header(line: str, source: Source, fields: Fields, *, is_first: bool) -> tuple[Layout, list[str]] | None:
    """The layout and the names, if the line reads as a header. `is_first` allows a single column."""
    if dump := line.startswith("COPY ") and re.match(
        r"COPY (.+?) \((.*)\) FROM stdin;", line.replace('"', "")
    ):
        table, names = dump[1], dump[2].split(", ")
        return Layout("\t"), [n if classify(n) == classify(n, table) else f"{table}.{n}" for n in names]
    delimiters = sorted((sign for sign in DELIMITERS if sign in line), key=line.count, reverse=True)
    for layout in map(Layout, [*delimiters, ""]):
        names = layout.names(line)
        if fields.is_header(names) or _heads_a_later_star(names, fields):
            return layout, names
        if fields.strict and not fields.plan.wildcard:
            continue  # a row taken for a header would be shown
        if len(names) == 1 and not (is_first and _is_lone_heading(names[0])):
            continue
        if layout.delimiter == "," and not fields.strict and _is_prose(line, names):
            continue
        labels = {name for name in names if re.fullmatch(LABEL, name)}
        others = sum(1 for name in names if name and name not in labels)
        personal = any(fields.named(name).type for name in labels)
        if fields.strict:
            if (
                not others
                and len(labels) > 1
                and ", " not in line
                and _is_column_list(names, layout.names(source.line_after(line)), fields)
            ):
                return layout, names
        elif (personal and (others <= len(labels) or is_first)) or (len(labels) > 1 and not others):
            return layout, names
    if "  " in line and not fields.strict:
        names = Spaced().names(line)
        words = list(filter(None, names))
        is_uniform = _are_plain(words) or (line.isupper() and all(re.fullmatch(LABEL, w) for w in words))
        if len(words) > 1 and is_uniform and any(fields.named(word).type for word in words):
            return Spaced(), names
    return None


def record_separator(line: str, source: Source, fields: Fields) -> str | None:
    """The separator, if the line reads as `name|value` and not as a header of two columns."""
    found = re.fullmatch(r" *(\w+|\?column\?|\w+\(.*?\))( = | *\|(?!\|)|[,\t])(.*)\n?", line)
    if not found or not (found[1].islower() or fields.selects(found[1])):
        return None
    name, value = found[1], found[3].strip()
    ahead = source.text[source.pos : source.pos + FIRST_BLOCK]
    if found[2] == " = ":  # sqlite aligns its names to the right, which no settings file does
        indents = {len(pad) for pad in re.findall(rf"(?m)^(?=.{{{found.end(1)}}} = )( *)\w+ = ", ahead)}
        return " = " if fields.strict or (len(indents) > 1 and 0 in indents) else None
    separator = found[2].lstrip(" ")
    names, is_plain = Layout(separator).names(line), re.fullmatch(_PLAIN, value) is not None
    if line.startswith(" ") or fields.is_header(names) or (len(names) > 2 and separator == found[2]):
        return None
    if re.fullmatch(LABEL, value) and classify(value) and (is_plain or _is_column(name, fields)):
        return None
    keys = re.findall(rf"\n(\w+) *[{separator}]", ahead)
    has_personal = any(key != name and key.islower() and fields.named(key).type for key in keys)
    if fields.forces and any(key != name and fields.selects(key) for key in keys[:1]):
        return separator
    if not _is_column(name, fields):
        # A second record starts with the same name.
        return separator if has_personal and (name in keys or not is_plain) else None
    below = source.line_after(line)
    if is_rule(below) and (is_plain or len(names) > 2 or "|" in below):
        return None
    key, is_pair, _ = below.partition(separator)
    if is_pair and not key and not value and separator != "|":  # a header that ends in its delimiter
        return None
    is_value = is_pair and key.strip() and not re.fullmatch(_PLAIN, key.strip())
    if is_value and not (fields.forces and fields.selects(name)):
        return None
    is_record = not is_plain or _is_column(key.strip(), fields) or (has_personal and name in keys)
    return separator if is_record else None


def may_be_table(line: str, separator: str, source: Source, fields: Fields) -> bool:
    """Whether what reads as a record may still be two columns, of which the first is personal."""
    name, _, value = line.strip().partition(separator)
    if fields.selects(name) or not fields.named(name).type or not re.fullmatch(rf"{LABEL}|\d{{4}}", value):
        return False
    ahead = source.text[source.pos : source.pos + FIRST_BLOCK]
    below = source.line_after(line).partition(separator)[0]
    return f"\n{name}{separator}" not in ahead and not _is_column(below, fields)


def headless_layout(line: str) -> Layout:
    return Layout(
        next((sign for sign in DELIMITERS[:2] if sign in line), "," * bool(re.search(r",\S", line)))
    )


def names_above_rows(line: str, layout: Layout, source: Source) -> list[str] | None:
    """The names in a line that is known to be a header, unless `layout` is the wrong way to cut it."""
    names = layout.names(line)
    if layout.is_undivided:
        return names if names[0].isidentifier() else None
    below = source.line_after(line)
    is_divided_alike = not below or layout.delimiter in below
    return names if is_divided_alike and all(re.fullmatch(LABEL, name) for name in names) else None


def is_sure(names: Sequence[str], fields: Fields) -> bool:
    """Whether these can only be column names, and so may end the table above them."""
    if fields.is_header(names) or _heads_a_later_star(names, fields):
        return True
    if len(names) < 2 or not all(map(str.isidentifier, names)):
        return False
    return _are_telling(names, fields) or any("_" in name and fields.named(name).type for name in names)


def _is_prose(line: str, names: Sequence[str]) -> bool:
    is_spaced = line.count(", ") == line.count(",")
    return is_spaced and re.search(_OF_A_SENTENCE, line) is not None and not any(map(is_heading, names))


def _is_lone_heading(name: str) -> bool:
    return bool(re.fullmatch(r"\w+", name) or (re.fullmatch(LABEL, name) and is_heading(name)))


def _heads_a_later_star(names: Sequence[str], fields: Fields) -> bool:
    """Among several results, a header may come at any line, and to miss a personal one is to leak."""
    is_expected = fields.plan.wildcard and len(fields.plan.results) > 1 and fields.has_seen_header
    return is_expected and _are_plain(names) and any(fields.named(name).type for name in names)


def _are_telling(names: Sequence[str], fields: Fields) -> bool:
    # `Ann|Lee|ID` is someone from Idaho, and `Lee|email|phone` how to reach her.
    if any(is_key(name) and (name != "ID" or at == 0) for at, name in enumerate(names)):
        return True
    is_one_style = len({name[:1].isupper() for name in names}) == 1
    return is_one_style and sum(bool(fields.named(name).type) for name in names) > 1


def _is_column(name: str, fields: Fields) -> bool:
    is_expression = "(" in name or name == "?column?"
    return is_key(name) or is_expression or fields.selects(name) or bool(fields.named(name).type)


def is_key(name: str) -> bool:
    return re.search(r"(?:^|_)(?:id|ID|Id)$|[a-z]I[dD]$", name) is not None


def _is_column_list(names: list[str], below: list[str], fields: Fields) -> bool:
    """Stricter than for other text, because the query's first row must not pass for its header."""
    return _are_telling(names, fields) or (_are_plain(names) and any(below) and not _are_plain(below))


def _are_plain(names: Sequence[str]) -> bool:
    return all(re.fullmatch(_PLAIN, name) for name in names)
