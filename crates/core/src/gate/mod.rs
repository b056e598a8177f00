//! The think-first gate.
