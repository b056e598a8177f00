//! `seqthink serve` and `seqthink token`.

mod agent;
mod faults;
mod guards;
mod protocol;
mod remote;
mod replica;
mod running;
mod tokens;

pub use self::agent::Agent;
pub use self::replica::{Replica, token};
