"""Takes messages and rows apart, and puts each strand to the checks that apply to it."""

from collections.abc import Sequence

from gate.mask.copytext import NULL
from gate_bus.verify import shapes
from gate_bus.verify.checks import kept, patterns, real_values, same_row
from gate_bus.verify.checks.subject import Subject
from gate_bus.verify.known import Known
from gate_bus.verify.strands import Strand, strands
from gate_bus.verify.tally import Hit, Tally


class Judge:
    """Without `known`, only patterns are looked for."""

    def __init__(self, known: Known | None) -> None:
        self.tally = Tally()
        self._known = known
        self._harmless: set[tuple[str, ...]] = set()  # each page of a table repeats these fields

    def read(self, message: int, body: str) -> None:
        data = body.encode(errors="replace")
        self.tally.sizes[message] = len(data)
        try:
            subjects = self._subjects(message, strands(body))
        except RecursionError:
            self.tally.found[Hit(message, "body", "nested too deeply to read", "detector")] += 1
            return
        self.tally.definitions[message] = sum(subject.strand.is_definition for subject in subjects)
        if shapes.hits_audit_query(data):
            self.tally.counted[message] = 1
            if not self._explain(subjects):
                self.tally.found[Hit(message, "body", "unexplained hit", "audit query")] += 1
        self._judge(subjects)

    def read_rows(self, columns: Sequence[Strand]) -> None:
        """Rows that are in no message."""
        subjects = self._subjects(0, columns)
        self._explain(subjects)
        self._judge(subjects)

    def _subjects(self, message: int, parts: Sequence[Strand]) -> list[Subject]:
        cells = {strand.name: strand.cells for strand in parts if strand.entity}
        subjects = [Subject(message, strand, self._known) for strand in parts]
        for subject in subjects:
            if subject.rule and subject.rule.label:
                subject.strand = subject.strand._replace(labels=cells.get(subject.rule.label, ()))
        return subjects

    def _explain(self, subjects: Sequence[Subject]) -> int:
        return sum(patterns.explain_plain_query(subject, self.tally) for subject in subjects)

    def _judge(self, subjects: Sequence[Subject]) -> None:
        for subject in subjects:
            if subject.strand.is_protocol:
                self._search_once(subject)
            else:
                self._search(subject)
        if columns := [subject for subject in subjects if subject.strand.entity]:
            self.tally.rows[columns[0].strand.entity] += len(columns[0].strand.cells)
            if self._known:
                same_row.compare(columns, self._known, self.tally)

    def _search_once(self, subject: Subject) -> None:
        if (field := (subject.strand.name, *subject.strand.cells)) not in self._harmless:
            before = self.tally.hits
            self._search(subject)
            if self.tally.hits == before:
                self._harmless.add(field)

    def _search(self, subject: Subject) -> None:
        cells = subject.strand.cells
        self.tally.cells[subject.strand.place] += len(cells) - cells.count(NULL)
        if subject.exemption or shapes.all_inert(cells, stand_ins=subject.mask != "keep"):
            return
        if subject.is_compared_by_row and subject.strand.family != "bytea" and shapes.all_wordless(cells):
            return
        patterns.detect(subject, self.tally)
        if self._known:
            real_values.look_up(subject, self._known, self.tally)
            kept.believe_the_name(subject, self.tally)
