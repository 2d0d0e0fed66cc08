#!/bin/sh
# usage: scratch-system.sh COMMAND...
# COMMAND sees this machine, but what it changes in /usr, /var and /etc goes to a layer that is then
# thrown away. So a test can use the real dpkg, and a failed one leaves nothing installed. Needs root.
set -eu
[ "$(id -u)" = 0 ] || exec sudo --preserve-env "$0" "$@"
layer=$(mktemp -d)
trap 'rm -rf "$layer"' EXIT
export TIDELAMP_TEST_LAYER="$layer"
# shellcheck disable=SC2016
unshare --mount sh -ec '
    for top in usr var etc; do
        mkdir "$0/$top" "$0/$top.work"
        mount -t overlay -o "lowerdir=/$top,upperdir=$0/$top,workdir=$0/$top.work" overlay "/$top"
    done
    exec "$@"' "$layer" "$@"
