//! Access tokens for the HTTP server.
