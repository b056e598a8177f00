-- The search index, derived from entries. Each term is followed by `@` and its project's key, so
-- that a search reads nothing of other projects.
CREATE TABLE seqthink.search (
    posting bigint PRIMARY KEY,
    terms text[] COLLATE "C" NOT NULL
);
-- Each term of a query reads the whole pending list, so that is kept short.
CREATE INDEX terms ON seqthink.search USING gin (terms) WITH (gin_pending_list_limit = 256);
ALTER TABLE seqthink.search ALTER terms SET STATISTICS 0;

-- How many of each project's entries the index has. Apart from projects, whose rows writers lock.
CREATE TABLE seqthink.documents (
    project bigint PRIMARY KEY,
    count bigint NOT NULL
);

-- The entries that the index lacks. Shrinking the file would lock writers out.
CREATE TABLE seqthink.unindexed (
    place bigint PRIMARY KEY
) WITH (vacuum_truncate = false);
