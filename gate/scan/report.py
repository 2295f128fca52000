"""Rates a list of columns by their names. The config's column lists play no part: this is an audit."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from gate.detect.names import Category, about_people, rating
from gate.scan.listing import ListedColumn

_TIERS = ("critical", "elevated", "standard")
_EXAMPLES = 3
# For the worst tier that occurs, the shares of personal columns above which the risk is CRITICAL and HIGH.
_THRESHOLDS = {"critical": (0.10, 0.0), "elevated": (0.25, 0.05), "standard": (1.0, 0.25)}
_MANY_CRITICAL = 3


class Finding(NamedTuple):
    label: str  # table.column, with the schema where there are several
    column: str
    category: Category


class Report(NamedTuple):
    tables: int
    columns: int
    findings: list[Finding]  # worst tier first

    @property
    def share(self) -> float:
        return len(self.findings) / self.columns if self.columns else 0.0

    @property
    def risk(self) -> str:
        if not self.findings:
            return "NONE"
        critical, high = _THRESHOLDS[self.findings[0].category.tier]
        tiers = Counter(finding.category.tier for finding in self.findings)
        if self.share > critical or tiers["critical"] >= _MANY_CRITICAL:
            return "CRITICAL"
        return "HIGH" if self.share > high else "LOW"

    def as_json(self) -> dict[str, Any]:
        return {
            "risk_level": self.risk,
            "tables_scanned": self.tables,
            "columns_scanned": self.columns,
            "pii_columns": len(self.findings),
            "non_pii_columns": self.columns - len(self.findings),
            "pii_percentage": round(self.share * 100, 1),
            "categories": [
                {"name": group, "sensitivity": tier, "count": len(found), "columns": [f.label for f in found]}
                for (tier, group), found in self._groups().items()
            ],
        }

    def lines(self, *, verbose: bool) -> Iterator[str]:
        yield (
            f"Risk: {self.risk}. Personal data in {len(self.findings):,} of {self.columns:,} columns "
            f"({self.share:.1%}); tables scanned: {self.tables:,}."
        )
        for (tier, group), found in self._groups().items():
            yield f"\n{tier:<10}{group} ({len(found):,})"
            shown = found if verbose else found[:_EXAMPLES]
            yield from (f"{'':<10}{finding.label:<48} {finding.category.kind}" for finding in shown)
            if len(shown) < len(found):
                yield f"{'':<10}and {len(found) - len(shown):,} more; see --verbose"
        yield "\nOnly names were read. Free text and JSON columns may hold personal data too."

    def _groups(self) -> dict[tuple[str, str], list[Finding]]:
        groups: dict[tuple[str, str], list[Finding]] = {}
        for finding in self.findings:
            groups.setdefault((finding.category.tier, finding.category.group), []).append(finding)
        return groups


def rate(listing: Iterable[ListedColumn]) -> Report:
    columns = list(dict.fromkeys(listing))
    qualify = len({column.schema for column in columns}) > 1
    tables = defaultdict(list)
    for column in columns:
        tables[column.schema, column.table].append(column.name)
    of_people = {table for table, names in tables.items() if about_people(names)}
    findings = [
        Finding(".".join(column if qualify else column[1:]), column.name, category)
        for column in columns
        if (category := rating(column.name, column.table, (column.schema, column.table) in of_people))
    ]
    findings.sort(key=lambda finding: (_TIERS.index(finding.category.tier), finding.category.group))
    return Report(len(tables), len(columns), findings)
