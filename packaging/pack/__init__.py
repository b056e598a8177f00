"""Builds seqthink once, and packs it for each way of installing it."""
