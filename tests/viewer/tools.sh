# shellcheck shell=bash
# A browser and its driver, for the viewer's tests and its benchmark. CHROMIUM names the browser.

need_npm viewer-npm playwright-core@1.66.1 mermaid@13.0.0

# find_browser COMMAND VARIABLE: prints the path of a browser, which root installs from Debian.
find_browser() {
    if ! command -v "$1" >/dev/null; then
        if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
            echo "This needs $1. Put it on PATH, or set $2 to a browser's path." >&2
            return 1
        fi
        apt-get update -qq >&2
        DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends "$1" \
            fonts-liberation fonts-dejavu-core >&2
    fi
    command -v "$1"
}

CHROMIUM=${CHROMIUM:-$(find_browser chromium CHROMIUM)}
export CHROMIUM
