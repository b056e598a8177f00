-- Access tokens for the HTTP server. Only the hash of a secret is kept.
CREATE TABLE seqthink.tokens (
    hash bytea PRIMARY KEY,
    id bytea NOT NULL UNIQUE,
    project bytea NOT NULL,
    label bytea NOT NULL,
    agent bytea,
    read_only boolean NOT NULL,
    created_at bigint NOT NULL
);
