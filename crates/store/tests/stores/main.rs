//! One suite for every store. The tests that need PostgreSQL run from tests/postgres/run.
#![cfg(test)]

mod edges;
mod growth;
mod locations;
mod model;
mod projects;
mod search;
mod server;
mod support;
mod tokens;
mod transactions;
mod vectors;
mod wipe;
mod writers;
