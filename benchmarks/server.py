"""An OpenAI-compatible server on loopback, whose models `a` and `b` never say the same word."""

import asyncio
import socket
import sys

from aiohttp import web

BACKLOG = 1024


async def complete(request: web.Request) -> web.Response:
    """Answer after the seconds given on the command line. The word differs by model and turn."""
    body = await request.json()
    await asyncio.sleep(float(sys.argv[1]))
    model_letter = body["model"][-1]
    turn_letter = chr(ord("a") + len(body["messages"]))
    message = {"role": "assistant", "content": f"{model_letter}ord{turn_letter}"}
    given = sum(len(each["content"]) for each in body["messages"]) // 4
    usage = {"prompt_tokens": given, "completion_tokens": 2, "total_tokens": given + 2}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": body["model"]}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    return web.json_response(head | {"choices": [choice], "usage": usage})


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=BACKLOG)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=listener, print=None, access_log=None, backlog=BACKLOG)
