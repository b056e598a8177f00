# shellcheck shell=bash
# The pinned hosts, in $TOOLS/hosts.
need_npm hosts @oh-my-pi/pi-coding-agent@18.2.3 bun@1.5.0 @anthropic-ai/claude-code@2.1.358 \
    @openai/codex@0.177.4 @google/gemini-cli@0.72.0 opencode-ai@1.19.5
