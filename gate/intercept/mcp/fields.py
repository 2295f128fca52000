"""Redacts one message from an MCP server. A field is data unless the protocol says otherwise."""

import base64
import re
from collections.abc import Callable
from typing import Any

from gate.config.model import Pii
from gate.intercept.mcp import wire
from gate.intercept.mcp.stand_ins import StandIns
from gate.lineage.plan import Plan
from gate.redact.redactor import Redactor

# The client hands these back, or picks its behaviour by them.
_TOKENS = {
    *("progressToken", "cursor", "nextCursor", "taskId", "requestState", "requestId", "elicitationId"),
    *("toolUseId", "protocolVersion", "io.modelcontextprotocol/subscriptionId"),
}
_NUMBERS = {
    *("code", "progress", "total", "size", "maxTokens"),
    *("ttl", "ttlMs", "pollInterval", "pollIntervalMs"),
}
_PARTS = {
    *("result", "params", "error", "_meta", "content", "contents", "resource", "resources", "messages"),
    *("completion", "notifications", "task", "tasks", "io.modelcontextprotocol/related-task"),
}
_TEXTS = {"message", "statusMessage", "reason", "description", "systemPrompt", "title"}
# These describe the server. A schema's `email` is a parameter and not an address, so only values count.
_DEFINITIONS = {
    *("tools", "prompts", "resourceTemplates", "requestedSchema", "instructions", "capabilities", "icons"),
    *("serverInfo", "io.modelcontextprotocol/serverInfo", "modelPreferences"),
}
_KEYWORDS = {"type", "role", "mimeType", "resultType", "cacheScope", "status", "level", "mode", "method"}
# SDKs repeat a tool's plain result under one of these in structuredContent.
_WRAPPERS = {"result", "content", "text", "output"}
_PAYLOADS = {"content", "structuredContent", "contents", "messages"}
# Some servers return an error as text. With a delimiter in it, it could be a row that starts with the word.
_PLAIN_ERROR = re.compile(r"Error[\w ]*: [^\n|,;\t]*(?:\n(?:DETAIL|HINT|CONTEXT|LINE \d+):.*|\n[ ^]*)*")
_SIGN_IN_FIRST = -32042  # an error whose data holds sign-in links
_DATABASE_ERROR = "ERROR:  "  # how psql starts one; drivers leave it off


class Message:
    def __init__(self, pii: Pii, plan: Plan, stand_ins: StandIns, redactor: Redactor) -> None:
        self._pii, self._plan, self._stand_ins = pii, plan, stand_ins
        self._redactor = redactor
        self.summary = self._redactor.summary
        self._done: dict[str, str] = {}

    def redact(self, message: dict[str, Any]) -> dict[str, Any]:
        envelope = {key: message[key] for key in ("jsonrpc", "id") if key in message}
        body: dict[str, Any] = self._part(
            {key: value for key, value in message.items() if key not in envelope}
        )
        if self._pii.include_summary and (self.summary.redacted or self.summary.warnings):
            self._add_summary(body.get("result") or body.get("params"))
        return envelope | body

    def _part(self, part: Any) -> Any:
        if isinstance(part, list):
            return [self._part(item) for item in part]
        if not isinstance(part, dict):
            return self._text(part) if isinstance(part, str) else self._redactor.value(part)
        known = {key: rule(value) for key, value in part.items() if (rule := self._rule(key, value, part))}
        if known.get("blob", "") is None:
            del known["blob"]
            known |= {"mimeType": "text/plain", "text": "gate withheld this: it can only redact text"}
            part = {key: value for key, value in part.items() if key != "blob"}
        data = {key: value for key, value in part.items() if key not in known}
        return known | self._redactor.value(data, are_rows=False) if data else known

    def _rule(self, key: str, value: Any, part: dict[str, Any]) -> Callable[[Any], Any] | None:
        if key == "structuredContent":
            return self._structured
        if key in _DEFINITIONS:
            return self._definition
        if isinstance(value, dict | list):
            if key == "data" and part.get("code") == _SIGN_IN_FIRST and _has_only(value, "elicitations"):
                return lambda data: {"elicitations": self._part(data["elicitations"])}
            if key == "inputRequests" and isinstance(value, dict):
                return lambda requests: {name: self._part(request) for name, request in requests.items()}
            if key == "resourceSubscriptions" and isinstance(value, list):
                return lambda uris: [
                    self._uri(uri) if isinstance(uri, str) else self._part(uri) for uri in uris
                ]
            return self._part if key in _PARTS else None
        if not isinstance(value, str):
            return _same if key in _TOKENS or key in _NUMBERS or key == "isError" else None
        if key in _TOKENS or (key in _KEYWORDS and re.fullmatch(r"[a-zA-Z_/+-]+", value)):
            return _same
        if key in ("text", "content", "result"):
            return self._text
        if key == "message" and "code" in part:
            return self._error
        if key in _TEXTS:
            return lambda text: self._redactor.text(text, are_rows=False)
        if key == "name" and ("uri" in part or part.get("type") == "resource_link"):
            return self._redactor.values_in  # of a resource, whatever table the query read
        if key == "url" and part.get("mode") == "url":
            return _same  # a sign-in link, which a person opens in a browser
        if key in ("uri", "url"):
            return self._uri
        if key == "blob" or (key == "data" and part.get("type") in ("image", "audio")):
            is_media = key == "data" or str(part.get("mimeType")).startswith(("image/", "audio/"))
            return lambda encoded: self._blob(encoded, is_media)
        return None

    def _text(self, text: str) -> str:
        if text not in self._done:
            done = self._error(text) if text[:5].lower() == "error" else text
            self._done[text] = done if _PLAIN_ERROR.fullmatch(text) else self._redactor.text(done)
        return self._done[text]

    def _error(self, text: str) -> str:
        if self._plan == Plan():
            return self._redactor.text(text, are_rows=False)
        return self._redactor.text(_DATABASE_ERROR + text, are_rows=False).removeprefix(_DATABASE_ERROR)

    def _structured(self, value: Any) -> Any:
        if not isinstance(value, dict):
            return self._redactor.value(value)
        fields = self._redactor.fields
        wrapped = {
            key: self._part(item)
            for key, item in value.items()
            if key in _WRAPPERS and _is_text(item) and not fields.named(key).type
        }
        rest = {key: item for key, item in value.items() if key not in wrapped}
        are_rows = not wrapped or any(isinstance(item, dict | list) for item in rest.values())
        return wrapped | self._redactor.value(rest, are_rows=are_rows) if rest else wrapped

    def _definition(self, value: Any, name: str = "") -> Any:
        if isinstance(value, list):
            return [self._definition(item) for item in value]
        if not isinstance(value, dict):
            return self._redactor.values_in(value) if isinstance(value, str) else value
        # A placeholder fits no number, format or enum, and a client that has the schema fails the call.
        if "inputSchema" in value:
            value = {key: item for key, item in value.items() if key != "outputSchema"}
        done = {}
        for key, item in value.items():
            if key == "default" and isinstance(item, str) and {"enum", "oneOf", "anyOf"}.isdisjoint(value):
                done[key] = self._stand_ins.in_field(name, item)
            elif key in ("enum", "const", "default") and _is_choice(item):
                done[key] = self._choice(item)
            elif key == "uriTemplate" and isinstance(item, str):
                done[key] = self._uri(item)
            elif key == "_meta":
                done[key] = self._part(item)
            else:
                done[key] = self._definition(item, key)
        return done

    def _choice(self, choice: Any) -> Any:
        """The client sends one of these back, and the server takes no other."""
        if isinstance(choice, list):
            return [self._choice(item) for item in choice]
        return self._stand_ins.in_text(choice) if isinstance(choice, str) else choice

    def _uri(self, uri: str) -> str:
        masked = self._stand_ins.in_uri(uri)
        if masked != uri:
            self._redactor.text(uri, are_rows=False)  # for the count
        return masked

    def _blob(self, encoded: str, is_media: bool) -> str | None:
        """The blob with its text redacted, or None if it has to be withheld."""
        try:
            raw = base64.b64decode("".join(encoded.split()), validate=True)
        except ValueError:
            return self._text(encoded)
        text = raw.decode(errors="surrogateescape")
        if "\0" not in text and not re.search("[\udc80-\udcff]" if is_media else r"\A%PDF", text):
            return base64.b64encode(self._text(text).encode(errors="surrogateescape")).decode()
        self.summary.warn(
            "an image or sound was passed on unread" if is_media else "binary data was withheld"
        )
        return encoded if is_media else None

    def _add_summary(self, result: Any) -> None:
        """Some harnesses show the model only `content`, and others only `structuredContent`."""
        if not isinstance(result, dict):
            return
        if _PAYLOADS.isdisjoint(result):
            self._add_summary(result.get("result"))  # a finished task holds its tool's result
            return
        summary = {"_gate_summary": self.summary.as_dict()}
        result.update(summary)
        if isinstance(result.get("content"), list):
            result["content"].append({"type": "text", "text": wire.dumps(summary).decode()})
        if isinstance(result.get("structuredContent"), dict):
            result["structuredContent"].update(summary)


def _same(value: Any) -> Any:
    return value


def _has_only(value: Any, key: str) -> bool:
    return isinstance(value, dict) and list(value) == [key]


def _is_choice(value: Any) -> bool:
    items = value if isinstance(value, list) else [value]
    return not any(isinstance(item, dict | list) for item in items)


def _is_text(value: Any) -> bool:
    if isinstance(value, list):
        return all(
            isinstance(item, str)
            or (isinstance(item, dict) and item.get("type") == "text" and "text" in item)
            for item in value
        )
    return isinstance(value, str)
