-- The search index, derived from entries. A row's id is its posting. Each term is followed by `@`
-- and its project's key, so that a search reads nothing of other projects.
CREATE VIRTUAL TABLE search USING fts5 (
    terms,
    content = '',
    contentless_delete = 1,
    detail = none,
    tokenize = "ascii tokenchars '_@'"
);

-- How many of the project's entries the index has.
ALTER TABLE projects ADD COLUMN documents INTEGER NOT NULL DEFAULT 0;
