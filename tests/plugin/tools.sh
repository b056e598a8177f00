# shellcheck shell=bash
# An Extism host, and the plugin at $SEQTHINK_PLUGIN.

need_python extism extism==1.1.1
export SEQTHINK_PLUGIN=${CARGO_TARGET_DIR:-$ROOT/target}/wasm/seqthink.wasm
"$ROOT/packaging/build-plugin" "$SEQTHINK_PLUGIN"
