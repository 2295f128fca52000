"""Decides, message by message, what is a leak."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence

from gate.detect.values import Detector
from gate.errors import GateError
from gate.mask.copytext import NULL
from gate.mask.policy import Rule
from gate_bus.verify import shapes
from gate_bus.verify.report import Check, Excuse, Finding, Report
from gate_bus.verify.source_values import FULL_NAME, SourceValues, key_hashes
from gate_bus.verify.strands import Strand, strands

NUMERIC = ("integer", "decimal", "float")
ENOUGH = 5  # values in one page for a majority to mean something
BY_ROW = "each cell was compared with the source's cell in the row with the same key"
BY_RATE = "the key is masked or absent, so it counts as a leak only if most cells are real values"

# What a mask may leave as it was: nothing, zero, or what already looks masked.
_MAY_STAY = re.compile(r"\\N|[\W_0]*|[{},]*(NULL[{},]*)*|NaN|-?[Ii]nfinity|.*\*.*|\[REDACTED\]")


class Judge:
    """Some hits prove nothing alone: one number in ten passes a checksum, and a word may be someone's name.

    Those are suspicions, and they become findings when they make up most of a page or of a column.
    """

    def __init__(self, source: SourceValues | None) -> None:
        self._source = source
        self._detector = Detector()
        self._message = 0
        self._found: Counter[tuple[int, str, str, Check]] = Counter()
        self._suspected: dict[tuple[str, str, Check], Counter[int]] = defaultdict(Counter)
        self._cells: Counter[str] = Counter()
        self._excuses: Counter[tuple[str, str]] = Counter()
        self._methods: dict[str, str] = {}
        self._rows: Counter[str] = Counter()

    def read(self, message: int, body: str, counted: bool) -> None:
        """`counted` says that the plain audit query hit this body."""
        self._message = message
        try:
            parts = strands(body)
        except RecursionError:
            self._found[message, "body", "nested too deeply to read", "detector"] += 1
            return
        columns = [strand for strand in parts if strand.entity]
        if columns:
            self._rows[columns[0].entity] += len(columns[0].cells)
        if counted and not sum([self._explain(strand) for strand in parts]):
            self._found[message, "body", "unexplained hit", "audit query"] += 1
        for strand in parts:
            self._search(strand)
        if columns and self._source:
            self._compare_rows(self._source, columns)

    def conclude(self, report: Report) -> None:
        for (place, type_, check), hits in self._suspected.items():
            if hits.total() * 2 > self._cells[place]:
                self._found.update({(message, place, type_, check): count for message, count in hits.items()})
        counts = self._source.counts if self._source else {}
        crossed = [counts[name] for name, rows in self._rows.items() if rows and name in counts]
        if crossed and not any(crossed):
            raise GateError("rows crossed the bus, but their tables are empty in the source. Check --source.")
        report.rows = self._rows.total()
        report.methods = self._methods
        report.kept = self._source.kept if self._source else {}
        report.findings = sorted(
            Finding(message, self._safe(place), type_, check, count)
            for (message, place, type_, check), count in self._found.items()
        )
        report.excuses = sorted(Excuse(self._safe(p), why, n) for (p, why), n in self._excuses.items())

    def _explain(self, strand: Strand) -> int:
        hits = Counter(shapes.audit_hits(strand.cells))
        rule = self._rule(strand)
        for (type_, excuse), count in hits.items():
            if rule and (rule.public or rule.mask == "fpe"):
                excuse = "the policy marks the column public" if rule.public else "the output of mask fpe"
            elif not excuse and _is_numeric(strand):
                excuse = "a value of a numeric column"
            if excuse:
                self._excuses[strand.place, excuse] += count
            else:
                self._found[self._message, strand.place, type_, "audit query"] += count
        return len(hits)

    def _search(self, strand: Strand) -> None:
        rule = self._rule(strand)
        if rule and rule.public:
            self._methods[strand.place] = "not searched: the policy marks it public"
            return
        self._cells[strand.place] += len(strand.cells) - strand.cells.count(NULL)
        if self._source and rule and rule.mask == "fpe":
            by_row = self._source.keys[strand.entity]
            self._methods[strand.place] = f"fpe: {BY_ROW if by_row else BY_RATE}"
            if by_row:
                return
        if shapes.all_inert(strand.cells):
            return
        texts, mask = strand.texts(), rule.mask if rule else "keep"
        if numeric := _is_numeric(strand):
            texts = [text for text in texts if len(text) >= 9]  # shorter ones are ids and amounts
        if mask != "fpe":
            # A masked column's name would make any stand-in in it look personal.
            named = strand.prose or (strand.entity and not (rule and rule.hides))
            hits = self._detect(texts, strand.name.rpartition(".")[2] if named else "")
            self._note(strand, "detector", hits, among=len(strand.cells) if numeric else None)
        if self._source:
            self._look_up(self._source, strand, texts, mask, numeric)

    def _detect(self, texts: Sequence[str], column: str) -> Iterator[str]:
        for index, matches in self._detector.find_column(texts, column).items():
            for start, end, type_, _ in matches:
                if not shapes.SYNTHETIC.fullmatch(texts[index][start:end]):
                    yield type_

    def _look_up(
        self, source: SourceValues, strand: Strand, texts: Sequence[str], mask: str, numeric: bool
    ) -> None:
        distinct = shapes.without_synthetic(dict.fromkeys(texts))
        certain: list[str] = []
        suspected: list[str] = []
        for type_, distinctive, whole in source.sightings(distinct):
            if mask == "constant" and whole:
                continue
            if distinctive:
                (suspected if numeric or mask == "fpe" else certain).append(type_)
            elif type_ in ("name", FULL_NAME) and strand.prose:
                certain.append(type_)
            elif strand.entity and mask != "fake":
                one_name = type_ == "name" and whole and len(distinct) >= ENOUGH
                suspected += [type_] * (one_name or type_ == FULL_NAME)
        self._note(strand, "source value", certain)
        self._note(strand, "source value", suspected, among=len(distinct))

    def _compare_rows(self, source: SourceValues, columns: Sequence[Strand]) -> None:
        """Catches what no search can: a short name, a date, or a value that fpe should have changed."""
        cells = {strand.name: strand.cells for strand in columns}
        key = source.keys.get(columns[0].entity)
        if not key or not cells.keys() >= set(key):
            return
        keys = key_hashes([cells[name] for name in key])
        for strand in columns:
            if (rule := self._rule(strand)) and rule.hides and not shapes.all_tokens(strand.cells):
                certain: list[str] = []
                suspected: list[str] = []
                for cell in source.unchanged(strand.entity, strand.name, keys, strand.cells):
                    if not _MAY_STAY.fullmatch(cell) and not (rule.mask == "year" and "-01-01" in cell):
                        # A permutation leaves about one value of its domain in place.
                        chance = rule.mask in ("fpe", "fake") and len(cell) < 9 and not cell.isalpha()
                        (suspected if chance else certain).append("unmasked cell")
                self._note(strand, "source value", certain)
                self._note(strand, "source value", suspected, among=len(strand.cells))

    def _note(self, strand: Strand, check: Check, types: Iterable[str], among: int | None = None) -> None:
        """With `among`, the number of values looked at, the hits are only suspicions."""
        for type_, count in Counter(types).items():
            if among is None or (count >= ENOUGH and count * 2 > among):
                self._found[self._message, strand.place, type_, check] += count
            else:
                self._suspected[strand.place, type_, check][self._message] += count

    def _rule(self, strand: Strand) -> Rule | None:
        return self._source.rules.get(strand.entity, {}).get(strand.name) if self._source else None

    def _safe(self, place: str) -> str:
        """A place is made of JSON keys, and a key can be the leak."""
        leaks = self._detector.find(place) or any(shapes.audit_hits([place]))
        if self._source and not leaks:
            sightings = self._source.sightings([place])
            leaks = any(
                s.distinctive or (s.type in ("name", FULL_NAME) and place.startswith("body."))
                for s in sightings
            )
        return "body.(a key that is withheld)" if leaks else place[:200]


def _is_numeric(strand: Strand) -> bool:
    return strand.family in NUMERIC and shapes.all_numbers(strand.cells)
