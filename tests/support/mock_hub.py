"""A stand-in for the dataset routes of the Hugging Face Hub: `python mock_hub.py PORT FOLDER TOKEN`.

Each dataset is a folder, with its visibility and its count of commits in a JSON file beside it.
"""

import base64
import hashlib
import json
import re
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import unquote, urlsplit

ROUTE = re.compile(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(tree|resolve|preupload|commit)/[^/]+/?(.*))?")


class Hub(BaseHTTPRequestHandler):
    def handle_any(self):
        _, port, top, token = sys.argv
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = unquote(urlsplit(self.path).path)
        if self.headers.get("Authorization") != f"Bearer {token}":
            return self.reply({"error": "Invalid credentials"}, 401, {"X-Error-Code": "RepoNotFound"})
        if path == "/api/validate-yaml":
            return self.reply({})
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            url = {"url": f"http://127.0.0.1:{port}/datasets/{name}"}
            if Path(top, name).exists():
                return self.reply(url, 409)
            Path(top, name).mkdir(parents=True)
            private = asked.get("visibility") == "private" or asked.get("private", False)
            Path(top, f"{name}.json").write_text(json.dumps({"private": private, "commits": 0}))
            return self.reply(url)
        found = ROUTE.fullmatch(path)
        if not found or not Path(top, found[1]).exists():
            return self.reply({"error": "Not found"}, 404, {"X-Error-Code": "RepoNotFound"})
        return self.dataset(Path(top), *found.groups(), body)

    do_GET = do_HEAD = do_POST = handle_any

    def dataset(self, top, name, action, path, body):
        folder, about_file = top / name, top / f"{name}.json"
        about = json.loads(about_file.read_text())
        sha = f"{about['commits']:040x}"
        if action == "tree":
            files = [file for file in folder.rglob("*") if file.is_file()]
            entries = [{"path": f.relative_to(folder).as_posix(), "size": f.stat().st_size} for f in files]
            return self.reply([entry | {"type": "file", "oid": sha} for entry in entries])
        if action == "resolve":
            data = (folder / path).read_bytes()
            return self.reply(
                data, 200, {"X-Repo-Commit": sha, "ETag": f'"{hashlib.sha1(data).hexdigest()}"'}
            )
        if action == "preupload":
            modes = {"uploadMode": "regular", "shouldIgnore": False}
            return self.reply({"files": [{"path": one["path"]} | modes for one in json.loads(body)["files"]]})
        if action == "commit":
            for line in map(json.loads, body.splitlines()):
                file = folder / line["value"].get("path", "")
                if line["key"] == "file":
                    file.parent.mkdir(parents=True, exist_ok=True)
                    file.write_bytes(base64.b64decode(line["value"]["content"]))
                elif line["key"] == "deletedFile":
                    file.unlink()
            about_file.write_text(json.dumps(about | {"commits": about["commits"] + 1}))
            url = f"http://{self.headers['Host']}/datasets/{name}/commit/{sha}"
            return self.reply({"commitUrl": url, "commitOid": sha})
        return self.reply({"id": name, "sha": sha, "private": about["private"]})

    def reply(self, answer, status=200, headers=None):
        data = answer if isinstance(answer, bytes) else json.dumps(answer).encode()
        self.send_response(status)
        for name, value in {"Content-Length": len(data), **(headers or {})}.items():
            self.send_header(name, value)
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(data)

    def log_message(self, *args):
        pass


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Hub).serve_forever()
