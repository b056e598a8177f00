//! `seqthink doctor`.
