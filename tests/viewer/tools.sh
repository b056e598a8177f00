# shellcheck shell=bash
# A browser and its driver, for the viewer's tests and its benchmark. CHROMIUM names the browser.

# Newer drivers send a command that no released Firefox knows.
need_npm viewer-npm playwright-core@1.66.1 playwright-bidi@npm:playwright-core@1.60.0 mermaid@13.0.0

if [[ -z ${CHROMIUM:-} ]]; then
    if ! command -v chromium >/dev/null; then
        if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
            echo "This needs Chromium. Put chromium on PATH, or set CHROMIUM to a browser's path." >&2
            exit 1
        fi
        apt-get update -qq >&2
        DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends chromium fonts-liberation fonts-dejavu-core >&2
    fi
    CHROMIUM=$(command -v chromium)
fi
export CHROMIUM
