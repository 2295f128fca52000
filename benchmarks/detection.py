"""Measures what gate's detector finds and what it wrongly flags, beside presidio-analyzer if installed.

    python benchmarks/detection.py FOLDER [--columns FILE] [--prose FILE] [--misses] [--json]

FOLDER holds four JSON Lines files:
    values.jsonl    {"text", "pii": [what must vanish], "type"}
    clean.jsonl     {"text"}, with nothing personal in it
    columns.jsonl   {"table", "column", "pii": true, false or null if it is doubtful, "source"}
    prose.jsonl     {"text", "names": [...], "streets": [...], "source"}
Only one half of prose.jsonl is measured, the one that was held back; --tuning measures the other.
--columns and --prose name files to measure in place of FOLDER's. Such a file is measured whole.
Exits 1 if gate misses a target.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from gate.config.model import Pii
from gate.detect.names import about_people, classify, rating
from gate.detect.values import Detector

CORE_TYPES = ("email", "phone", "card", "iban", "ssn", "ip")
CORE = "these six together"
TEMPLATED = "presidio-research"  # the source whose sentences are filled in from templates
SAME_TEMPLATE = 0.7  # the share of their recurring words that two such sentences have in common
CLEAN = "clean texts flagged"
PROSE_AT_LEAST = {"names": 0.8, "streets": 0.6}
PROSE_AT_MOST = {"clean sentences flagged": 0.03}
AT_LEAST = {CORE: 0.95, "PII columns found": 0.92}
AT_MOST = {CLEAN: 0.01, "other columns flagged": 0.02}
COLUMN_MEASURES = {True: "PII columns found", False: "other columns flagged"}
BY_SCAN = ", by gate scan"
ALL_PROSE = "all sources"

# These would count against presidio on every timestamp, link and place, which gate does not look for.
NOT_VALUES = {"DATE_TIME", "URL", "PERSON", "LOCATION", "NRP", "ORGANIZATION"}
CORE_ENTITIES = {"EMAIL_ADDRESS", "PHONE_NUMBER", "CREDIT_CARD", "IBAN_CODE", "US_SSN", "IP_ADDRESS"}
THRESHOLDS = [step / 20 for step in range(21)]


def gate_finder(types=None):
    detector = Detector.for_settings(Pii())
    return lambda text: [match[:2] for match in detector.find(text) if not types or match.type in types]


def presidio(model):
    """Its entities, and a function that makes a finder of some of them at a threshold."""
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    # Its email rule would otherwise download the public suffix list. The bundled copy does as well.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": model}]))
    analyse = cache(lambda text: engine.analyze(text, "en"))

    def finder(entities, threshold):
        return lambda text: [
            (found.start, found.end)
            for found in analyse(text)
            if found.entity_type in entities and found.score >= threshold
        ]

    return set(engine.get_supported_entities()), finder


def measure_presidio(model, values, clean, prose):
    """At its defaults, and at the entities and threshold that suit these very files best."""
    entities, finder = presidio(model)
    default = measure_values(finder(entities - NOT_VALUES, 0), values, clean)
    choices = {"all entities": entities - NOT_VALUES, "six entities": CORE_ENTITIES}
    tried = {
        f"presidio, {name}, score >= {threshold}": measure_values(finder(chosen, threshold), values, clean)
        for name, chosen in choices.items()
        for threshold in THRESHOLDS
    }
    best = max(tried, key=lambda name: rate(tried[name][CORE]) - rate(tried[name][CLEAN]))
    # It has no rule for streets, and gives every name the same score, so here there is nothing to choose.
    names = measure_prose(finder({"PERSON"}, 0), prose, kinds=("names",))
    return {"presidio, default": default | names, best: tried[best] | names}


def vanishes(text, secret, spans):
    """Every letter and digit of it is covered. Half an address is a miss."""
    start = text.index(secret)
    places = (start + offset for offset, char in enumerate(secret) if char.isalnum())
    return all(any(low <= place < high for low, high in spans) for place in places)


def measure_values(find, values, clean):
    """Each measure's (text, flagged) pairs."""
    results = defaultdict(list, {name: [] for name in (*CORE_TYPES, CORE)})
    for row in values:
        spans = find(row["text"])
        outcomes = [(secret, vanishes(row["text"], secret, spans)) for secret in row["pii"]]
        results[row["type"]] += outcomes
        if row["type"] in CORE_TYPES:
            results[CORE] += outcomes
    results[CLEAN] = [(row["text"], bool(find(row["text"]))) for row in clean]
    return results


def measure_prose(find, rows, kinds=("names", "streets")):
    results = defaultdict(list)
    for row in rows:
        text = row["text"]
        spans = find(text)
        outcomes = [(kind, secret, vanishes(text, secret, spans)) for kind in kinds for secret in row[kind]]
        if not row["names"] and not row["streets"]:
            outcomes.append(("clean sentences flagged", text, bool(spans)))
        for measure, subject, flagged in outcomes:
            for source in (row["source"], ALL_PROSE):
                results[f"{measure}, {source}"].append((subject, flagged))
    return dict(sorted(results.items()))


def half(rows, *, held_back):
    """Split by a hash of the text. Sentences from one template stay together, so the other half lacks it."""
    templated = [row for row in rows if row["source"] == TEMPLATED]
    others = [(row, row) for row in rows if row["source"] != TEMPLATED]
    pairs = [*zip(templated, first_of_template(templated), strict=True), *others]
    return [row for row, first in pairs if sha256(first["text"].encode()).digest()[0] % 2 == held_back]


def first_of_template(rows):
    """For each row, the one that stands for all those that are worded like it."""
    wordings = list(map(wording, rows))
    uses = Counter(word for words in wordings for word in set(words))
    wordings = [[word for word in words if uses[word] > 1] for words in wordings]
    leader = list(range(len(rows)))
    for later, words in enumerate(wordings):
        for earlier in range(later):
            if SequenceMatcher(None, words, wordings[earlier]).ratio() >= SAME_TEMPLATE:
                old, new = leader[later], leader[earlier]
                leader = [new if index == old else index for index in leader]
    return [rows[index] for index in leader]


def wording(row):
    text = row["text"]
    for secret in sorted(row["names"] + row["streets"], key=len, reverse=True):
        text = text.replace(secret, " ")
    return re.findall(r"[a-z']+", text.lower())


def measure_columns(columns):
    """Each by its own name and its table's, and as `gate scan` does, which sees the table's other columns."""
    tables = defaultdict(list)
    for row in columns:
        tables[row.get("source"), row["table"]].append(row["column"])
    results = {f"{measure}{by}": [] for by in ("", BY_SCAN) for measure in COLUMN_MEASURES.values()}
    for row in (row for row in columns if row["pii"] is not None):
        name, table, measure = row["column"], row["table"], COLUMN_MEASURES[row["pii"]]
        of_people = about_people(tables[row.get("source"), table])
        results[measure].append((f"{table}.{name}", bool(classify(name, table))))
        results[measure + BY_SCAN].append((f"{table}.{name}", bool(rating(name, table, of_people))))
    return results


def count(outcomes):
    return sum(flagged for _, flagged in outcomes), len(outcomes)


def rate(outcomes):
    return sum(flagged for _, flagged in outcomes) / len(outcomes)


def cell(flagged, total):
    return f"{flagged / total:.1%} ({flagged}/{total})" if total else "-"


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def missed_targets(results, prose_source):
    """A measure with no data misses its target."""
    at_least = AT_LEAST | {f"{name}, {prose_source}": target for name, target in PROSE_AT_LEAST.items()}
    at_most = AT_MOST | {f"{name}, {prose_source}": target for name, target in PROSE_AT_MOST.items()}
    rates = {name: rate(outcomes) for name, outcomes in results.items() if outcomes}
    too_low = [name for name, target in at_least.items() if rates.get(name, 0) < target]
    return too_low + [name for name, target in at_most.items() if rates.get(name, 1) > target]


def print_table(counts):
    print(f"| | {' | '.join(counts)} |\n|---|{'---|' * len(counts)}")
    for name in counts["gate"]:
        print(f"| {name} | {' | '.join(cell(*rows.get(name, (0, 0))) for rows in counts.values())} |")


def print_misses(results):
    for name, outcomes in results.items():
        for text, flagged in outcomes:
            if name != CORE and not name.endswith(ALL_PROSE) and flagged == ("flagged" in name):
                print(f"{name}: {text}", file=sys.stderr)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--columns", type=Path, help="labelled columns, in place of FOLDER's")
    parser.add_argument("--prose", type=Path, help="labelled sentences, in place of FOLDER's")
    parser.add_argument("--tuning", action="store_true", help="measure the other half of FOLDER's prose")
    parser.add_argument("--spacy-model", default="en_core_web_lg", help="the model that presidio loads")
    parser.add_argument("--misses", action="store_true", help="list what gate gets wrong")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    try:
        values, clean = read(args.folder / "values.jsonl"), read(args.folder / "clean.jsonl")
        columns = read(args.columns or args.folder / "columns.jsonl")
        prose = read(args.prose or args.folder / "prose.jsonl")
    except (OSError, ValueError) as error:
        parser.error(str(error))
    if not args.prose:
        prose = half(prose, held_back=not args.tuning)

    gate = measure_values(gate_finder(), values, clean) | measure_columns(columns)
    # Only names and streets are labelled, so a licence number in a clean sentence is no fault.
    gate |= measure_prose(gate_finder(("name", "address")), prose)
    results = {"gate": gate}
    if find_spec("presidio_analyzer") and find_spec(args.spacy_model):
        results |= measure_presidio(args.spacy_model, values, clean, prose)
    else:
        print(f"Measuring gate alone: presidio-analyzer or {args.spacy_model} is missing.", file=sys.stderr)

    counts = {tool: {name: count(found) for name, found in rows.items()} for tool, rows in results.items()}
    if args.json:
        print(json.dumps(counts, indent=2))
    else:
        print_table(counts)
    if args.misses:
        print_misses(gate)
    missed = missed_targets(gate, ALL_PROSE if args.prose else TEMPLATED)
    for name in missed:
        print(f"Target missed: {name}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
