-- Only a token made with --admin may remove chains.
ALTER TABLE tokens ADD COLUMN admin INTEGER NOT NULL DEFAULT 0;
