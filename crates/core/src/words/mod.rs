//! Turns text into comparable terms.
