"""How many lines of code, DDL and manuals the redactor changes: python benchmarks/harmless.py FOLDER [--show]

Each file under FOLDER is redacted on its own. Exits 1 if the share is over the target.
"""

import argparse
import re
import sys
from pathlib import Path

from gate.redact import Pii, redact

TARGET = 0.001
# A credit, or a well-formed address of any kind, is personal data wherever it stands.
CREDIT_OR_ADDRESS = re.compile(
    r"(?i:copyright|\(c\)|©|\bauthors?\b|\bthanks to\b|\b(?:written|created|contributed|maintained) by\b)"
    r"|\w@[\w-]+\.\w|\b\d{1,3}(?:\.\d{1,3}){3}\b|\b[\da-f]{4}:[\da-f]{0,4}:|, [A-Z]{2} +\d{5}\b"
)


def changed_lines(text, redacted):
    old, new = text.split("\n"), redacted.split("\n")
    if len(old) == len(new):
        return [(before, after) for before, after in zip(old, new, strict=True) if before != after]
    kept = set(new)  # a value of several lines has become one
    return [(line, "(changed)") for line in old if line not in kept]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--show", action="store_true", help="print the lines that count against the target")
    options = parser.parse_args()
    files = sorted(path for path in options.folder.rglob("*") if path.is_file())
    if not files:
        parser.error(f"there are no files in {options.folder}")
    lines = changed = wrongly = 0
    for path in files:
        text = path.read_text(errors="surrogateescape")
        redacted = redact(text, pii=Pii(include_summary=False)).text
        lines += text.count("\n")
        for old, new in changed_lines(text, redacted):
            changed += 1
            if not CREDIT_OR_ADDRESS.search(old):
                wrongly += 1
                if options.show:
                    print(f"{path.name}\n  - {old.strip()[:200]}\n  + {new.strip()[:200]}")
    print(f"{len(files):,} files, {lines:,} lines")
    print(f"changed: {changed:,} ({changed / lines:.3%})")
    print(f"changed, apart from credits and addresses: {wrongly:,} ({wrongly / lines:.3%})")
    return int(wrongly / lines > TARGET)


if __name__ == "__main__":
    sys.exit(main())
