//! Chains drawn and written for people.
