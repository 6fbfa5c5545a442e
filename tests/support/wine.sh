#!/usr/bin/env bash
# Runs Windows programs under Wine, in a prefix that belongs to the build folder.
# Source it for the functions, or run it: wine.sh start | stop | run PROGRAM [ARG...]

export PROCWAKE_BUILD_DIR=${PROCWAKE_BUILD_DIR:-$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd)/build-windows}
export WINEPREFIX=$PROCWAKE_BUILD_DIR/wine
export WINEDEBUG=${WINEDEBUG:--all}
export WINEDLLOVERRIDES="mscoree,mshtml=;winedbg.exe=d;winemenubuilder.exe=d"
# Wine converts file names and arguments by the locale.
export LC_ALL=C.UTF-8

# Debian's Wine has no preloader to reserve Windows' fixed addresses. So about one start in 5,000 fails, when Linux has
# put the heap at one of them. The setting that prevents it is inherited, and a container may not allow it.
wine_loader=(wine)
if setarch --addr-no-randomize true 2>/dev/null; then wine_loader=(setarch --addr-no-randomize wine); fi

# Wine's background processes keep the streams of whoever starts them, which would hold a pipe open until they end.
# So they are started here, with none. The server refuses to start twice, and leaves a minute after its last program.
wine_start() {
    mkdir -p "$WINEPREFIX"
    # shellcheck disable=SC2016 # the inner shell expands it
    flock --close "$WINEPREFIX.lock" sh -c 'if wineserver -p60; then timeout 300 "$@" wineboot; fi' - \
        "${wine_loader[@]}" </dev/null &>/dev/null
}

wine_stop() {
    wineserver -k </dev/null &>/dev/null
    wineserver -w </dev/null &>/dev/null
    return 0
}

# wine_run PROGRAM [ARG...]: gives up after WINE_TIMEOUT seconds.
wine_run() {
    wine_start || echo "Wine did not start in $WINEPREFIX" >&2
    timeout --foreground "${WINE_TIMEOUT:-300}" "${wine_loader[@]}" "$@"
}

# wine_path PATH: the name that a Windows program has for it.
wine_path() {
    local path
    path=$(realpath -m "$1")
    echo "Z:${path//\//\\}"
}

if [[ ${BASH_SOURCE[0]} == "$0" ]]; then
    "wine_${1:?start, stop or run}" "${@:2}"
fi
