-- Vectors for matching by meaning, derived from entries. All of these stay empty without a model.

-- One row: the model that made the vectors.
CREATE TABLE seqthink.vector_model (
    name text PRIMARY KEY
);

-- A row holds a run of one chain's entries, from a place on. A query reads all of a project's
-- sketches and few vectors, so the vectors are moved out of the row.
CREATE TABLE seqthink.vectors (
    place bigint PRIMARY KEY,
    sketches bytea NOT NULL,
    vectors bytea NOT NULL
);
ALTER TABLE seqthink.vectors ALTER sketches SET STORAGE PLAIN, ALTER vectors SET STORAGE EXTERNAL,
    ALTER sketches SET STATISTICS 0, ALTER vectors SET STATISTICS 0;

-- The chains that may lack vectors, and when a process took each in hand.
CREATE TABLE seqthink.unembedded (
    chain bigint PRIMARY KEY,
    claimed_at bigint
) WITH (vacuum_truncate = false);
