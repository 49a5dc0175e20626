"""Serves the repositories in a folder over HTTPS with a password, and git LFS beside them."""

import base64, http.server, json, os, pathlib, ssl, subprocess, sys

ROOT = pathlib.Path(sys.argv[1])
PASSWORD = os.environ["PASSWORD"]
LOGINS = ["Basic " + base64.b64encode(f"ada:{PASSWORD}".encode()).decode(), f"Bearer {PASSWORD}"]


class Handler(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def read_body(self):
        if self.headers["Transfer-Encoding"] != "chunked":
            return self.rfile.read(int(self.headers["Content-Length"] or 0))
        body = b""
        while size := int(self.rfile.readline(), 16):
            body += self.rfile.read(size + 2)[:-2]
        self.rfile.readline()
        return body

    def reply(self, status, body=b"", headers=()):
        self.send_response(status)
        for name, value in [*headers, ("Content-Length", len(body))]:
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def batch(self, request):
        def describe(item):
            action = {"href": f"https://localhost:8443/lfs/{item['oid']}", "header": {"Authorization": LOGINS[1]}}
            return {**item, "actions": {request["operation"]: action}}

        answer = json.dumps({"objects": [describe(item) for item in request["objects"]]})
        self.reply(200, answer.encode(), [("Content-Type", "application/vnd.git-lfs+json")])

    def backend(self, path, query, body):
        variables = {
            "GIT_PROJECT_ROOT": str(ROOT), "GIT_HTTP_EXPORT_ALL": "1", "PATH_INFO": path, "QUERY_STRING": query,
            "REQUEST_METHOD": self.command, "CONTENT_TYPE": self.headers["Content-Type"] or "",
            "HTTP_CONTENT_ENCODING": self.headers["Content-Encoding"] or "",
            "GIT_PROTOCOL": self.headers["Git-Protocol"] or "",
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=os.environ | variables, capture_output=True)
        head, _, body = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        self.reply(int(headers.pop("Status", "200")[:3]), body, headers.items())

    def answer(self):
        body = self.read_body()
        path, _, query = self.path.partition("?")
        if path.startswith("/old-name.git"):
            self.reply(301, headers=[("Location", self.path.replace("old-name", "app"))])
        elif self.headers["Authorization"] not in LOGINS:
            self.reply(401, headers=[("WWW-Authenticate", "Basic")])
        elif path.endswith("/objects/batch"):
            self.batch(json.loads(body))
        elif path.startswith("/lfs/") and self.command == "PUT":
            (ROOT / path[1:]).write_bytes(body)
            self.reply(200)
        elif path.startswith("/lfs/"):
            self.reply(200, (ROOT / path[1:]).read_bytes())
        elif "/info/lfs/" in path:
            self.reply(404)
        else:
            self.backend(path, query, body)

    do_GET = do_POST = do_PUT = answer

    def log_message(self, *_):
        pass


server = http.server.ThreadingHTTPServer(("127.0.0.1", 8443), Handler)
context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(ROOT / "tls.crt", ROOT / "tls.key")
server.socket = context.wrap_socket(server.socket, server_side=True, do_handshake_on_connect=False)
server.handle_error = lambda *_: None
server.serve_forever()
