//! Each agent host's hook contract.
