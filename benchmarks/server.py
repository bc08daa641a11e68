"""An OpenAI-compatible server on loopback, whose models `a` and `b` never say the same word."""

import asyncio
import socket
import sys

from aiohttp import web


async def complete(request: web.Request) -> web.Response:
    body = await request.json()
    await asyncio.sleep(float(sys.argv[1]))
    message = {"role": "assistant", "content": f"{body['model'][-1]}ord{chr(97 + len(body['messages']))}"}
    choice = {"index": 0, "finish_reason": "stop", "message": message}
    usage = {"prompt_tokens": 100, "completion_tokens": 2, "total_tokens": 102}
    head = {"id": "1", "object": "chat.completion", "created": 1, "model": body["model"]}
    return web.json_response(head | {"choices": [choice], "usage": usage})


if __name__ == "__main__":
    listener = socket.create_server(("127.0.0.1", 0), backlog=1024)
    print(f"http://127.0.0.1:{listener.getsockname()[1]}/v1", flush=True)
    app = web.Application()
    app.router.add_post("/v1/chat/completions", complete)
    web.run_app(app, sock=listener, print=None, access_log=None, backlog=1024)
