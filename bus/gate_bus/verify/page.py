"""A report as one HTML page for a security reviewer. It loads nothing and runs nothing."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from html import escape

from gate_bus.verify.report import Report

MESSAGES_NAMED = 8

_HEAD = """<!DOCTYPE html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<style>
:root { color-scheme: light dark; }
body { font: 15px/1.5 system-ui, sans-serif; max-width: 68rem; margin: 2rem auto; padding: 0 1rem; }
h1 { margin-bottom: .5rem; }
h2 { margin: 2rem 0 .5rem; font-size: 1.15rem; }
p { margin: .5rem 0; }
.verdict { padding: .75rem 1rem; border-left: .4rem solid; font-size: 1.1rem; }
.clean { border-color: #1a7f37; background: #1a7f3722; }
.leak { border-color: #cf222e; background: #cf222e22; }
table { border-collapse: collapse; width: 100%; }
th, td { text-align: left; vertical-align: top; padding: .3rem 1rem .3rem 0; border-bottom: 1px solid #8884; }
td, dd, li { overflow-wrap: anywhere; }
td:first-child { font-family: ui-monospace, monospace; font-size: .85rem; width: 38%; }
td:nth-child(2) { min-width: 6rem; }
dl { display: grid; grid-template-columns: fit-content(35%) 1fr; gap: .2rem 1.5rem; }
dt { font-weight: 600; }
dd { margin: 0; }
@media print { tr { break-inside: avoid; } }
</style>"""


def html_page(report: Report) -> str:
    verdict, style = ("Clean", "clean") if report.clean else ("Not clean", "leak")
    places = len({finding.place for finding in report.findings})
    summary = (
        "No leak was found in what was checked."
        if report.clean
        else f"Personal data was found in {places:,} place{'s' * (places > 1)}."
    )
    masked = [column for column in report.columns if column.mask not in ("keep", "skip")]
    others = [column for column in report.columns if column.mask in ("keep", "skip")]
    parts = [
        _HEAD,
        f"<title>gate audit: {verdict}</title>",
        "<h1>Audit of a masked copy</h1>",
        f'<p class="verdict {style}"><strong>{verdict}.</strong> {summary}</p>',
        _facts(report),
        _table(
            "Findings",
            "Each is a place where real data crossed. This page holds no value from any database.",
            ("Place", "What", "Times", "Found by", "Where"),
            _findings(report),
        ),
        _list("What was checked", report.checked),
        _list("What was not checked", report.not_checked),
        _table(
            "Leaks that were removed from the bus",
            "These messages crossed before they were removed with gate bus prune --leaks.",
            ("Places", "Messages", "When", "By"),
            [(", ".join(each.places), each.messages, each.at, each.by) for each in report.removed_leaks],
        ),
        _table(
            "Personal columns that the policy keeps",
            "Their names say that they are personal, and they cross as they are.",
            ("Column", "Its name says"),
            list(report.kept.items()),
        ),
        _table(
            "Definitions that the policy keeps",
            "These parts of the schema cross as they are, and were not searched.",
            ("Definition",),
            [(name,) for name in report.kept_definitions],
        ),
        _table(
            "Worth a look",
            "These match a real value, but so may innocent text: a lone surname, or a street's name.",
            ("Place", "What", "Times"),
            [(doubt.place, doubt.type, doubt.count) for doubt in report.doubts],
        ),
        _table(
            "Innocent hits of the plain query",
            f"Messages in which something has the shape of an SSN or a card: {report.audit_query:,}.",
            ("Place", "Why it is innocent", "Times"),
            [(excuse.place, excuse.reason, excuse.count) for excuse in report.excuses],
        ),
        *(
            _table(
                title,
                "",
                ("Column", "Mask", "How it was checked"),
                [(c.place, c.mask, c.checked) for c in cs],
            )
            for title, cs in (("Masked columns", masked), ("Kept and skipped columns", others))
        ),
        "</html>\n",
    ]
    return "\n".join(filter(None, parts))


def _facts(report: Report) -> str:
    facts = {
        "When": report.started_at,
        **{place.capitalize(): name for place, name in report.databases.items()},
        "Policy (SHA-256)": report.policy_digest or "none was given",
        "gate": report.gate_version,
    }
    return "<dl>" + "".join(f"<dt>{_text(k)}</dt><dd>{_text(v)}</dd>" for k, v in facts.items()) + "</dl>"


def _findings(report: Report) -> list[tuple[object, ...]]:
    groups = defaultdict(list)
    for finding in report.findings:
        groups[finding.place, finding.type, finding.check, finding.where].append(finding)
    rows: list[tuple[object, ...]] = []
    for (place, type_, check, where), findings in sorted(groups.items()):
        ids = ", ".join(str(finding.message) for finding in findings[:MESSAGES_NAMED])
        more = f" and {len(findings) - MESSAGES_NAMED:,} more" if findings[MESSAGES_NAMED:] else ""
        messages = f"message{'s' * (len(findings) > 1)} {ids}{more}"
        total = sum(finding.count for finding in findings)
        rows.append((place, type_, total, check, messages if where == "bus" else "the target"))
    return rows


def _table(title: str, lead: str, headings: Sequence[str], rows: Sequence[Iterable[object]]) -> str:
    if not rows:
        return ""
    head = "".join(f'<th scope="col">{_text(heading)}</th>' for heading in headings)
    body = "\n".join("<tr>" + "".join(f"<td>{_text(cell)}</td>" for cell in row) + "</tr>" for row in rows)
    lead = lead and f"<p>{_text(lead)}</p>"
    heading = f"<h2>{_text(title)}</h2>{lead}"
    return f"{heading}\n<table><thead><tr>{head}</tr></thead><tbody>\n{body}\n</tbody></table>"


def _list(title: str, items: Iterable[str]) -> str:
    return f"<h2>{_text(title)}</h2>\n<ul>" + "".join(f"<li>{_text(item)}</li>" for item in items) + "</ul>"


def _text(value: object) -> str:
    return f"{value:,}" if isinstance(value, int) else escape(str(value))
