-- Derived from entries. The rows of an older store are made from its marks of kinds 1 and 2.
CREATE TABLE findings (
    serial INTEGER PRIMARY KEY AUTOINCREMENT,
    id INTEGER NOT NULL,
    is_dead_end INTEGER NOT NULL,
    label TEXT NOT NULL,
    label_key INTEGER NOT NULL,
    place INTEGER NOT NULL,
    number INTEGER NOT NULL,
    at INTEGER NOT NULL,
    author TEXT NOT NULL,
    withdrawn_by INTEGER, -- a position
    project INTEGER NOT NULL
);
CREATE INDEX finding_ids ON findings (id);
CREATE INDEX finding_places ON findings (place);
CREATE INDEX finding_labels ON findings (label_key, project, is_dead_end);
CREATE INDEX project_findings ON findings (project, is_dead_end);

-- The hashed names of the files that a step with findings refers to.
CREATE TABLE finding_files (
    key INTEGER NOT NULL,
    place INTEGER NOT NULL,
    PRIMARY KEY (key, place)
) WITHOUT ROWID;
CREATE INDEX finding_file_places ON finding_files (place);

DROP INDEX dead_ends;
ALTER TABLE marks DROP COLUMN serial;
ALTER TABLE projects DROP COLUMN dead_ends;

-- Chains are ranked in the order of writing, so that a wrong clock hides none.
ALTER TABLE chains RENAME updated_at TO recency;
UPDATE chains SET recency = unixepoch() * 1000 WHERE recency > (unixepoch() + 1) * 1000;
