"""The tables of memory."""

from locator.store.records import Migration, Part

_TABLES = """
-- Versions and marks, as JSON. All else about memories is worked out from these.
CREATE TABLE memory_entries (
    id TEXT NOT NULL PRIMARY KEY, memory TEXT NOT NULL, type TEXT NOT NULL, time REAL NOT NULL,
    body TEXT NOT NULL
);
CREATE INDEX entries_of_memory ON memory_entries (memory);

-- One row a memory: its current version, or its latest proposal if none is accepted.
CREATE TABLE memories (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, status TEXT NOT NULL, pinned INTEGER NOT NULL,
    time REAL NOT NULL, used REAL NOT NULL, uses INTEGER NOT NULL, waiting INTEGER NOT NULL,
    agent TEXT NOT NULL, session TEXT NOT NULL, tags TEXT NOT NULL, key INTEGER NOT NULL
);
CREATE INDEX memories_by_kind ON memories (status, pinned, kind, time);
CREATE INDEX memories_waiting ON memories (waiting) WHERE waiting;
CREATE INDEX memories_of_key ON memories (key);
CREATE VIRTUAL TABLE memory_words USING fts5 (terms, tokenize = 'ascii');
CREATE TABLE memory_triggers (memory TEXT NOT NULL, terms TEXT NOT NULL, PRIMARY KEY (memory, terms));
CREATE TABLE memory_anchors (
    memory TEXT NOT NULL, path TEXT NOT NULL, name TEXT NOT NULL, probes TEXT NOT NULL
);
CREATE INDEX anchors_of_memory ON memory_anchors (memory);

-- Sections of documents, and messages that a harness compacted away. These belong to this machine.
CREATE TABLE excerpts (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, kind TEXT NOT NULL, source TEXT NOT NULL, title TEXT NOT NULL,
    text TEXT NOT NULL, time REAL NOT NULL, key INTEGER NOT NULL
);
CREATE INDEX excerpts_of_source ON excerpts (kind, source);
CREATE INDEX excerpts_of_key ON excerpts (key);
CREATE VIRTUAL TABLE excerpt_words USING fts5 (terms, tokenize = 'ascii');
CREATE TABLE documents (memory TEXT NOT NULL PRIMARY KEY, stamp TEXT NOT NULL, problem TEXT NOT NULL);
"""

MEMORY = Part("memory", (Migration("first tables", _TABLES),))
