# shellcheck shell=bash
# Installs pinned tools under $TOOLS, once each. Sourced by the other scripts.

ROOT=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
export ROOT
export TOOLS=${TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/seqthink-tools}
mkdir -p "$TOOLS"

# install_once NAME PINS COMMAND...: runs the command in a fresh $TOOLS/NAME unless it has
# already succeeded there with the same pins.
install_once() {
    local folder=$TOOLS/$1 pins=$2
    shift 2
    (
        flock 9
        if [[ "$(cat "$folder.pins" 2>/dev/null)" != "$pins" || ! -d $folder ]]; then
            echo "Installing $folder" >&2
            rm -rf "$folder" "$folder.pins"
            "$@" >&2 9>&- || exit
            printf '%s' "$pins" >"$folder.pins"
        fi
    ) 9>"$folder.lock"
}

# need_conda NAME PACKAGE=VERSION...: conda-forge programs in $TOOLS/NAME/bin.
need_conda() {
    local name=$1
    shift
    command -v micromamba >/dev/null || {
        echo "This needs micromamba, to install $*. See https://mamba.readthedocs.io" >&2
        return 1
    }
    install_once "$name" "$*" micromamba create -qy -p "$TOOLS/$name" --override-channels -c conda-forge "$@"
}

# Puts the pinned Node.js first on PATH.
need_node() {
    need_conda node nodejs=26.10.0
    PATH=$TOOLS/node/bin:$PATH
}

# need_npm NAME PACKAGE@VERSION...: packages in $TOOLS/NAME/node_modules, with no install scripts.
need_npm() {
    local name=$1
    shift
    need_node
    install_once "$name" "$*" npm install --prefix "$TOOLS/$name" --ignore-scripts --no-audit --no-fund --loglevel error "$@"
}

# need_python NAME PACKAGE==VERSION...: a virtual environment in $TOOLS/NAME.
need_python() {
    local name=$1
    shift
    install_once "$name" "$*" make_venv "$TOOLS/$name" "$@"
}

make_venv() {
    python3 -m venv "$1" && "$1/bin/pip" install -q "${@:2}"
}

# Builds the debug binary, and sets SEQTHINK_BINARY to its path.
need_binary() {
    cargo build -q --locked --manifest-path "$ROOT/Cargo.toml"
    export SEQTHINK_BINARY=${CARGO_TARGET_DIR:-$ROOT/target}/debug/seqthink
}

# The official MCP clients: TypeScript in $TOOLS/mcp-npm, Python in $TOOLS/mcp-python.
need_mcp_clients() {
    need_npm mcp-npm @modelcontextprotocol/sdk@1.32.3 @modelcontextprotocol/inspector@2.19.0
    need_python mcp-python mcp==2.4.1
}
