"""A stand-in for an OTLP or Pyroscope server, on loopback."""
import collections
import contextlib
import gzip
import http.server
import ssl
import threading

Request = collections.namedtuple("Request", "path headers body")
Answer = collections.namedtuple("Answer", "status body headers", defaults=(b"", {}))
OK = Answer(200)
STALL, HANG_UP = object(), object()


class Handler(http.server.BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        body = self.rfile.read(int(self.headers["Content-Length"]))
        body = gzip.decompress(body) if self.headers["Content-Encoding"] == "gzip" else body
        request = Request(self.path, self.headers, body)
        server.requests.append(request)
        answer = server.answers.pop(0) if server.answers else server.usual(request)
        if answer is STALL:
            server.closing.wait()
        if answer in (STALL, HANG_UP):
            return
        if isinstance(answer, bytes):
            self.wfile.write(answer)
            return
        if answer == OK:
            server.accepted.append(request)
        self.send_response(answer.status)
        for name, value in {**answer.headers, "Content-Length": len(answer.body)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        with contextlib.suppress(ConnectionError):
            self.wfile.write(answer.body)

    def log_message(self, *arguments):
        pass


@contextlib.contextmanager
def stand_in(*answers, usual=lambda request: OK, certificate=None):
    """Gives these answers in turn, and then the usual one. Bytes are sent as they are, in place of HTTP."""
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers, server.usual, server.requests, server.accepted = list(answers), usual, [], []
        server.closing = threading.Event()
        server.url = f"{'https' if certificate else 'http'}://127.0.0.1:{server.server_port}"
        if certificate:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(certificate)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        thread = threading.Thread(target=server.serve_forever, args=(0.01,))
        thread.start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
            thread.join()
