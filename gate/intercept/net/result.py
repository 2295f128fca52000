"""Redacts the texts of one tool's result. Nothing but the values changes, so an edit still matches."""

import time
from collections.abc import Sequence

from gate import stats
from gate.config.model import Config
from gate.errors import GateError
from gate.find.known import Known
from gate.intercept.encoded import encoded_runs
from gate.intercept.net.call import Call
from gate.intercept.net.exported_lines import hide_exported
from gate.intercept.net.files import Files
from gate.intercept.net.harmless import Harmless
from gate.intercept.net.margins import TABLE, without_margins
from gate.intercept.net.memory import Memory
from gate.intercept.subjects import subjects_of
from gate.lineage.plan import Plan
from gate.redact.placeholders import Placeholders
from gate.redact.redactor import Redactor

MAX_CHARACTERS = 8 * 1024 * 1024  # far more than a model is sent, and redacted well inside a hook's deadline


def redact_result(call: Call, texts: Sequence[str], config: Config, files: Files) -> list[str]:
    if sum(map(len, texts)) > MAX_CHARACTERS:
        raise GateError(f"it is over {MAX_CHARACTERS >> 20} MiB. Ask for less at a time.")
    result = _Result(call, "\n".join(texts), config, files)
    redacted = [result.text(text) for text in texts]
    result.memory.save()
    if (summary := result.redactor.summary).redacted:
        overhead = int(time.process_time() * 1e6)
        stats.record(config, path="net", tool=call.tool, types=summary.counts, overhead_us=overhead)
    return redacted


class _Result:
    def __init__(self, call: Call, text: str, config: Config, files: Files) -> None:
        self._pii, self._placeholders = config.pii, Placeholders(config.pii)
        self.memory = Memory(config)
        self._known = Known(self.memory.recall)
        harmless = Harmless(call, text, files, self.memory)
        self._spares, self._is_exempt = harmless.spares, harmless.is_exempt
        self._tables = files.named(" ".join(TABLE.findall(f"{call.places} {text}")), beside=call.places)
        # `gate mcp` has followed the SQL already, if it stood in front of the server.
        plan = Plan() if '"_gate_summary"' in text.replace("\\", "") else _plan(call, config)
        self.redactor = Redactor(
            config.pii, plan, known=self._known, spares=self._spares, on_found=self.memory.remember
        )

    def text(self, text: str) -> str:
        # With the salt, an agent could test guesses against placeholders.
        text = text.replace(self._pii.hash_salt, self._placeholders.make("password", self._pii.hash_salt))
        text = without_margins(self._exported(text), self._tables, self.redactor.text)
        for run, decoded in encoded_runs(text):
            if not self._spares("encoded", run) and self._is_personal(decoded):
                self.redactor.summary.count("", "encoded", "encoded", 1)
                text = text.replace(run, self._placeholders.make("encoded", run))
        return text

    def _exported(self, text: str) -> str:
        return hide_exported(text, self.memory, self._placeholders, self.redactor.summary, self._is_exempt)

    def _is_personal(self, decoded: str) -> bool:
        exported = self._exported(decoded)
        return Redactor(self._pii, known=self._known, spares=self._spares).text(exported) != decoded


def _plan(call: Call, config: Config) -> Plan:
    """A guarded tool's SQL has been followed already. That of an MCP call has not, if it went over HTTP."""
    if call.is_shell or call.file or not isinstance(call.arguments, dict):
        return Plan(tables=subjects_of(call.places.split()))
    from gate.intercept.mcp.arguments import request_plan

    # The call has been made, so it is too late to reject it.
    lenient = config._replace(pii=config.pii._replace(action="redact", wildcard_policy="warn"))
    return request_plan({"name": call.tool, "arguments": call.arguments}, lenient)
