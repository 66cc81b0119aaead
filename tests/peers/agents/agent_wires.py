"""The formats in which other people's agents ask the scripted model. Their requests are not ours to judge."""

from language_model import Anthropic, OpenAI, Request


def request_with(body, outputs):
    texts = [
        output if isinstance(output, str) else "".join(part.get("text", "") for part in output) for output in outputs
    ]
    return Request("", body.get("tools", []), [("result", "", text) for text in texts])


class Codex:
    """OpenAI's Responses."""

    path, tool_prefix = "/v1/responses", ""

    @staticmethod
    def read(body, _):
        return request_with(
            body, [item["output"] for item in body["input"] if item.get("type") == "function_call_output"]
        )

    @staticmethod
    def events(reply, ids):
        id = next(ids)
        item = {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": reply.text}]}
        for made in reply.calls:
            item = {"type": "function_call", "call_id": id, "namespace": "mcp__steelyard"} | vars(made)
        usage = {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2}
        yield {"type": "response.created", "response": {"id": id}}
        yield {"type": "response.output_item.done", "item": item}
        yield {"type": "response.completed", "response": {"id": id, "usage": usage}}


class ClaudeCode(Anthropic):
    tool_prefix = "mcp__steelyard__"

    @staticmethod
    def read(body, _):
        blocks = [block for turn in body["messages"] if isinstance(turn["content"], list) for block in turn["content"]]
        return request_with(body, [block["content"] for block in blocks if block["type"] == "tool_result"])


class OpenCode(OpenAI):
    tool_prefix = "steelyard_"

    @staticmethod
    def read(body, _):
        return request_with(body, [turn["content"] for turn in body["messages"] if turn["role"] == "tool"])
