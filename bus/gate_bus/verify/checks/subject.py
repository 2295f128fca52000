"""A strand under examination, with what the policy and the source say about it."""

from dataclasses import dataclass
from functools import cached_property

from gate.detect.names import classify
from gate.mask.copytext import NULL
from gate.mask.policy import Rule
from gate_bus.verify import shapes
from gate_bus.verify.checks.sorting import Sorted, sort_out
from gate_bus.verify.known import Known
from gate_bus.verify.plan import LOOKALIKES, Watch
from gate_bus.verify.report import Check
from gate_bus.verify.strands import Strand
from gate_bus.verify.tally import Hit

NUMERIC = ("integer", "decimal", "float")
LONG_NUMBER = 9  # digits; in a numeric column, shorter ones are ids and amounts
MANY_CODES = 20  # cells that show a column to hold codes


@dataclass
class Subject:
    message: int  # 0 in the target
    strand: Strand
    known: Known | None

    def hit(self, type_: str, check: Check = "source value") -> Hit:
        return Hit(self.message, self.strand.place, type_, check)

    @cached_property
    def watch(self) -> Watch | None:
        return self.known.plan.watch(self.strand.entity, self.strand.name) if self.known else None

    @cached_property
    def named_kind(self) -> str | None:
        """What its name alone says that it holds."""
        category = classify(self.strand.name, "address")
        return category.kind if category else None

    @property
    def rule(self) -> Rule | None:
        return self.watch.rule if self.watch else None

    @property
    def mask(self) -> str | None:
        return self.rule.mask if self.rule else None

    @property
    def is_hidden(self) -> bool:
        return self.rule is not None and self.rule.hides

    @property
    def has_lookalikes(self) -> bool:
        return self.mask in LOOKALIKES

    @property
    def has_key(self) -> bool:
        """Whether its cells can be compared with the source's, row by row."""
        table = self.known.plan.tables.get(self.strand.entity) if self.known else None
        return bool(table and table.key)

    @property
    def is_compared_by_row(self) -> bool:
        """Its stand-ins look real, so only the source's own row can tell them from a leak."""
        return self.has_lookalikes and self.has_key

    @property
    def exemption(self) -> str | None:
        """Why it is not searched, if the policy's author has vouched for it."""
        if self.strand.is_definition and self.known and self.strand.name in self.known.plan.kept_definitions:
            return "the policy keeps the definition"
        return "the policy marks the column public" if self.rule and self.rule.public else None

    @cached_property
    def is_numeric(self) -> bool:
        return self.strand.family in NUMERIC and shapes.all_numbers(self.strand.cells)

    @cached_property
    def holds_numbers(self) -> bool:
        """By its type, or as kept codes of one length, such as barcodes. Some pass a checksum by chance."""
        if self.is_numeric or self.mask != "keep" or (self.watch and self.watch.kind):
            return self.is_numeric
        codes = [cell for cell in self.strand.cells if cell not in (NULL, "")]
        return len(codes) >= MANY_CODES and len(set(map(len, codes))) == 1 and all(map(str.isdigit, codes))

    @cached_property
    def texts(self) -> Sorted:
        texts = sort_out(self.strand, self.watch, self.known)
        return texts.at_least(LONG_NUMBER) if self.is_numeric else texts
