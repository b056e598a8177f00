-- The branches that no longer fit in their chain's head, as JSON.
CREATE TABLE branches (
    chain INTEGER NOT NULL,
    id TEXT NOT NULL,
    branch TEXT NOT NULL,
    PRIMARY KEY (chain, id)
) STRICT, WITHOUT ROWID;
