-- The index now holds a hash of each term, so every entry is indexed again.
INSERT INTO search (search) VALUES ('delete-all');
UPDATE projects SET documents = 0;
INSERT OR REPLACE INTO unindexed SELECT key, 1 FROM chains;

-- Wiping that has yet to finish. 'log' is emptying the write-ahead log. 'free space' is rewriting
-- the file, once, because earlier formats left old copies of rows there.
CREATE TABLE wipes (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    task TEXT NOT NULL
);
INSERT INTO wipes (task) SELECT 'free space' FROM projects LIMIT 1;
