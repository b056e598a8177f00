-- What belongs to each project: working copies as they were last seen, and old project ids.
CREATE TABLE seqthink.members (
    key bytea NOT NULL,
    project bytea NOT NULL, -- an id
    repository bytea,
    remote bytea,
    first_commit bytea,
    path bytea,
    settled_remotes bytea NOT NULL DEFAULT '' -- one on each line
);
CREATE UNIQUE INDEX member_keys ON seqthink.members (sha256(key));
CREATE INDEX member_projects ON seqthink.members (sha256(project));
CREATE INDEX member_repositories ON seqthink.members (sha256(repository));
CREATE INDEX member_remotes ON seqthink.members (sha256(remote));
CREATE INDEX member_commits ON seqthink.members (sha256(first_commit));

-- Lets each folder find the project that release 0.1.0 gave it.
INSERT INTO seqthink.members (key, project)
SELECT '0.1.0:'::bytea || id, id
FROM (SELECT id FROM seqthink.projects UNION SELECT project FROM seqthink.tokens) released;

-- The stamp of the working copy in which the chain began.
ALTER TABLE seqthink.chains ADD COLUMN origin bytea;
