# shellcheck shell=bash
need_npm upstream @modelcontextprotocol/server-filesystem@2026.8.31
