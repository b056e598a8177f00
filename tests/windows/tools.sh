# shellcheck shell=bash
# A Windows compiler and Wine. Source this after scripts/cross.sh.

need_debian /usr/bin/x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32
need_debian /usr/bin/wine wine wine64
need_target x86_64-pc-windows-gnu x86_64-w64-mingw32-gcc

# Left on, these would offer to download .NET and a browser, and add to the user's desktop menu.
export WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe=' WINEDEBUG=-all
export WINEPREFIX=$TOOLS/wine LC_ALL=C.UTF-8 CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUNNER=wine

make_wine_prefix() {
    mkdir -p "$WINEPREFIX/home" &&
        HOME=$WINEPREFIX/home wineboot --init && wineserver --wait &&
        x86_64-w64-mingw32-gcc -shared "$ROOT/tests/windows/bcryptprimitives.c" \
            -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll"
}
install_once wine "$(wine --version)" make_wine_prefix
