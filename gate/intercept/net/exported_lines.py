"""A line that a guarded tool wrote to a file loses, when it is shown later, what it would have lost then."""

from collections.abc import Callable

from gate.intercept.net.margins import without_margins
from gate.intercept.net.memory import Memory
from gate.redact.placeholders import Placeholders
from gate.redact.summary import Summary


def hide_exported(
    text: str,
    memory: Memory,
    placeholders: Placeholders,
    summary: Summary,
    spares: Callable[[str], bool] = lambda value: False,
) -> str:
    def hide(bare: str) -> str:
        lines = bare.split("\n")
        redacted = {}
        for line, spans in memory.exported(lines).items():
            redacted[line] = line
            for start, end, type in reversed(spans):
                value = line[start:end].strip()
                if value and not spares(value):
                    summary.count("", "as in an export", type, 1)
                    cell = line[start:end].replace(value, placeholders.make(type, value))
                    redacted[line] = line[:start] + cell + redacted[line][end:]
        return "\n".join(redacted.get(line, line) for line in lines)

    # With its margins too, as an id at the start of a line may pass for the line's number.
    return without_margins(hide(text), [], hide) if memory.has_exports else text
