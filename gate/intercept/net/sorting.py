"""Sorts a result by how closely it has to be read. Each step loads only the code that it needs."""

from gate.config.model import Config
from gate.intercept.net.call import Call
from gate.intercept.net.files import Files


def through_the_net(call: Call, texts: list[str], config: Config) -> list[str]:
    files, shown = Files(call.folder, config.net.exempt_paths), call.shown_files
    if not any(texts) or (shown and all(map(files.is_exempt, shown))):
        return texts
    if shown and all(files.passes(path, "\n".join(texts)) for path in shown):
        return _source(texts, config)
    from gate.intercept.net.result import redact_result

    return redact_result(call, texts, config, files)


def _source(texts: list[str], config: Config) -> list[str]:
    """It passes, but for the rows that a guarded tool has written into it."""
    from gate.intercept.net.exported_lines import hide_exported
    from gate.intercept.net.memory import Memory
    from gate.redact.placeholders import Placeholders
    from gate.redact.summary import Summary

    memory, placeholders = Memory(config), Placeholders(config.pii)
    return [hide_exported(text, memory, placeholders, Summary()) for text in texts]
