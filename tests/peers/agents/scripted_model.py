"""A stand-in for a language model on loopback, in the three wire formats that the agent programs speak."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

USAGE = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}


def text_of(content):
    return content if isinstance(content, str) else "".join(part.get("text", "") for part in content)


class Responses:
    """OpenAI's /v1/responses, for Codex."""

    @staticmethod
    def results(request):
        return [text_of(item["output"]) for item in request["input"] if item.get("type") == "function_call_output"]

    @staticmethod
    def events(id, tool, content):
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": content}]}
        if tool:
            item = {"type": "function_call", "call_id": id, "namespace": "mcp__steelyard", "name": tool}
            item["arguments"] = content
        yield {"type": "response.created", "response": {"id": id}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": id, "usage": USAGE}}


class Messages:
    """Anthropic's /v1/messages, for Claude Code."""

    @staticmethod
    def results(request):
        blocks = [
            block for turn in request["messages"] if isinstance(turn["content"], list) for block in turn["content"]
        ]
        return [text_of(block["content"]) for block in blocks if block["type"] == "tool_result"]

    @staticmethod
    def events(id, tool, content):
        block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": content}
        if tool:
            block = {"type": "tool_use", "id": id, "name": f"mcp__steelyard__{tool}", "input": {}}
            delta = {"type": "input_json_delta", "partial_json": content}
        message = {"id": id, "type": "message", "role": "assistant", "model": "script", "content": [], "usage": USAGE}
        yield {"type": "message_start", "message": message}
        yield {"type": "content_block_start", "index": 0, "content_block": block}
        yield {"type": "content_block_delta", "index": 0, "delta": delta}
        yield {"type": "content_block_stop", "index": 0}
        yield {"type": "message_delta", "delta": {"stop_reason": "tool_use" if tool else "end_turn"}, "usage": USAGE}
        yield {"type": "message_stop"}


class Completions:
    """OpenAI's /v1/chat/completions, for OpenCode."""

    @staticmethod
    def results(request):
        return [text_of(turn["content"]) for turn in request["messages"] if turn["role"] == "tool"]

    @staticmethod
    def events(id, tool, content):
        delta = {"role": "assistant", "content": content}
        if tool:
            function = {"name": f"steelyard_{tool}", "arguments": content}
            delta = {
                "role": "assistant",
                "tool_calls": [{"index": 0, "id": id, "type": "function", "function": function}],
            }
        yield {"id": id, "choices": [{"index": 0, "delta": delta}]}
        yield {"id": id, "choices": [{"index": 0, "delta": {}, "finish_reason": "tool_calls" if tool else "stop"}]}


FORMATS = {"/v1/responses": Responses, "/v1/messages": Messages, "/v1/chat/completions": Completions}


def json_in(text):
    """A client may put words of its own around a tool's result."""
    return json.JSONDecoder().raw_decode(text, text.index("{"))[0]


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = self.rfile.read(int(self.headers["Content-Length"])).decode()
        wire = FORMATS.get(self.path.partition("?")[0])
        if not wire:
            return self.send_error(404)
        request, tool, content = json.loads(body), None, "A title"
        # With no tools, it is the client's own errand, such as naming the conversation.
        if request.get("tools"):
            self.server.prompts.append(body)
            self.server.results = wire.results(request)
            tool, content = self.server.script([json_in(text) for text in self.server.results])
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in wire.events(f"call_{len(self.server.prompts)}", tool, json.dumps(content)):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_):
        pass


class ScriptedModel(ThreadingHTTPServer):
    """`script` takes the tools' results so far, and returns a tool and its arguments, or None and the answer."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), Handler)
        self.script, self.prompts, self.results = script, [], []
        self.url = f"http://127.0.0.1:{self.server_port}"
        threading.Thread(target=self.serve_forever, daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()
