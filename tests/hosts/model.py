"""A scripted model on loopback that speaks the four APIs that the hosts use."""

import fcntl
import itertools
import json
import socket
import struct
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MAIN_TASK = "Do the main task."
SUB_TASK = "Do the delegated task."
SUMMARY = "<state_snapshot>Some work was done.</state_snapshot>"
SUMMARY_REQUESTS = [
    "create a detailed summary of",
    "Write a handoff document",
    "Create a handoff summary",
]
IDS = itertools.count(1)


@dataclass
class Call:
    """A tool call. `tool` is the end of the name that the host lists the tool under."""

    tool: str
    arguments: dict | str
    tokens: int = 10


@dataclass
class Agent:
    """One agent's moves, and the request that came before each.

    A move is a Call, a text, or a function that makes one from the texts of its request.
    """

    moves: list = field(default_factory=list)
    requests: list = field(default_factory=list)

    def heard(self, index):
        """Every text in a request, but for the list of tools."""
        request = self.requests[index]
        return "\n".join(strings({key: request[key] for key in request if key != "tools"}))


def strings(value):
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from strings(inner)


def listed(request):
    """The tools of a request, as (namespace, name)."""
    added = [tool for item in request.get("input", []) for tool in item.get("tools", [])]
    for tool in (request.get("tools") or []) + added:
        inner = (
            tool.get("functionDeclarations") or tool.get("tools") or [tool.get("function", tool)]
        )
        namespace = tool["name"] if tool.get("type") == "namespace" else None
        yield from ((namespace, it["name"]) for it in inner if "name" in it)


def bring_up_loopback():
    if [name for _, name in socket.if_nameindex()] != ["lo"]:
        raise RuntimeError("hosts may run only in a network of their own; use tests/hosts/run")
    set_flags, up = 0x8914, 1
    with socket.socket() as probe:
        fcntl.ioctl(probe, set_flags, struct.pack("16sH22x", b"lo", up))


class Model(ThreadingHTTPServer):
    def __init__(self):
        bring_up_loopback()
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.main, self.sub = Agent(), Agent()
        threading.Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def move(self, request):
        """The next move, with a call's tool resolved. A host's own errands get a summary."""
        text = "\n".join(strings(request))
        last = "\n".join(strings((request.get("messages") or request.get("input") or [None])[-1]))
        if not any(listed(request)) or any(it in last for it in SUMMARY_REQUESTS):
            return SUMMARY, None
        agent = self.sub if SUB_TASK in text and MAIN_TASK not in text else self.main
        agent.requests.append(request)
        move = agent.moves.pop(0) if agent.moves else "Done."
        if callable(move):
            move = move(text)
        if isinstance(move, str):
            return move, None
        tools = sorted(
            (it for it in listed(request) if it[1].endswith(move.tool)), key=lambda it: len(it[1])
        )
        if not tools:
            return f"No tool ends in {move.tool}: {list(listed(request))}", None
        return Call(tools[0][1], move.arguments, move.tokens), tools[0][0]


class Handler(BaseHTTPRequestHandler):
    def log_message(self, *_):
        pass

    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        path = self.path.split("?")[0]
        apis = {
            "/messages": anthropic,
            "/responses": responses,
            "/chat/completions": chat,
            ":streamGenerateContent": gemini,
            ":generateContent": gemini,
        }
        api = next((api for end, api in apis.items() if path.endswith(end)), None)
        if api is None:
            self.send_error(404)
            return
        events = list(api(*self.server.move(request)))
        if path.endswith(":generateContent"):
            kind, body = "application/json", json.dumps(events[0])
        else:
            kind, body = "text/event-stream", "".join(map(server_sent, events))
        self.send_response(200)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body.encode())


def server_sent(event):
    if isinstance(event, str):
        return f"data: {event}\n\n"
    name = f"event: {event['type']}\n" if "type" in event else ""
    return f"{name}data: {json.dumps(event)}\n\n"


def tokens(move):
    return move.tokens if isinstance(move, Call) else 10


def anthropic(move, _):
    if isinstance(move, Call):
        block = {"type": "tool_use", "id": f"toolu_{next(IDS)}", "name": move.tool, "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps(move.arguments)}
    else:
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": move}
    usage = {"input_tokens": tokens(move), "output_tokens": 1}
    message = {"id": f"msg_{next(IDS)}", "type": "message", "role": "assistant", "model": "m"}
    reason = "tool_use" if isinstance(move, Call) else "end_turn"
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    yield {"type": "content_block_start", "index": 0, "content_block": block}
    yield {"type": "content_block_delta", "index": 0, "delta": delta}
    yield {"type": "content_block_stop", "index": 0}
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def responses(move, namespace):
    if isinstance(move, Call):
        item = {"type": "function_call", "call_id": f"call_{next(IDS)}", "name": move.tool}
        item |= {"arguments": json.dumps(move.arguments), "namespace": namespace}
        if isinstance(move.arguments, str):
            item |= {"type": "custom_tool_call", "input": move.arguments}
    else:
        content = [{"type": "output_text", "text": move}]
        item = {"type": "message", "role": "assistant", "content": content}
    usage = {"input_tokens": tokens(move), "output_tokens": 1, "total_tokens": tokens(move) + 1}
    response = {"id": f"resp_{next(IDS)}"}
    yield {"type": "response.created", "response": response}
    yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": {**response, "usage": usage}}


def chat(move, _):
    if isinstance(move, Call):
        function = {"name": move.tool, "arguments": json.dumps(move.arguments)}
        call = {"index": 0, "id": f"call_{next(IDS)}", "type": "function", "function": function}
        delta, reason = {"tool_calls": [call]}, "tool_calls"
    else:
        delta, reason = {"content": move}, "stop"
    chunk = {"id": f"chat_{next(IDS)}", "object": "chat.completion.chunk", "model": "m"}
    usage = {
        "prompt_tokens": tokens(move),
        "completion_tokens": 1,
        "total_tokens": tokens(move) + 1,
    }
    yield {**chunk, "choices": [{"index": 0, "delta": {"role": "assistant", **delta}}]}
    yield {**chunk, "choices": [{"index": 0, "delta": {}, "finish_reason": reason}], "usage": usage}
    yield "[DONE]"


def gemini(move, _):
    is_call = isinstance(move, Call)
    part = (
        {"functionCall": {"name": move.tool, "args": move.arguments}} if is_call else {"text": move}
    )
    candidate = {"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}
    usage = {"promptTokenCount": tokens(move), "totalTokenCount": tokens(move) + 1}
    yield {"candidates": [candidate], "usageMetadata": usage}
