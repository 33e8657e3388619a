"""The tables of conversations. `n` is a row's number in this store alone."""

from locator.store.records import Migration, Part

_TABLES = """
CREATE TABLE sessions (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL, id TEXT NOT NULL, root TEXT NOT NULL, branch TEXT NOT NULL, title TEXT NOT NULL,
    forked_from TEXT NOT NULL, owner TEXT NOT NULL, replica TEXT NOT NULL, version INTEGER NOT NULL,
    -- The rest is worked out from the turns. A session that has none is never shown.
    started REAL NOT NULL DEFAULT 0, ended REAL NOT NULL DEFAULT 0, turns INTEGER NOT NULL DEFAULT 0,
    request TEXT NOT NULL DEFAULT '', digest TEXT NOT NULL DEFAULT '{}',
    UNIQUE (id, agent)
);
CREATE TABLE turns (
    n INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE, session INTEGER NOT NULL, role TEXT NOT NULL, time REAL NOT NULL,
    seq INTEGER NOT NULL, subagent TEXT NOT NULL, owner TEXT NOT NULL, replica TEXT NOT NULL,
    version INTEGER NOT NULL, claim REAL NOT NULL
);
CREATE INDEX turns_in_order ON turns (session, time, seq, id);
CREATE TABLE blocks (
    n INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL, time REAL NOT NULL, kind TEXT NOT NULL, origin TEXT NOT NULL, tool TEXT NOT NULL,
    call_id TEXT NOT NULL, shell INTEGER NOT NULL, path TEXT NOT NULL, ok INTEGER,
    text TEXT NOT NULL, old_text TEXT NOT NULL
);
CREATE INDEX blocks_of_turn ON blocks (turn);
CREATE INDEX blocks_of_path ON blocks (path, time) WHERE path != '';
CREATE INDEX blocks_of_call ON blocks (call_id) WHERE call_id != '';
CREATE INDEX shell_blocks ON blocks (time) WHERE shell;

-- Pieces of blocks, short enough for the embedder. Tool traffic has no key, and an index of its own.
CREATE TABLE passages (
    n INTEGER PRIMARY KEY,
    turn INTEGER NOT NULL, block INTEGER NOT NULL, start INTEGER NOT NULL, size INTEGER NOT NULL, key INTEGER
);
CREATE INDEX passages_of_turn ON passages (turn);
CREATE INDEX passages_of_key ON passages (key) WHERE key IS NOT NULL;
CREATE VIRTUAL TABLE said_words USING fts5 (terms, tokenize = 'ascii');
CREATE VIRTUAL TABLE tool_words USING fts5 (terms, tokenize = 'ascii');

-- How far each of the agents' files was read. These three tables belong to this machine.
CREATE TABLE sources (
    path TEXT NOT NULL, imported INTEGER NOT NULL, stamp TEXT NOT NULL, cursor TEXT NOT NULL,
    passed_over INTEGER NOT NULL, skipped TEXT NOT NULL, PRIMARY KEY (path, imported)
) WITHOUT ROWID;
CREATE TABLE session_sources (session TEXT NOT NULL, path TEXT NOT NULL, PRIMARY KEY (session, path));
CREATE TABLE checkouts (root TEXT PRIMARY KEY) WITHOUT ROWID;
"""

SESSIONS = Part("sessions", (Migration("first tables", _TABLES),))
