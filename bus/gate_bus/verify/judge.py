"""Decides, column by column, what is a leak."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from gate.detect.names import classify
from gate.detect.values import Detector
from gate.mask.copytext import NULL
from gate.mask.policy import Rule
from gate_bus.verify import lexicon, shapes
from gate_bus.verify.documents import Path
from gate_bus.verify.evidence import NOTHING, Evidence, Weight, weigh
from gate_bus.verify.hashes import key_hashes, placed_hashes
from gate_bus.verify.known import Known
from gate_bus.verify.plan import LOOKALIKES, SHARED, Watch
from gate_bus.verify.report import Check
from gate_bus.verify.search import Sighting
from gate_bus.verify.sorting import Sorted, sort_out
from gate_bus.verify.source_values import CELLS_OF_STAND_INS
from gate_bus.verify.spellings import Form
from gate_bus.verify.strands import Strand, strands
from gate_bus.verify.tally import ENOUGH, Hit, Tally

NUMERIC = ("integer", "decimal", "float")
LONG_NUMBER = 9  # digits; in a numeric column, shorter ones are ids and amounts
ROOMY = 12  # letters and digits; a permutation leaves about one value of a smaller domain in place
# No mask that makes real-looking values makes one of these that is real.
NEVER_BY_CHANCE = ("full name", "address", "password")

# What a mask may leave as it was: nothing, zero, or what already looks masked.
_MAY_STAY = re.compile(r"\\N|[\W_0]*|[{},]*(NULL[{},]*)*|NaN|-?[Ii]nfinity|empty|.*\*.*|\[REDACTED\]")


class Judge:
    """Without `known`, only patterns are looked for."""

    def __init__(self, known: Known | None) -> None:
        self.tally = Tally()
        self._known = known
        self._detector = Detector()
        self._message = 0
        self._harmless: set[tuple[str, ...]] = set()  # each page of a table repeats these fields

    def read(self, message: int, body: str) -> None:
        self._message = message
        data = body.encode(errors="replace")
        self.tally.sizes[message] = len(data)
        try:
            parts = self._labelled(strands(body))
        except RecursionError:
            self.tally.found[Hit(message, "body", "nested too deeply to read", "detector")] += 1
            return
        if shapes.hits_audit_query(data):
            self.tally.counted[message] = 1
            if not sum([self._explain(strand) for strand in parts]):
                self.tally.found[Hit(message, "body", "unexplained hit", "audit query")] += 1
        self._judge(parts)

    def read_rows(self, columns: Sequence[Strand]) -> None:
        """Rows that are in no message."""
        self._message, columns = 0, self._labelled(columns)
        for strand in columns:
            self._explain(strand)
        self._judge(columns)

    def _labelled(self, parts: Sequence[Strand]) -> list[Strand]:
        cells = {strand.name: strand.cells for strand in parts if strand.entity}
        return [
            strand._replace(labels=cells.get(rule.label, ()))
            if (rule := self._rule(strand)) and rule.label
            else strand
            for strand in parts
        ]

    def _judge(self, parts: Sequence[Strand]) -> None:
        for strand in parts:
            if strand.entity or strand.prose:
                self._search(strand)
            elif (field := (strand.name, *strand.cells)) not in self._harmless:
                before = self.tally.hits
                self._search(strand)
                if self.tally.hits == before:
                    self._harmless.add(field)
        if columns := [strand for strand in parts if strand.entity]:
            self.tally.rows[columns[0].entity] += len(columns[0].cells)
            if self._known:
                self._compare_rows(self._known, columns)

    def _explain(self, strand: Strand) -> int:
        """Returns how many of the plain query's hits are in the strand."""
        hits = Counter(shapes.audit_hits(strand.cells))
        if not hits:
            return 0
        rule = self._rule(strand)
        unexplained = Counter(shapes.audit_hits(self._sorted(strand).for_patterns)) & hits
        for (type_, excuse), count in hits.items():
            if rule and rule.public:
                self.tally.excuses[strand.place, "the policy marks the column public"] += count
            elif rule and rule.mask in LOOKALIKES:
                self.tally.excuses[strand.place, f"the output of mask {rule.mask}"] += count
            elif excuse or _is_numeric(strand):
                self.tally.excuses[strand.place, excuse or "a value of a numeric column"] += count
            else:
                left = unexplained[type_, None] if self._known and strand.family != "bytea" else count
                self.tally.found += Counter({self._hit(strand, type_, "audit query"): left})
                self.tally.excuses += Counter(
                    {(strand.place, "what the policy makes or spares"): count - left}
                )
        return hits.total()

    def _search(self, strand: Strand) -> None:
        rule = self._rule(strand)
        self.tally.cells[strand.place] += len(strand.cells) - strand.cells.count(NULL)
        is_kept = rule is not None and rule.mask == "keep"
        if (rule and rule.public) or shapes.all_inert(strand.cells, stand_ins=not is_kept):
            return
        numeric = _is_numeric(strand)
        if numeric and rule and rule.mask in LOOKALIKES and self._has_key(strand):
            return
        texts = self._sorted(strand)
        if numeric:
            texts = texts.at_least(LONG_NUMBER)
        hits = self._detect(strand, texts.for_patterns)
        if numeric:
            self.tally.suspect(hits, len(strand.cells))
        else:
            self.tally.found.update(hits)
        if self._known:
            self._look_up(self._known, strand, texts.for_values, numeric)
            self._look_up_lookalikes(self._known, strand, texts.lookalikes)

    def _detect(self, strand: Strand, texts: Sequence[str]) -> list[Hit]:
        rule = self._rule(strand)
        # A masked column's name would make any stand-in in it look personal.
        named = strand.prose or (strand.entity and not (rule and rule.hides))
        matches = self._detector.find_column(texts, strand.name.rpartition(".")[2] if named else "")
        found = [(m.type, texts[index][m.start : m.end]) for index, each in matches.items() for m in each]
        found = [(type_, text) for type_, text in found if not shapes.is_synthetic(text)]
        if not self._known:
            return [self._hit(strand, type_, "detector") for type_, _ in found]
        staying = self._known.staying_values([text for _, text in found])
        types = [type_ for index, (type_, _) in enumerate(found) if index not in staying]
        if self._known.plan.has_lookalike_emails and rule and rule.mask != "keep":
            self.tally.doubts += Counter({(strand.place, "email"): types.count("email")})
            types = [type_ for type_ in types if type_ != "email"]  # a real one is still a source value
        return [self._hit(strand, type_, "detector") for type_ in types]

    def _look_up(self, known: Known, strand: Strand, paths: Mapping[str, Path], numeric: bool) -> None:
        texts = list(paths)
        found = known.search(texts)
        self.tally.numbers_tried.update({(strand.place, size): n for size, n in found.numbers.items() if n})
        for algorithm, hashes in found.digests:
            if algorithm not in known.parts:
                self.tally.wanted[algorithm] += 1
            elif real := known.which(Form.DIGEST, hashes):
                self.tally.found[self._hit(strand, f"{algorithm} of an email")] += len(real)
        category = classify(strand.name, "address")
        # Towns and firms are called after people.
        is_shared = category is not None and category.kind in SHARED
        may_be_a_copy = strand.entity and len(texts) >= ENOUGH and not is_shared
        suspected = []
        for sighting, (weight, type_) in self._weighed(known, strand, found.sightings):
            hit = self._hit(strand, type_)
            if numeric:
                suspected += [hit] * (weight > Weight.DOUBT)
            elif weight == Weight.LEAK:
                self.tally.found[hit] += 1
                if path := paths[texts[sighting.text]]:
                    self.tally.paths[strand.place, path] += 1
            else:
                if weight >= Weight.DOUBT and not is_shared:
                    self.tally.doubts[strand.place, type_] += 1
                if weight == Weight.NUMBER:
                    self.tally.numbers_met[hit, len(sighting.letters)] += 1
                elif may_be_a_copy and sighting.whole and sighting.tag != Form.BLANKED:
                    suspected.append(hit)
        self.tally.suspect(suspected, len(texts))

    def _look_up_lookalikes(self, known: Known, strand: Strand, texts: Sequence[str]) -> None:
        """A stand-in that looks real may be another row's real value, but most will not be."""
        rule = self._rule(strand)
        is_compared = rule is not None and rule.mask in LOOKALIKES and self._has_key(strand)
        if not texts or (is_compared and shapes.all_wordless(texts)):
            return
        suspected = []
        for _, (weight, type_) in self._weighed(known, strand, known.search(texts).sightings):
            if weight == Weight.LEAK and type_ in NEVER_BY_CHANCE and not (rule and rule.mask == "fpe"):
                self.tally.found[self._hit(strand, type_)] += 1
            elif weight > Weight.DOUBT and not is_compared:
                suspected.append(self._hit(strand, type_))
        self.tally.suspect(suspected, len(texts))

    def _weighed(
        self, known: Known, strand: Strand, sightings: Iterable[Sighting]
    ) -> list[tuple[Sighting, Evidence]]:
        """For each value in each text, the weightiest of its readings. Parts of a leak do not count again."""
        rule = self._rule(strand)
        best: dict[tuple[int, str], tuple[Sighting, Evidence]] = {}
        for sighting in sightings:
            evidence = weigh(sighting, strand.prose)
            if evidence.weight and _is_own_name(known, sighting):
                evidence = NOTHING
            elif (
                evidence.weight
                and not (rule and rule.mask == "keep")
                and shapes.may_be_fake(sighting.letters)
            ):
                is_unsure = evidence.weight == Weight.LEAK and not (rule and rule.hides)
                evidence = evidence._replace(weight=Weight.DOUBT if is_unsure else Weight.NOTHING)
            place = sighting.text, sighting.letters
            if evidence.weight > best.get(place, (sighting, NOTHING))[1].weight:
                best[place] = sighting, evidence
        leaks: dict[int, list[str]] = {}
        for (index, letters), (_, evidence) in best.items():
            if evidence.weight == Weight.LEAK:
                leaks.setdefault(index, []).append(letters)
        return [
            weighed
            for (index, letters), weighed in best.items()
            if not any(letters in leak and letters != leak for leak in leaks.get(index, ())[:20])
        ]

    def _compare_rows(self, known: Known, columns: Sequence[Strand]) -> None:
        """Catches what no search can: a short name, a date, or a value that fpe should have changed."""
        cells = {strand.name: strand.cells for strand in columns}
        key = known.plan.tables[columns[0].entity].key if self._has_key(columns[0]) else ()
        if not key or not cells.keys() >= set(key):
            return
        keys = key_hashes([cells[name] for name in key])
        for strand in columns:
            watch = self._watch(strand)
            if not watch or not watch.rule or not watch.rule.hides:
                continue
            if watch.has_plain_stand_ins:
                if shapes.all_stand_ins(strand.cells) or _all_constant(strand, watch.rule):
                    continue
                if CELLS_OF_STAND_INS not in known.parts:
                    self.tally.wanted[CELLS_OF_STAND_INS] += 1
            same = known.which(Form.CELL, placed_hashes(strand.place, keys, strand.cells))
            if watch.column.linked:
                same -= known.staying_cells(strand.cells)
            unchanged = [strand.cells[index] for index in same]
            unchanged = [cell for cell in unchanged if not _may_stay(cell, watch.rule)]
            by_chance = sum(_may_stay_by_chance(cell, watch.rule) for cell in unchanged)
            hit = self._hit(strand, Form.CELL.value)
            self.tally.found += Counter({hit: len(unchanged) - by_chance})
            self.tally.suspect([hit] * by_chance, len(strand.cells))

    def _sorted(self, strand: Strand) -> Sorted:
        return sort_out(strand, self._watch(strand), self._known)

    def _hit(self, strand: Strand, type_: str, check: Check = "source value") -> Hit:
        return Hit(self._message, strand.place, type_, check)

    def _watch(self, strand: Strand) -> Watch | None:
        return self._known.plan.watch(strand.entity, strand.name) if self._known else None

    def _rule(self, strand: Strand) -> Rule | None:
        return watch.rule if (watch := self._watch(strand)) else None

    def _has_key(self, strand: Strand) -> bool:
        table = self._known.plan.tables.get(strand.entity) if self._known else None
        return bool(table and table.key)


def _is_numeric(strand: Strand) -> bool:
    return strand.family in NUMERIC and shapes.all_numbers(strand.cells)


def _is_own_name(known: Known, sighting: Sighting) -> bool:
    """A header that was imported as a row, or an account that is called after the application."""
    if sighting.tag == Form.LOGIN and sighting.letters.isalpha() and len(sighting.pieces) == 1:
        return sum(name.startswith(sighting.letters) for name in known.plan.own_names) > 1 or (
            sighting.letters in known.plan.own_names
        )
    is_persons = any(lexicon.is_given_name(piece.lower()) for piece in sighting.pieces)
    return sighting.letters in known.plan.own_names and not is_persons


def _all_constant(strand: Strand, rule: Rule) -> bool:
    return rule.mask == "constant" and set(strand.cells) <= {rule.value, NULL}


def _may_stay(cell: str, rule: Rule) -> bool:
    if rule.mask == "constant":
        return cell in (rule.value, NULL) or not re.search(r"[^\W\d]{2}|[1-9]{3}", cell)
    return bool(_MAY_STAY.fullmatch(cell)) or (rule.mask == "year" and "-01-01" in cell)


def _may_stay_by_chance(cell: str, rule: Rule) -> bool:
    if rule.mask in ("shift", "noise", "template") or rule.pattern:
        return True
    is_small = sum(map(str.isalnum, cell)) < ROOMY and len(cell) < LONG_NUMBER
    return is_small and (rule.mask in ("fpe", "phone") or (rule.mask == "fake" and not cell.isalpha()))
