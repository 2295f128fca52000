"""Replaces personal data in a tool's output, and keeps the output's format.

    >>> redact('[{"id": 7, "email": "ann@example.com"}]').text
    '[{"id": 7, "email": "[PII:email]"}]'

Inside gate, `gate.redact.redactor.Redactor(pii, plan)` serves one response made of several parts. Its
`text(str)` redacts any format and `value(parsed JSON)` a parsed value. Neither adds `_gate_summary`; its
`summary` covers them all, and `summary.as_dict()` is what goes under that key.

`gate.find` says where the values are, and `writer` puts `placeholders` there.
"""

from collections.abc import Sequence
from typing import NamedTuple

from gate.config.model import Pii
from gate.lineage.plan import Plan
from gate.redact.summary import Summary

__all__ = ["Pii", "Redaction", "Summary", "redact"]


class Redaction(NamedTuple):
    text: str
    summary: Summary


def redact(text: str, *, pii: Pii = Pii(), sql: Sequence[str] = ()) -> Redaction:  # noqa: B008 (immutable)
    """`text` as `gate run` would print it. `sql` is the statements that produced it, if any.

    Raises GateError if `pii` says to reject that SQL, or if the text is past a limit.
    """
    from gate.find.blocks import Incoming
    from gate.redact.redactor import Redactor

    redactor = Redactor(pii, plan_for([sql] if isinstance(sql, str) else sql, pii))
    pieces = redactor.stream(Incoming(text)).redacted(with_summary=pii.include_summary)
    return Redaction("".join(pieces), redactor.summary)


def plan_for(sql: Sequence[str], pii: Pii) -> Plan:
    if not sql:
        return Plan()
    from gate.lineage.analysis import analyse

    return analyse(sql, pii)
