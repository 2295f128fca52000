"""The check that compares masked cells with the source's. No search would notice a short name or a date."""

import re
from collections.abc import Sequence

from gate.mask.copytext import NULL
from gate.mask.policy import Rule
from gate_bus.verify import shapes
from gate_bus.verify.checks.subject import LONG_NUMBER, Subject
from gate_bus.verify.hashes import key_hashes, placed_hashes
from gate_bus.verify.known import Known
from gate_bus.verify.source_values import CELLS_OF_STAND_INS
from gate_bus.verify.spellings import Form
from gate_bus.verify.tally import Tally

# What a mask may leave as it was: nothing, zero, or what already looks masked.
_MAY_STAY = re.compile(r"\\N|[\W_0]*|[{},]*(NULL[{},]*)*|NaN|-?[Ii]nfinity|empty|.*\*.*|\[REDACTED\]")


def compare(columns: Sequence[Subject], known: Known, tally: Tally) -> None:
    """`columns` are those of one page."""
    cells = {column.strand.name: column.strand.cells for column in columns}
    key = known.plan.tables[columns[0].strand.entity].key if columns[0].has_key else ()
    if not key or not cells.keys() >= set(key):
        return
    keys = key_hashes([cells[name] for name in key])
    for column in columns:
        strand, watch, rule = column.strand, column.watch, column.rule
        if not watch or not rule or not rule.hides:
            continue
        if watch.has_plain_stand_ins:
            if shapes.all_stand_ins(strand.cells) or _all_constant(strand.cells, rule):
                continue
            if CELLS_OF_STAND_INS not in known.parts:
                tally.wanted[CELLS_OF_STAND_INS] += 1
        same = known.which(Form.CELL, placed_hashes(strand.place, keys, strand.cells))
        if watch.column.linked:
            same -= known.staying_cells(strand.cells)
        _count(column, rule, [strand.cells[index] for index in same], tally)


def _count(column: Subject, rule: Rule, unchanged: Sequence[str], tally: Tally) -> None:
    hit, by_chance = column.hit(Form.CELL.value), 0
    for cell in (cell for cell in unchanged if not _may_stay(cell, rule)):
        if _may_stay_by_chance(cell, rule):
            by_chance += 1
        else:
            tally.found[hit] += 1
    tally.suspect([hit] * by_chance, len(column.strand.cells))


def _all_constant(cells: Sequence[str], rule: Rule) -> bool:
    return rule.mask == "constant" and set(cells) <= {rule.value, NULL}


def _may_stay(cell: str, rule: Rule) -> bool:
    if rule.mask == "constant":  # such as {} or 0, which Postgres may spell in its own way
        return cell in (rule.value, NULL) or not re.search(r"[^\W\d]{2}|[1-9]{3}", cell)
    return bool(_MAY_STAY.fullmatch(cell)) or (rule.mask == "year" and "-01-01" in cell)


def _may_stay_by_chance(cell: str, rule: Rule) -> bool:
    if rule.mask in ("shift", "noise", "template") or rule.pattern:
        return True
    # A permutation leaves about one value of a small domain in place.
    is_permuted = rule.mask in ("fpe", "phone") or (rule.mask == "fake" and not cell.isalpha())
    return is_permuted and len(cell) < LONG_NUMBER
