-- The branches that no longer fit in their chain's head, as JSON.
CREATE TABLE seqthink.branches (
    chain bigint NOT NULL,
    id bytea NOT NULL,
    branch text NOT NULL,
    PRIMARY KEY (chain, id)
);
-- The planner's samples would keep text that `rm` removed.
ALTER TABLE seqthink.branches ALTER id SET STATISTICS 0, ALTER branch SET STATISTICS 0;
