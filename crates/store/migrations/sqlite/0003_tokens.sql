-- Access tokens for the HTTP server. Only the hash of a secret is kept.
CREATE TABLE tokens (
    hash BLOB PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    project TEXT NOT NULL,
    label TEXT NOT NULL,
    agent TEXT,
    read_only INTEGER NOT NULL,
    created_at INTEGER NOT NULL
) WITHOUT ROWID;
