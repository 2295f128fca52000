"""A language model on loopback that follows a script. Speaks the four wire formats that harnesses use.

    with ScriptedModel(in_order(Call("bash", {"command": "ls"}), "done")) as model:
        run_the_agent(base_url=model.url + "/v1")
    assert "README" in model.received

A script is a function from the requests so far (JSON bodies, the newest last) to a Call or a text.
Requests that offer no tools, such as a harness asking for a title, are recorded but get a stock answer.
"""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import NamedTuple


class Call(NamedTuple):
    name: str
    arguments: dict
    namespace: str | None = None  # Codex has one for each MCP server


def in_order(*steps):
    """One step for each tool result seen so far, so a retried request gets the same answer."""
    return lambda requests: steps[min(len(tool_results(requests[-1])), len(steps) - 1)]


def tool_results(request):
    """The tool results in one request, oldest first. Text stays text; anything else becomes JSON."""
    results = []
    for item in request.get("messages") or request.get("input") or request.get("contents") or []:
        if item.get("role") == "tool":
            results.append(item["content"])
        elif item.get("type") == "function_call_output":
            results.append(item["output"])
        elif isinstance(parts := item.get("content") or item.get("parts"), list):
            results += [part.get("content") for part in parts if part.get("type") == "tool_result"]
            results += [part["functionResponse"] for part in parts if "functionResponse" in part]
    return [result if isinstance(result, str) else json.dumps(result) for result in results]


class ScriptedModel(ThreadingHTTPServer):
    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = script
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests = []  # those that offered tools
        self.received = ""  # every byte of every request

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def answer(self, request):
        if not request.get("tools"):
            return "ok"
        self.requests.append(request)
        return self.script(self.requests)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        self.server.received += body
        path = self.path.partition("?")[0]
        wire = next((wire for ending, wire in _WIRES.items() if path.endswith(ending)), None)
        if wire is None:
            return self.send_error(404)
        request = json.loads(body)
        step = self.server.answer(request)
        whole, events = wire(step, f"call_{len(self.server.requests)}")
        if request.get("stream") or "stream" in path:
            return self._send("text/event-stream", "".join(map(_event, events)))
        return self._send("application/json", json.dumps(whole))

    def do_GET(self):
        self.send_error(404)

    def log_message(self, *_):
        pass

    def _send(self, kind, text):
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(text.encode())))
        self.end_headers()
        self.wfile.write(text.encode())


def _event(data):
    if isinstance(data, str):
        return f"data: {data}\n\n"
    return (f"event: {data['type']}\n" if "type" in data else "") + f"data: {json.dumps(data)}\n\n"


def _openai_chat(step, call_id):
    if isinstance(step, Call):
        function = {"name": step.name, "arguments": json.dumps(step.arguments)}
        call = {"index": 0, "id": call_id, "type": "function", "function": function}
        message, finish = {"role": "assistant", "content": None, "tool_calls": [call]}, "tool_calls"
    else:
        message, finish = {"role": "assistant", "content": step}, "stop"
    usage = {"prompt_tokens": 1, "completion_tokens": 1, "total_tokens": 2}

    def reply(kind, **choice):
        choices = [{"index": 0, **choice}]
        return {"id": call_id, "object": kind, "created": 1, "model": "m", "choices": choices, "usage": usage}

    return reply("chat.completion", message=message, finish_reason=finish), [
        reply("chat.completion.chunk", delta=message, finish_reason=None),
        reply("chat.completion.chunk", delta={}, finish_reason=finish),
        "[DONE]",
    ]


def _openai_responses(step, call_id):
    if isinstance(step, Call):
        arguments = json.dumps(step.arguments)
        item = {"type": "function_call", "call_id": call_id, "name": step.name, "arguments": arguments}
        item |= {"namespace": step.namespace} if step.namespace else {}
    else:
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": step}]}
    usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
    whole = {"id": call_id, "output": [item], "usage": usage}
    return whole, [
        {"type": "response.created", "response": {"id": call_id}},
        {"type": "response.output_item.done", "output_index": 0, "item": item},
        {"type": "response.completed", "response": whole},
    ]


def _anthropic(step, call_id):
    if isinstance(step, Call):
        block = {"type": "tool_use", "id": call_id, "name": step.name, "input": step.arguments}
        empty, stop = block | {"input": {}}, "tool_use"
        delta = {"type": "input_json_delta", "partial_json": json.dumps(step.arguments)}
    else:
        block = {"type": "text", "text": step}
        empty, stop, delta = block | {"text": ""}, "end_turn", {"type": "text_delta", "text": step}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": f"msg_{call_id}", "type": "message", "role": "assistant", "model": "m", "usage": usage}
    return message | {"content": [block], "stop_reason": stop}, [
        {"type": "message_start", "message": message | {"content": []}},
        {"type": "content_block_start", "index": 0, "content_block": empty},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": {"stop_reason": stop}, "usage": usage},
        {"type": "message_stop"},
    ]


def _gemini(step, _):
    is_call = isinstance(step, Call)
    part = {"functionCall": {"name": step.name, "args": step.arguments}} if is_call else {"text": step}
    whole = {"candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]}
    return whole, [whole]


_WIRES = {
    "/chat/completions": _openai_chat,
    "/responses": _openai_responses,
    "/messages": _anthropic,
    ":streamGenerateContent": _gemini,
    ":generateContent": _gemini,
}
