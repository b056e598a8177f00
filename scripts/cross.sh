# shellcheck shell=bash
# Builds for another platform. Source this after scripts/tools.sh.

# need_debian FILE PACKAGE...: installs the packages, unless their FILE is there.
need_debian() {
    if [[ -e $1 ]]; then return; fi
    if ((EUID != 0)) || ! command -v apt-get >/dev/null; then
        echo "This needs Debian's packages ${*:2}." >&2
        return 1
    fi
    apt-get update -qq >&2
    DEBIAN_FRONTEND=noninteractive apt-get install -qqy --no-install-recommends -o DPkg::Lock::Timeout=600 "${@:2}" >/dev/null
}

# need_target TARGET LINKER: makes `cargo --target TARGET` work. Where rustup has not installed
# the target, its standard library is built from source, once.
need_target() {
    local target=$1 name version
    name=CARGO_TARGET_$(tr a-z- A-Z_ <<<"$target")
    export "${name}_LINKER=$2"
    if [[ -d $(rustc --print target-libdir --target "$target") ]]; then return; fi
    read -r _ version _ < <(rustc --version)
    need_conda rust-src "rust-src=$version"
    install_once "std-$target" "$version" build_std "$target"
    export "${name}_RUSTFLAGS=--sysroot $TOOLS/std-$target"
}

# A sysroot, and not -Zbuild-std on seqthink itself, which would rebuild the native build's macros.
build_std() {
    local root=$TOOLS/std-$1
    local crate=$root/empty libraries=$root/lib/rustlib/$1/lib
    mkdir -p "$libraries" &&
        cargo new -q --lib --vcs none "$crate" &&
        RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$TOOLS/rust-src/lib/rustlib/src/rust/library \
            CARGO_PROFILE_DEV_DEBUG=false CARGO_INCREMENTAL=0 \
            cargo build -q --manifest-path "$crate/Cargo.toml" --target-dir "$crate/target" \
            --target "$1" -Zbuild-std=std,panic_unwind,test &&
        cp "$crate/target/$1"/debug/deps/lib*.{rlib,rmeta} "$libraries" &&
        rm -rf "$crate"
}
