"""Real HTTP servers on loopback that stand in for outside services."""

import json
import re
import threading
import time
from contextlib import nullcontext, suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from random import Random
from urllib.parse import parse_qsl, urlsplit

from streaming import events_of

WORDS = [
    "apple", "river", "stone", "cloud", "tiger", "piano", "garden",
    "window", "silver", "forest", "candle", "ocean", "bridge", "winter",
]  # fmt: skip
DROP, HANG = "drop", "hang"


class Server(ThreadingHTTPServer):
    """`respond(request)` gives (status, body), (status, body, headers), DROP or HANG."""

    request_queue_size = 512

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.requests, self.headers, self.loads = [], [], []
        self.paths = []
        self.listing = None
        """What it says of its models, if anything."""
        self.delay = 0
        self.slots = nullcontext()
        """Held during each call's delay. A lock makes calls queue."""
        self.streams = False
        """Whether it streams when asked to. If so, `pause` are the seconds between chunks."""
        self.pause = 0
        self.in_flight = 0
        self.lock = threading.Lock()
        self.respond = self.answer

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()

    def handle_error(self, request, address):
        """Clients are killed on purpose."""


class Handler(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self):
        if self.path.endswith(("/models", "/api/tags")):
            self.send(*((200, self.server.listing) if self.server.listing else (404, "")))
        else:
            self.serve(dict(parse_qsl(urlsplit(self.path).query)))

    def do_POST(self):
        self.serve(json.loads(self.rfile.read(int(self.headers["content-length"]))))

    def serve(self, request):
        server = self.server
        with server.lock:
            server.in_flight += 1
            server.requests.append(request)
            server.paths.append(self.path)
            server.headers.append(self.headers)
            server.loads.append(server.in_flight)
            response = server.respond(request)
        with nullcontext() if response == HANG else server.slots:
            time.sleep(3 if response == HANG else server.delay)
        with server.lock:
            server.in_flight -= 1
        if response in (DROP, HANG):
            self.close_connection = True
            return
        is_asked = request.get("stream") or "alt=sse" in self.path
        stream = events_of(response[1]) if server.streams and is_asked and response[0] == 200 else None
        if stream:
            self.send_stream(*stream)
        else:
            self.send(*response)

    def send_stream(self, content_type, chunks):
        with suppress(OSError):
            self.send_response(200)
            self.send_header("Content-Type", content_type)
            self.send_header("Transfer-Encoding", "chunked")
            self.end_headers()
            for chunk in *map(str.encode, chunks), b"":
                time.sleep(self.server.pause)
                self.wfile.write(b"%x\r\n%s\r\n" % (len(chunk), chunk))

    def send(self, status, body, *headers):
        data = body if isinstance(body, bytes) else (body if isinstance(body, str) else json.dumps(body)).encode()
        with suppress(OSError):
            self.send_response(status)
            for name, value in {
                "Content-Type": "application/json",
                "Content-Length": len(data),
                **dict(*headers),
            }.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

    def log_message(self, *_):
        pass


def completion(text, finish="stop", usage=True, **message):
    choice = {"index": 0, "finish_reason": finish, "message": {"role": "assistant", "content": text, **message}}
    counts = {"usage": {"prompt_tokens": 100, "completion_tokens": 10, "total_tokens": 110}} if usage else {}
    return 200, {"id": "1", "object": "chat.completion", "created": 1, "model": "m", "choices": [choice], **counts}


def counted(response, given=100, written=10):
    """The same response, with other token counts."""
    usage = {"prompt_tokens": given, "completion_tokens": written, "total_tokens": given + written}
    return response[0], response[1] | {"usage": usage}


def error(status, message, code=None, **headers):
    return status, {"error": {"message": message, "type": "error", "code": code}}, headers


PROPOSAL = "Alder Optics, Birch Poetry, Cedar Quakes, Elm Rivers, Fir Sleep, Holly Tides, Larch Vision, Maple Whales"


def legal_move(request):
    """A legal move in any of the games, which depends only on the request."""
    messages = request["messages"]
    rng = Random(json.dumps([request["model"], messages, request.get("seed")]))
    rules = messages[0]["content"]
    if "You are the spymaster" in rules:
        return f"{rng.choice(['ANIMAL', 'MUSIC', 'WEATHER', 'KITCHEN'])} 2"
    if "You are the guesser" in rules:
        return ", ".join(rng.sample(re.search(r"(?:Board|board are): ([^.\n]*)", rules)[1].split(", "), 2))
    if "This is Hanabi" in rules:
        return rng.choice(re.search("Legal moves: (.*)", rules)[1].split(", "))
    if "This is Duet" in rules:
        cards = re.search("Words that you can guess: (.*)", rules)
        return rng.choice(cards[1].split(", ")) if cards else f"{rng.choice(['ANIMAL', 'MUSIC', 'WEATHER'])} 2"
    if "reviewers one of" in rules:
        return "accept" if "Answer: accept" in messages[-1]["content"] else rng.choice(["Message: Hello.", PROPOSAL])
    if "a hotel's concierge" in rules:
        return " ".join(rng.choice("AB") for _ in re.findall(r"Evening \d:\n", rules))
    if "the guest at a hotel" in rules:
        return rng.choice(["A", "cuisine", "content", "better"])
    if "number game" in rules:
        return str(rng.randint(15, 35))
    return rng.choice([word for word in WORDS if word not in json.dumps(messages)] or WORDS)


class ChatServer(Server):
    def answer(self, request):
        if "input" in request:
            vectors = [[Random(word + str(axis)).gauss(0, 1) for axis in range(8)] for word in request["input"]]
            data = [{"object": "embedding", "index": index, "embedding": each} for index, each in enumerate(vectors)]
            return 200, {"object": "list", "model": "m", "data": data, "usage": {"prompt_tokens": 1, "total_tokens": 1}}
        return completion(legal_move(request))

    def player(self, model="m", options="", backend="local"):
        return f"{backend}/{model},base_url={self.url}/v1,{options}"


class WiktionaryServer(Server):
    """Answers as MediaWiki's API does. `english` titles are English; `foreign` ones only have a page."""

    english = frozenset({*WORDS, "Paris", "ice cream"})
    foreign = frozenset({"perro"})
    redirects = {"ice-cream": "ice cream"}

    def answer(self, request):
        titles = request["titles"].split("|")
        if len(titles) > 50:
            return 200, {"error": {"code": "toomanyvalues"}}
        moved = [{"from": title, "to": self.redirects[title]} for title in titles if title in self.redirects]
        pages = []
        for title in sorted({self.redirects.get(title, title) for title in titles}, reverse=True):
            page = {"ns": 0, "title": title} | ({} if title in self.english | self.foreign else {"missing": True})
            category = {"ns": 14, "title": "Category:English lemmas"}
            pages.append(page | ({"categories": [category]} if title in self.english else {}))
        return 200, {"batchcomplete": True, "query": {"redirects": moved, "pages": pages}}
