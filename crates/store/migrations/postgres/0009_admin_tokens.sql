-- Only a token made with --admin may remove chains.
ALTER TABLE seqthink.tokens ADD COLUMN admin boolean NOT NULL DEFAULT false;
