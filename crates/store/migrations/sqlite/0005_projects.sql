-- What belongs to each project: working copies as they were last seen, and old project ids.
CREATE TABLE members (
    key TEXT PRIMARY KEY,
    project TEXT NOT NULL, -- an id
    repository TEXT,
    remote TEXT,
    first_commit TEXT,
    path TEXT,
    settled_remotes TEXT NOT NULL DEFAULT '' -- one on each line
) WITHOUT ROWID;
CREATE INDEX member_projects ON members (project);
CREATE INDEX member_repositories ON members (repository);
CREATE INDEX member_remotes ON members (remote);
CREATE INDEX member_commits ON members (first_commit);

-- Lets each folder find the project that release 0.1.0 gave it.
INSERT INTO members (key, project)
SELECT '0.1.0:' || id, id FROM (SELECT id FROM projects UNION SELECT project FROM tokens);

-- The stamp of the working copy in which the chain began.
ALTER TABLE chains ADD COLUMN origin TEXT;
