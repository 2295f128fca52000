"""JSON-RPC lines in and out, with numbers spelt as they came."""

import json
import re
from typing import Any

import orjson

_ESCAPE = re.compile(r"(?i)\\\\|\\ud[89ab]..\\ud[c-f]..|(\\ud[89a-f]..)")
_ID = rb'"id"\s*:\s*(-?\d{1,30}|"(?:[^"\\]|\\.)*")'
_PLAIN_MEMBERS = rb'(?:"(?:jsonrpc|method)"\s*:\s*"[^"]*"\s*,\s*)*'
_FIRST_ID = re.compile(rb"\s*\{\s*" + _PLAIN_MEMBERS + _ID + rb"\s*[,}]")
_LAST_ID = re.compile(_ID + rb'\s*(?:,\s*"jsonrpc"\s*:\s*"[^"]*"\s*)?\}\s*\Z')


def _integer(text: str) -> int | orjson.Fragment:
    return int(text) if len(text) < 19 else orjson.Fragment(text)


_DECODER = json.JSONDecoder(parse_float=orjson.Fragment, parse_int=_integer, parse_constant=orjson.Fragment)


def loads(line: bytes) -> Any:
    """Raises ValueError or RecursionError for what is not JSON."""
    text = line.decode("utf-8-sig")
    if "\\ud" in text or "\\uD" in text:
        # JavaScript leaves half an emoji when it cuts a string short, and UTF-8 cannot hold that.
        text = _ESCAPE.sub(lambda escape: "\ufffd" if escape[1] else escape[0], text)
    return _DECODER.decode(text)


def dumps(value: Any) -> bytes:
    return orjson.dumps(value)


def id_of_broken(line: bytes) -> Any:
    """The id of a message that cannot be parsed. SDKs write it either first or last."""
    match = _FIRST_ID.match(line) or _LAST_ID.search(line[-1024:])
    try:
        return loads(match[1]) if match else None
    except ValueError:
        return None


def is_call(line: bytes) -> bool:
    """Whether a message that cannot be parsed is a request or a notification, and not an answer."""
    return re.match(rb'\s*\{\s*(?:"(?:jsonrpc|id)"\s*:[^,]*,\s*)*"method"', line) is not None


def error_line(request_id: Any, code: int, text: str) -> bytes:
    error = {"code": code, "message": f"gate: {text}"}
    return dumps({"jsonrpc": "2.0", "id": request_id, "error": error}) + b"\n"
