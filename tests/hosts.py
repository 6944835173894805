"""A loopback server that stands in for the corpus hosts, with their faults."""

import io
import lzma
import tarfile
import threading
import zipfile
from collections import defaultdict
from contextlib import contextmanager
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        host = self.server
        host.requests.append((self.path, self.headers.get("Range")))
        fault = host.faults[self.path].pop(0) if host.faults[self.path] else None
        body = host.files.get(self.path)
        if body is None or isinstance(fault, int):
            return self.answer(fault or 404, b"", {"Retry-After": "0"})
        headers = {
            "ETag": f'"{sha256(body).hexdigest()}"',
            "Content-Type": "text/html" if fault == "page" else "x/y",
        }
        if self.headers.get("If-Range") == headers["ETag"] and fault != "no ranges":
            start = int(self.headers["Range"].removeprefix("bytes=").rstrip("-"))
            if start >= len(body):
                return self.answer(416, b"", {})
            headers["Content-Range"] = f"bytes {start}-{len(body) - 1}/{len(body)}"
            return self.answer(206, body[start:], headers, fault == "cut")
        return self.answer(200, body, headers, fault == "cut")

    def answer(self, status, body, headers, cut=False):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(body)}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: len(body) // 2] if cut else body)

    def log_message(self, *_):
        pass


@contextmanager
def serving(tls=None):
    """`files` maps paths to bytes. `faults` lists what a path's next requests meet."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as host:
        host.files, host.faults, host.requests = {}, defaultdict(list), []
        host.url = f"http{'s' * bool(tls)}://127.0.0.1:{host.server_port}"
        # Every URL leads here, so that no test can reach a real host.
        host.mirrors = {"http://": f"{host.url}/", "https://": f"{host.url}/"}
        if tls:
            host.socket = tls.wrap_socket(host.socket, server_side=True)
        threading.Thread(target=host.serve_forever, args=[0.02], daemon=True).start()
        try:
            yield host
        finally:
            host.shutdown()


def lines(rows):
    return "".join(f"{row}\n" for row in rows).encode()


def opus_zip(name, sides):
    """`sides` maps each language to its sentences."""
    pair, stream = "-".join(sorted(sides)), io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for extra in ("README", "LICENSE", f"{name}.{pair}.xml"):
            archive.writestr(extra, "not text\n")
        for language, sentences in sorted(sides.items()):
            archive.writestr(f"{name}.{pair}.{language}", lines(sentences))
    return stream.getvalue()


def tsv_xz(rows):
    return lzma.compress(lines(map("\t".join, rows)))


def tgz(members):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w:gz") as archive:
        for name, content in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(content)
            archive.addfile(info, io.BytesIO(content))
    return stream.getvalue()


def sgml(sentences):
    segments = [f'<seg id="{number}">{text}</seg>' for number, text in enumerate(sentences, 1)]
    return lines(
        ["<srcset>", '<doc docid="d" genre="news" origlang="en">', *segments, "</doc>", "</srcset>"]
    )
