//! The few lines that a new conversation is told unasked.
