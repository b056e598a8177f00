-- Vectors for matching by meaning, derived from entries. All of these stay empty without a model.

-- One row: the model that made the vectors.
CREATE TABLE vector_model (
    name TEXT NOT NULL
);

-- A row holds a run of one chain's entries, from a place on. A query reads all of a project's
-- sketches and few vectors, so they are kept apart.
CREATE TABLE vectors (
    place INTEGER PRIMARY KEY,
    vectors BLOB NOT NULL
);
CREATE TABLE sketches (
    place INTEGER PRIMARY KEY,
    sketches BLOB NOT NULL
);

-- The chains that may lack vectors, and when a process took each in hand.
CREATE TABLE unembedded (
    chain INTEGER PRIMARY KEY,
    claimed_at INTEGER
);
