"""A folder as a read-only bucket that, like AWS's, answers only in its own region, which SeaweedFS does not.

`python -m tests.support.mock_s3 PORT FOLDER REGION`
"""

import sys
from http.server import ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qsl, unquote, urlsplit

from tests.support.mock_http import Handler


class Bucket(Handler):
    def answer(self, body):
        top, region = Path(sys.argv[2]), sys.argv[3]
        if f"/{region}/s3/" not in self.headers.get("Authorization", ""):
            moved = b"<Error><Code>PermanentRedirect</Code><Message>Use its endpoint.</Message></Error>"
            return self.reply(moved, 301, {"x-amz-bucket-region": region})
        url = urlsplit(self.path)
        if key := unquote(url.path).strip("/").partition("/")[2]:
            return self.reply((top / key).read_bytes()) if (top / key).is_file() else self.reply(b"", 404)
        query = dict(parse_qsl(url.query))
        rows = []
        for one in (top / query["prefix"]).glob("*" if "delimiter" in query else "**/*"):
            name = one.relative_to(top).as_posix()
            if one.is_file():
                rows.append(f"<Contents><Key>{name}</Key><Size>{one.stat().st_size}</Size></Contents>")
            elif "delimiter" in query:
                rows.append(f"<CommonPrefixes><Prefix>{name}/</Prefix></CommonPrefixes>")
        return self.reply(f"<ListBucketResult>{''.join(rows)}</ListBucketResult>".encode())


if __name__ == "__main__":
    ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Bucket).serve_forever()
