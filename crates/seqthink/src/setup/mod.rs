//! Registers seqthink in each host's configuration.
