"""A strand's texts, sorted by which checks they can be put to."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import NamedTuple

from gate.mask.policy import Rule
from gate_bus.verify import documents
from gate_bus.verify.known import Known
from gate_bus.verify.plan import LOOKALIKES, Watch
from gate_bus.verify.spellings import Form
from gate_bus.verify.strands import Strand

# Such as a job's arguments. In a longer list of words, two neighbours spell some name by chance.
_SHORT_LISTS = re.compile(r'\[(?:[^"\[\]{}]{0,40}"[^"\[\]{}]{1,80}"){2,3}[^"\[\]{}]{0,40}\]')


class Sorted(NamedTuple):
    for_patterns: Sequence[str]  # without what the policy spares, or makes to look real
    for_values: Mapping[str, documents.Path]  # each once, with the keys above it if it is in a document
    lookalikes: Sequence[str]  # stand-ins that look real, each once

    def at_least(self, length: int) -> "Sorted":
        return Sorted(
            [text for text in self.for_patterns if len(text) >= length],
            {text: path for text, path in self.for_values.items() if len(text) >= length},
            [text for text in self.lookalikes if len(text) >= length],
        )


def sort_out(strand: Strand, watch: Watch | None, known: Known | None) -> Sorted:
    texts = strand.texts()
    if not known:
        return Sorted(texts, {}, [])
    rule = watch.rule if watch else None
    is_copy = strand.entity and not rule and known.plan.may_copy_lookalikes(strand.entity, strand.name)
    if is_copy or (rule and rule.mask in LOOKALIKES):
        return Sorted([], {}, _distinct(texts))
    labelled = {n for n, label in enumerate(strand.labels) if label in known.plan.lookalike_keys}
    lookalikes = [texts[index] for index in labelled]
    if labelled:
        texts = ["" if index in labelled else text for index, text in enumerate(texts)]
    if rule and rule.mask == "constant":
        texts = ["" if text == rule.value else text for text in texts]
    staying = known.staying_cells(strand.cells) if watch and (watch.condition or watch.column.linked) else ()
    for_patterns = [text for index, text in enumerate(texts) if index not in staying] if staying else texts
    whole = Sorted(for_patterns, dict.fromkeys(filter(None, texts), ()), _distinct(lookalikes))
    return _with_documents_opened(whole, strand, rule, known)


def _with_documents_opened(whole: Sorted, strand: Strand, rule: Rule | None, known: Known) -> Sorted:
    """Each text that is JSON gives way to its keys and values."""
    parsed = {t: document for t in whole.for_values if t[0] in "{[ \n" and (document := documents.parse(t))}
    if not parsed:
        return whole
    reading = documents.Reading(strand.entity, strand.name, rule)
    is_masked = not (rule and rule.mask == "keep")
    looks_real = lru_cache(None)(lambda path: is_masked and _looks_real(reading, path, known))
    values = {text: path for text, path in whole.for_values.items() if text not in parsed}
    lookalikes = defaultdict(list)  # by document
    for text, document in parsed.items():
        values.update(dict.fromkeys(_SHORT_LISTS.findall(text), ()))  # [7, "Tomasz", "Wisniewski"]
        for record in documents.records(document):
            names = [name for tag, name in reading.personal(record) if tag == Form.FULL_NAME]
            values.update({each: () for each in (*record.keys, *names) if each not in values})
            for path, leaf in record.leaves:
                if looks_real(path):
                    lookalikes[text].append(leaf)
                elif not _is_public(reading, path):
                    values[leaf] = path
    return Sorted(
        [_without(text, lookalikes.get(text, ())) for text in whole.for_patterns],
        values,
        _distinct([*whole.lookalikes, *chain.from_iterable(lookalikes.values())]),
    )


def _looks_real(reading: documents.Reading, path: documents.Path, known: Known) -> bool:
    if rule := reading.meaning(path).rule:
        return rule.mask in LOOKALIKES
    return not known.plan.lookalike_keys.isdisjoint(path[-1:])


def _is_public(reading: documents.Reading, path: documents.Path) -> bool:
    rule = reading.meaning(path).rule
    return bool(rule and rule.public)


def _without(text: str, parts: Sequence[str]) -> str:
    for part in sorted(filter(None, parts), key=len, reverse=True):
        text = (
            re.sub(rf'(?<=[\s":,\[]){re.escape(part)}(?=[\s\\",\]}}])', "", text) if len(part) > 4 else text
        )
    return text


def _distinct(texts: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, texts)))
