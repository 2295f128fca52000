"""Where each harness puts a tool's result for its post-tool hook, and its words for "send this instead"."""

import json
from collections.abc import Callable
from typing import Any, NamedTuple

from gate.intercept.hook.decision import Json

# Codex and Gemini can only replace a result by calling it blocked.
_WAS_MADE = "The call was made. This is its result, with placeholders for personal data:\n"
_MEDIA = ("image", "audio")


class Results(NamedTuple):
    texts: Callable[[Json], list[str]]
    replace: Callable[[list[str]], Json]
    withhold: Callable[[str], Json]


def _texts(result: Any) -> list[str]:
    """Whatever a model may be sent of a result: its text parts, and any other part as JSON."""
    if isinstance(result, str):
        return [result]
    if isinstance(result, list):
        return [text for part in result for text in _texts(part)]
    if result is None or (
        isinstance(result, dict) and (result.get("type") in _MEDIA or "inlineData" in result)
    ):
        return []
    if isinstance(result, dict) and isinstance(result.get("text"), str):
        return [result["text"]]
    if isinstance(result, dict) and isinstance(result.get("content"), list):
        structured = result.get("structuredContent")
        return _texts(result["content"]) + ([] if structured is None else [_json(structured)])
    if isinstance(result, dict) and isinstance(result.get("resource"), dict):
        return _texts(result["resource"])
    return [_json(result)]


def _json(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)


def _gemini(call: Json) -> list[str]:
    response = call["tool_response"]
    texts = _texts(response.get("llmContent"))
    error = (response.get("error") or {}).get("message") or ""
    return texts if error in "".join(texts) else [*texts, error]


def _cursor(call: Json) -> list[str]:
    try:
        return _texts(json.loads(call["tool_output"]))
    except (ValueError, TypeError):
        return _texts(call["tool_output"])


def _one_text(reply: Callable[[str], Json], texts: Callable[[Json], list[str]], lead: str = "") -> Results:
    return Results(texts, lambda new: reply(lead + "\n".join(new)), reply)


_PLUGIN = Results(lambda call: list(call["texts"]), lambda new: {"texts": new}, lambda why: {"withheld": why})

RESULTS = {
    "claude-code": _PLUGIN,
    "codex": _one_text(
        lambda text: {"decision": "block", "reason": text},
        lambda call: _texts(call["tool_response"]),
        _WAS_MADE,
    ),
    "gemini": _one_text(lambda text: {"decision": "deny", "reason": text}, _gemini, _WAS_MADE),
    "copilot": _one_text(
        lambda text: {"modifiedResult": {"resultType": "success", "textResultForLlm": text}},
        lambda call: _texts(call["toolResult"]["textResultForLlm"]),
    ),
    "cursor": _one_text(
        lambda text: {"updated_mcp_tool_output": {"content": [{"type": "text", "text": text}]}}, _cursor
    ),
    "opencode": _PLUGIN,
    "pi": _PLUGIN,
}
