"""Redacts one message from an MCP server. A field is data unless the protocol says otherwise."""

import base64
import re
from collections.abc import Callable
from functools import partial
from typing import Any

import orjson

from gate.config.model import Pii
from gate.intercept.mcp import wire
from gate.intercept.mcp.stand_ins import StandIns
from gate.lineage.plan import Plan
from gate.redact.redactor import Redactor

_CONTAINER, _NUMBER = (dict, list), (int, float, orjson.Fragment, type(None))

# Each row gives a rule, the JSON types that it is for, and its paths. Whatever no row names is data.
# A path is a key in any object of the protocol, `parent>key` under one key only, or `:kind>key` in one kind
# of object (see `_kinds`). Arrays are no step of a path. The longer path counts first.
_TABLE: tuple[tuple[str, type | tuple[type, ...], str], ...] = (
    ("part", _CONTAINER, "result params error _meta content contents resource resources messages completion"),
    ("part", _CONTAINER, "task tasks io.modelcontextprotocol/related-task notifications"),
    ("part", _CONTAINER, ":sign-in>data data>elicitations"),
    ("part", dict, "inputRequests"),
    ("request", object, "inputRequests>*"),  # its key is the server's choice, and so no step of a path
    # The client hands these back, or picks its behaviour by them.
    ("same", (str, *_NUMBER), "progressToken cursor nextCursor taskId requestState requestId elicitationId"),
    ("same", (str, *_NUMBER), "toolUseId protocolVersion io.modelcontextprotocol/subscriptionId"),
    ("same", _NUMBER, "code progress total size maxTokens ttl ttlMs pollInterval pollIntervalMs isError"),
    ("same", str, ":link>url"),  # to sign in, which a person opens in a browser
    ("keyword", str, "type role mimeType resultType cacheScope status level mode method"),
    # These describe the server. A schema's `email` is a parameter and not an address, so only values count.
    ("definition", object, "tools prompts resourceTemplates requestedSchema instructions capabilities icons"),
    ("definition", object, "serverInfo io.modelcontextprotocol/serverInfo modelPreferences"),
    ("definition", str, ":resource>name"),  # whatever table the query read
    ("structured", object, "structuredContent"),
    ("text", str, "text content result"),
    ("error", str, ":error>message"),
    ("remark", str, "message statusMessage reason description systemPrompt title"),
    ("uri", str, "uri url"),
    ("uris", list, "resourceSubscriptions"),
    ("media", str, ":media>data :media-file>blob"),
    ("blob", str, "blob"),
)
_ROWS = [(rule, types, frozenset(paths.split())) for rule, types, paths in _TABLE]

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
        self._rules: dict[str, Callable[[Any], Any]] = {
            "request": self._part,
            "same": _same,
            "keyword": _same,
            "definition": self._definition,
            "structured": self._structured,
            "text": self._text,
            "error": self._error,
            "remark": partial(redactor.text, are_rows=False),
            "uri": self._uri,
            "uris": lambda uris: [
                self._uri(uri) if isinstance(uri, str) else self._part(uri) for uri in uris
            ],
            "media": partial(self._blob, is_media=True),
            "blob": partial(self._blob, is_media=False),
        }

    def redact(self, message: dict[str, Any]) -> dict[str, Any]:
        envelope = {key: message[key] for key in ("jsonrpc", "id") if key in message}
        body: dict[str, Any] = self._part(
            {key: value for key, value in message.items() if key not in envelope}
        )
        if self._pii.include_summary and (self.summary.redacted or self.summary.warnings):
            self._add_summary(body.get("result") or body.get("params"))
        return envelope | body

    def _part(self, part: Any, parent: str = "") -> Any:
        if isinstance(part, list):
            return [self._part(item, parent) for item in part]
        if not isinstance(part, dict):
            return self._text(part) if isinstance(part, str) else self._redactor.value(part)
        owners = [*_kinds(part), parent]
        known = {
            key: self._part(value, key) if rule == "part" else self._rules[rule](value)
            for key, value in part.items()
            if (rule := _rule(owners, key, value))
        }
        if known.get("blob", "") is None:
            del known["blob"]
            known |= {"mimeType": "text/plain", "text": "gate withheld this: it can only redact text"}
            part = {key: value for key, value in part.items() if key != "blob"}
        data = {key: value for key, value in part.items() if key not in known}
        return known | self._redactor.value(data, are_rows=False) if data else known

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


def _rule(owners: list[str], key: str, value: Any) -> str | None:
    own = [] if ">" in key else [*(f"{owner}>{key}" for owner in owners), key]
    for path in (f"{owners[-1]}>*", *own):
        for rule, types, paths in _ROWS:
            if path in paths and isinstance(value, types):
                return rule if rule != "keyword" or re.fullmatch(r"[a-zA-Z_/+-]+", str(value)) else None
    return None


def _kinds(part: dict[str, Any]) -> list[str]:
    type, data = part.get("type"), part.get("data")
    kinds = {
        ":error": "code" in part,
        ":sign-in": part.get("code") == _SIGN_IN_FIRST
        and isinstance(data, dict)
        and [*data] == ["elicitations"],
        ":link": part.get("mode") == "url",
        ":resource": "uri" in part or type == "resource_link",
        ":media": type in ("image", "audio"),
        ":media-file": str(part.get("mimeType")).startswith(("image/", "audio/")),
    }
    return [kind for kind, applies in kinds.items() if applies]


def _same(value: Any) -> Any:
    return value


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
