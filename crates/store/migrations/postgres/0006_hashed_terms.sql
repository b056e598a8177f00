-- The index now holds a hash of each term, so every entry is indexed again.
TRUNCATE seqthink.search, seqthink.documents;
INSERT INTO seqthink.unindexed SELECT place FROM seqthink.entries ON CONFLICT DO NOTHING;
