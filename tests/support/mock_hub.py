"""A stand-in for the Hub's dataset routes: `python -m tests.support.mock_hub PORT FOLDER TOKEN`.

Each dataset is a folder, with its visibility and its count of commits in a JSON file beside it. All of those
count as made within the hour. It keeps to the Hub's limits, and gives its reasons.
"""

import base64
import hashlib
import json
import re
import sys
from collections import Counter
from glob import glob
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.mock_http import Handler

ROUTE = re.compile(r"(?:/api)?/datasets/([^/]+/[^/]+)(?:/(tree|resolve|preupload|commit)/[^/]+/?(.*))?")
COMMITS_AN_HOUR = 128
ENTRIES_A_FOLDER = 10_000
PAGE = 1000
LFS_FROM = 1 << 20
"""Lower than the Hub's, so that a test's text reaches it. Binary files go that way at any size."""


def needs_lfs(sample, size):
    return size >= LFS_FROM or b"\0" in sample[:512]


class Hub(Handler):
    def answer(self, body):
        top, token = Path(sys.argv[2]), sys.argv[3]
        path = unquote(urlsplit(self.path).path)
        self.site = f"http://{self.headers['Host']}"
        if path.startswith("/lfs/"):  # A signed address, which takes no token.
            return self.large_file(top / "lfs" / path[5:], body)
        if self.headers.get("Authorization") not in (f"Bearer {token}", f"Bearer {token}-read"):
            return self.refuse(401, "Invalid credentials in Authorization header")
        if self.command == "POST" and self.headers["Authorization"].endswith("-read"):
            return self.refuse(
                403, "You have read access but not the required permissions for this operation"
            )
        if path == "/api/validate-yaml":
            return self.reply({})
        if path.endswith(".git/info/lfs/objects/batch"):
            objects = json.loads(body)["objects"]
            ways = [{"upload": {"href": f"{self.site}/lfs/{one['oid']}"}} for one in objects]
            return self.reply(
                {"objects": [one | {"actions": way} for one, way in zip(objects, ways, strict=True)]}
            )
        if path == "/api/repos/create":
            asked = json.loads(body)
            name = f"{asked['organization']}/{asked['name']}"
            url = {"url": f"{self.site}/datasets/{name}"}
            if Path(top, name).exists():
                return self.reply(url, 409)
            Path(top, name).mkdir(parents=True)
            private = asked.get("visibility") == "private" or asked.get("private", False)
            Path(top, f"{name}.json").write_text(json.dumps({"private": private, "commits": 0}))
            return self.reply(url)
        found = ROUTE.fullmatch(path)
        if not found or not Path(top, found[1]).exists():
            return self.reply({"error": "Not found"}, 404, {"X-Error-Code": "RepoNotFound"})
        return self.dataset(top, *found.groups(), body)

    def large_file(self, file, body):
        if self.command != "PUT":
            return self.reply(file.read_bytes())
        file.parent.mkdir(exist_ok=True)
        file.write_bytes(body)
        return self.reply({})

    def dataset(self, top, name, action, path, body):
        folder, about_file = top / name, top / f"{name}.json"
        about = json.loads(about_file.read_text())
        sha = f"{about['commits']:040x}"
        if action == "tree":
            return self.tree(folder, sha)
        if action == "resolve":
            data = (folder / path).read_bytes()
            if (top / "lfs" / (oid := hashlib.sha256(data).hexdigest())).exists():
                linked = {"X-Linked-Etag": f'"{oid}"', "X-Linked-Size": len(data), "X-Repo-Commit": sha}
                return self.reply(b"", 302, linked | {"Location": f"{self.site}/lfs/{oid}"})
            return self.reply(data, 200, {"X-Repo-Commit": sha, "ETag": f'"{oid[:40]}"'})
        if action == "preupload":
            files = json.loads(body)["files"]
            for one in files:
                large = needs_lfs(base64.b64decode(one["sample"]), one["size"])
                one |= {"uploadMode": "lfs" if large else "regular", "shouldIgnore": False}
            return self.reply({"files": files})
        if action != "commit":
            return self.reply({"id": name, "sha": sha, "private": about["private"]})
        if about["commits"] >= COMMITS_AN_HOUR:
            limit = f"You have exceeded the rate limit for repository commits ({COMMITS_AN_HOUR} per hour)."
            return self.refuse(429, f"{limit} You can retry this action in about 1 hour.")
        if refusal := self.commit(top, folder, [json.loads(line) for line in body.splitlines()[1:]]):
            return self.refuse(400, f"Your push was rejected because it contains {refusal}.")
        about_file.write_text(json.dumps(about | {"commits": about["commits"] + 1}))
        return self.reply({"commitUrl": f"{self.site}/datasets/{name}/commit/{sha}", "commitOid": sha})

    def tree(self, folder, sha):
        entries = sorted(glob("**", root_dir=folder, recursive=True))
        start = int(dict(parse_qsl(urlsplit(self.path).query)).get("cursor", 0))
        page = [
            {"path": one, "size": (folder / one).stat().st_size, "oid": sha}
            | {"type": "file" if (folder / one).is_file() else "directory"}
            for one in entries[start : start + PAGE]
        ]
        link = {"Link": f'<{self.site}{urlsplit(self.path).path}?cursor={start + PAGE}>; rel="next"'}
        return self.reply(page, 200, link if start + PAGE < len(entries) else {})

    def commit(self, top, folder, lines):
        """All of it, or nothing and the reason."""
        added, gone = {}, set()
        for kind, value in ((line["key"], line["value"]) for line in lines):
            file = folder / value["path"]
            if kind == "deletedFile":
                gone.add(file)
            elif kind == "lfsFile":
                added[file] = (top / "lfs" / value["oid"]).read_bytes()
            else:
                added[file] = data = base64.b64decode(value["content"])
                if needs_lfs(data, len(data)):
                    return "binary or large files"
        entries = {*folder.rglob("*"), *added, *(file.parent for file in added)} - gone
        if max(Counter(entry.parent for entry in entries).values()) > ENTRIES_A_FOLDER:
            return "too many files per directory"
        for file, data in added.items():
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(data)
        for file in gone:
            file.unlink()
        return ""

    def refuse(self, status, reason):
        self.reply({"error": reason}, status, {"X-Error-Message": reason})


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Hub).serve_forever()
