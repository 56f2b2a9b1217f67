#!/bin/sh
# Photosite in one file. The program follows this script, and is unpacked at the first start.
set -eu
builds="${XDG_CACHE_HOME:-$HOME/.cache}/photosite-program"
build="$builds/@BUILD@"
if [ ! -x "$build/photosite" ]; then
    mkdir -p "$builds"
    exec 8<"$builds"
    flock 8 # A second click waits for the first.
    if [ ! -x "$build/photosite" ]; then
        for earlier in "$builds"/*/; do
            [ ! -d "$earlier" ] || flock -n "$earlier" rm -rf "$earlier" || : # It is kept while it runs.
        done
        mkdir "$build.partial"
        if ! tail -c @BYTES@ "$0" | tar -xz --no-same-owner -C "$build.partial"; then
            rm -rf "$build.partial"
            echo "photosite: $0 cannot be unpacked: it is cut short, or $builds is full" >&2
            exit 1
        fi
        mv -T "$build.partial" "$build"
    fi
    exec 8<&-
fi
exec 9<"$build"
flock -s 9
exec "$build/photosite" "$@"
