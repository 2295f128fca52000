"""Measures what gate's detector finds and what it wrongly flags, beside presidio-analyzer if installed.

    python benchmarks/detection.py FOLDER [--columns FILE] [--spacy-model en_core_web_sm] [--misses] [--json]

FOLDER holds four JSON Lines files:
    values.jsonl    {"text", "pii": [what must vanish], "type"}
    clean.jsonl     {"text"}, with nothing personal in it
    columns.jsonl   {"table", "column", "pii": true or false}; --columns names another such file
    prose.jsonl     {"text", "names": [...], "streets": [...], "source"}
Only one half of prose.jsonl is measured, the one that was held back; --tuning measures the other.
Exits 1 if gate misses a target.
"""

import argparse
import json
import re
import sys
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from gate.config.model import Pii
from gate.detect.names import classify
from gate.detect.values import Detector

CORE_TYPES = ("email", "phone", "card", "iban", "ssn", "ip")
CORE = "these six together"
TEMPLATED = "presidio-research"  # the source whose sentences are filled in from templates
SAME_TEMPLATE = 0.7  # the share of their recurring words that two such sentences have in common
AT_LEAST = {CORE: 0.95, "PII columns found": 0.92, f"names, {TEMPLATED}": 0.8, f"streets, {TEMPLATED}": 0.6}
AT_MOST = {
    "clean texts flagged": 0.01,
    "other columns flagged": 0.02,
    f"clean sentences flagged, {TEMPLATED}": 0.03,
}
# These would count against presidio on every timestamp, link and place, so it is compared on values alone.
NOT_COMPARED = {"DATE_TIME", "URL", "PERSON", "LOCATION", "NRP", "ORGANIZATION"}


def gate_finder():
    detector = Detector.for_settings(Pii())
    return lambda text: [(match.start, match.end) for match in detector.find(text)]


def presidio_finders(model):
    import tldextract
    from presidio_analyzer import AnalyzerEngine
    from presidio_analyzer.nlp_engine import SpacyNlpEngine

    # Its email rule would otherwise download the public suffix list. The bundled copy does as well.
    tldextract.extract = tldextract.TLDExtract(suffix_list_urls=(), cache_dir=None)
    engine = AnalyzerEngine(nlp_engine=SpacyNlpEngine([{"lang_code": "en", "model_name": model}]))
    entities = sorted(set(engine.get_supported_entities()) - NOT_COMPARED)

    def finder(threshold):
        def find(text):
            results = engine.analyze(text, "en", entities=entities, score_threshold=threshold)
            return [(result.start, result.end) for result in results]

        return find

    return {"presidio": finder(0), "presidio >= 0.4": finder(0.4)}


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
    results["clean texts flagged"] = [(row["text"], bool(find(row["text"]))) for row in clean]
    return results


def measure_prose(rows):
    """Only names and streets are labelled, so a licence number in a clean sentence is no fault."""
    detector, results = Detector.for_settings(Pii()), defaultdict(list)
    for row in rows:
        text = row["text"]
        spans = [match[:2] for match in detector.find(text) if match.type in ("name", "address")]
        for kind in ("names", "streets"):
            for secret in row[kind]:
                results[f"{kind}, {row['source']}"].append((secret, vanishes(text, secret, spans)))
        if not row["names"] and not row["streets"]:
            results[f"clean sentences flagged, {row['source']}"].append((text, bool(spans)))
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
    results = {"PII columns found": [], "other columns flagged": []}
    for row in columns:
        outcome = f"{row['table']}.{row['column']}", bool(classify(row["column"], row["table"]))
        results["PII columns found" if row["pii"] else "other columns flagged"].append(outcome)
    return results


def count(outcomes):
    return sum(flagged for _, flagged in outcomes), len(outcomes)


def cell(flagged, total):
    return f"{flagged / total:.1%} ({flagged}/{total})" if total else "-"


def read(path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8-sig").split("\n") if line.strip()]


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--columns", type=Path, help="labelled columns, in place of FOLDER's")
    parser.add_argument(
        "--tuning", action="store_true", help="measure the half of the prose that is for tuning"
    )
    parser.add_argument("--spacy-model", default="en_core_web_sm", help="the model that presidio loads")
    parser.add_argument("--misses", action="store_true", help="list what gate gets wrong")
    parser.add_argument("--json", action="store_true")
    args = parser.parse_args()
    try:
        values, clean, prose = (read(args.folder / f"{n}.jsonl") for n in ("values", "clean", "prose"))
        columns = read(args.columns or args.folder / "columns.jsonl")
    except (OSError, ValueError) as error:
        parser.error(str(error))

    finders = {"gate": gate_finder()}
    if find_spec("presidio_analyzer") and find_spec(args.spacy_model):
        finders |= presidio_finders(args.spacy_model)
    else:
        print(f"Measuring gate alone: presidio-analyzer or {args.spacy_model} is missing.", file=sys.stderr)
    results = {name: measure_values(find, values, clean) for name, find in finders.items()}
    results["gate"] |= measure_columns(columns)
    results["gate"] |= measure_prose(half(prose, held_back=not args.tuning))
    counts = {tool: {name: count(found) for name, found in rows.items()} for tool, rows in results.items()}

    if args.json:
        print(json.dumps(counts, indent=2))
    else:
        print(f"| | {' | '.join(counts)} |\n|---|{'---|' * len(counts)}")
        for name in counts["gate"]:
            print(f"| {name} | {' | '.join(cell(*rows.get(name, (0, 0))) for rows in counts.values())} |")
    if args.misses:
        for name, outcomes in results["gate"].items():
            for text, flagged in outcomes:
                if name != CORE and flagged == ("flagged" in name):
                    print(f"{name}: {text}", file=sys.stderr)

    rates = {name: flagged / total for name, (flagged, total) in counts["gate"].items() if total}
    missed = [name for name, target in AT_LEAST.items() if rates.get(name, 0) < target]
    missed += [name for name, target in AT_MOST.items() if rates.get(name, 1) > target]
    for name in missed:
        print(f"Target missed: {name}", file=sys.stderr)
    return 1 if missed else 0


if __name__ == "__main__":
    sys.exit(main())
