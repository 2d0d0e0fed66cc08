#!/bin/sh
# usage: set-up-wine.sh UV
# Puts a Windows Python with Tidelamp's dependencies, pytest and PyInstaller into .cache/wine (about 2 GB).
set -eu
uv=$1
here=$(dirname "$0")
cache=$(cd "$here/../.." && pwd)/.cache/wine
wine=$here/wine.sh
version=3.11

for program in wine micromamba ld; do
    command -v $program >/dev/null || { echo "$program is not installed; see docs/install.md" >&2; exit 1; }
done

rm -rf "$cache"
micromamba create --yes --quiet --prefix "$cache/python" --platform win-64 \
    --override-channels --channel conda-forge "python=$version"
rm -rf "${cache:?}/python/lib" # beside Lib, it would hide the standard library from Windows

"$here/new-prefix.sh" "$cache/prefix"
"$wine" python -m venv "Z:$cache/venv"
# Unlike pip, uv also reads each dependency's markers as Windows would.
"$uv" pip install --quiet --target "$cache/venv/Lib/site-packages" --link-mode copy --only-binary :all: \
    --python-platform x86_64-pc-windows-msvc --python-version $version \
    --requirements pyproject.toml --all-extras --group test --group freeze
