"""What this machine knows of its remotes. It holds no record's text, and is never exported or shared."""

from locator.store.records import Migration, Part

_TABLES = """
CREATE TABLE remotes (
    name TEXT NOT NULL PRIMARY KEY, url TEXT NOT NULL UNIQUE, conversations TEXT NOT NULL,
    vectors INTEGER NOT NULL, background INTEGER NOT NULL, agreed INTEGER NOT NULL, problem TEXT NOT NULL
);
CREATE TABLE remote_manifests (
    url TEXT NOT NULL, path TEXT NOT NULL, body BLOB NOT NULL, PRIMARY KEY (url, path)
);

-- The pieces that were read or written. `swept`: it holds nothing forgotten up to this place in `changes`.
-- `vectors`: pairs of 64-bit numbers, a vector's key and the digest of the record that it was made from.
CREATE TABLE remote_pieces (
    n INTEGER PRIMARY KEY, url TEXT NOT NULL, path TEXT NOT NULL, swept INTEGER NOT NULL, vectors BLOB,
    UNIQUE (url, path)
);
CREATE TABLE remote_records (
    piece INTEGER NOT NULL, key TEXT NOT NULL, rank TEXT NOT NULL, parent TEXT NOT NULL, time REAL,
    digest INTEGER NOT NULL, PRIMARY KEY (piece, key, rank)
) WITHOUT ROWID;

-- The pushed commits that were examined, with the turns that `why` cites for each as a JSON list.
CREATE TABLE cited (sha TEXT NOT NULL PRIMARY KEY, committed REAL NOT NULL, turns TEXT NOT NULL);
"""

SHARE = Part("share", (Migration("first tables", _TABLES),))
