-- Names and labels are bytea, because text cannot hold a NUL, and are indexed by their hash where
-- they may be too long for an index. Entries and heads are JSON, kept as text so that they come
-- back byte for byte.

-- One row. Every release reads it first, so its columns never change.
CREATE TABLE seqthink.store (
    version bigint NOT NULL,
    id uuid NOT NULL DEFAULT gen_random_uuid()
);
INSERT INTO seqthink.store (version) VALUES (0);

CREATE TABLE seqthink.projects (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    id bytea NOT NULL,
    label bytea NOT NULL,
    dead_ends bigint NOT NULL DEFAULT 0 -- the last serial given out
);
CREATE UNIQUE INDEX project_ids ON seqthink.projects (sha256(id));

CREATE TABLE seqthink.chains (
    key bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    project bigint NOT NULL,
    updated_at bigint NOT NULL DEFAULT 0,
    -- About a minute. Indexed in place of the time, so that most steps change no index here.
    period bigint GENERATED ALWAYS AS (updated_at >> 16) STORED,
    id text COLLATE "C" NOT NULL UNIQUE,
    name bytea,
    continues text,
    head text NOT NULL
) WITH (fillfactor = 70);
CREATE UNIQUE INDEX chain_names ON seqthink.chains (sha256(name), project) WHERE name IS NOT NULL;
CREATE INDEX recent_in_project ON seqthink.chains (project, period);
CREATE INDEX recent_chains ON seqthink.chains (period);

-- A place packs a chain's key and, in its low 20 bits, a position.
CREATE TABLE seqthink.entries (
    place bigint PRIMARY KEY,
    number bigint, -- steps only
    entry text NOT NULL
);
-- Only the steps whose number is not their position: the others are found by place.
CREATE INDEX numbers ON seqthink.entries (number, place) WHERE number <> place & 1048575;

CREATE TABLE seqthink.marks (
    kind bigint NOT NULL,
    subject bigint NOT NULL, -- a place
    place bigint NOT NULL,
    project bigint NOT NULL,
    at bigint NOT NULL,
    number bigint,
    serial bigint, -- dead ends only
    label bytea NOT NULL,
    PRIMARY KEY (kind, subject, place)
);
CREATE INDEX project_marks ON seqthink.marks (project, kind, at, place);
CREATE INDEX dead_ends ON seqthink.marks (project, serial) WHERE serial IS NOT NULL;
CREATE INDEX artifacts ON seqthink.marks (label) WHERE kind IN (6, 7);

-- The planner's samples would keep text that `rm` removed.
ALTER TABLE seqthink.chains ALTER name SET STATISTICS 0, ALTER head SET STATISTICS 0;
ALTER TABLE seqthink.entries ALTER entry SET STATISTICS 0;
ALTER TABLE seqthink.marks ALTER label SET STATISTICS 0;
