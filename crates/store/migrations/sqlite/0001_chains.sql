CREATE TABLE projects (
    key INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    label TEXT NOT NULL,
    dead_ends INTEGER NOT NULL DEFAULT 0 -- the last serial given out
);

CREATE TABLE chains (
    key INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    project INTEGER NOT NULL,
    name TEXT,
    continues TEXT,
    updated_at INTEGER NOT NULL,
    head TEXT NOT NULL
);
CREATE UNIQUE INDEX chain_names ON chains (project, name) WHERE name IS NOT NULL;
CREATE INDEX recent_chains ON chains (project, updated_at);

-- A place packs a chain's key and a position, so a chain's entries lie together and in order.
CREATE TABLE entries (
    place INTEGER PRIMARY KEY,
    entry TEXT NOT NULL
);

-- Only the steps whose number is not their position: the others are found by place.
CREATE TABLE numbers (
    chain INTEGER NOT NULL,
    number INTEGER NOT NULL,
    position INTEGER NOT NULL,
    PRIMARY KEY (chain, number, position)
) WITHOUT ROWID;

CREATE TABLE marks (
    kind INTEGER NOT NULL,
    subject INTEGER NOT NULL, -- a place
    place INTEGER NOT NULL,
    project INTEGER NOT NULL,
    at INTEGER NOT NULL,
    number INTEGER,
    serial INTEGER, -- dead ends only
    label TEXT NOT NULL,
    PRIMARY KEY (kind, subject, place)
) WITHOUT ROWID;
-- Without tool outcomes, which are only looked up by their step.
CREATE INDEX project_marks ON marks (project, kind, at, place) WHERE kind != 5;
CREATE INDEX dead_ends ON marks (project, serial, label) WHERE serial IS NOT NULL;
CREATE INDEX artifacts ON marks (kind, label) WHERE kind IN (6, 7);

-- The first entry of each chain that the search index lacks.
CREATE TABLE unindexed (
    chain INTEGER PRIMARY KEY,
    position INTEGER NOT NULL
);
