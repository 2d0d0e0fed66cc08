#!/usr/bin/env bash
# usage: wine.sh PROGRAM ARGUMENT...
# Runs a Windows program in the Wine that set-up-wine.sh prepares. `python` is that set-up's Python.
set -eu
cache=$(cd "$(dirname "$0")/../.." && pwd)/.cache/wine
export WINEPREFIX="${WINEPREFIX:-$cache/prefix}" WINEDEBUG=-all LC_ALL=C.UTF-8
export WINEPATH="Z:$cache/venv/Scripts;Z:$cache/python;Z:$cache/python/Library/bin"
# No .NET and no browser engine, which Wine would offer to download; no entries in the host's menus.
export WINEDLLOVERRIDES="mscoree,mshtml,winemenubuilder.exe="
# Windows Python cannot start when a standard stream is a plain file, so all three are pipes. Wine's
# services inherit them and may stay, so this waits for the program and not for the end of its output.
: | wine "$@" > >(cat) 2>&1
