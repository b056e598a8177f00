//! `seqthink serve` and `seqthink token`.

mod agent;
mod faults;
mod guards;
mod protocol;
mod replica;
mod running;
mod tokens;
