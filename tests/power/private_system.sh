#!/bin/sh
# Runs a command where the real logind and power-profiles-daemon can reach nothing of this machine:
# no hardware, no other process, no network, and no bus but the one that the command starts.
set -eu
need() { echo "This needs $1" >&2; exit 1; }
if [ "$1" != --inside ]; then
    [ -x /lib/systemd/systemd-logind ] && [ -x /usr/libexec/power-profiles-daemon ] &&
        [ -x /usr/bin/xfce4-power-manager ] && [ -x /usr/bin/lxqt-powermanagement ] &&
        command -v dbus-daemon >/dev/null && /usr/bin/python3 -c 'import dbusmock' 2>/dev/null ||
        need "packages: apt-get install dbus-daemon systemd power-profiles-daemon python3-dbusmock xfce4-power-manager lxqt-powermanagement"
    [ "$(id -u)" = 0 ] || need "root, for its own mounts: sudo make test-power"
    exec unshare --mount --pid --net --fork --kill-child --mount-proc "$0" --inside "$@"
fi
shift
[ $$ = 1 ] || need "to be started without --inside"
# An X server here cannot tell which displays are taken outside, so it gets a folder of its own.
[ -d /tmp/.X11-unix ] || mkdir -m 1777 /tmp/.X11-unix
for folder in /run /var/lib /sys /proc/acpi /tmp/.X11-unix; do mount -t tmpfs tmpfs $folder; done
mkdir -p /run/dev /run/dbus /run/systemd /sys/fs/cgroup /sys/class/power_supply /var/lib/power-profiles-daemon
mount -t cgroup2 -o ro cgroup2 /sys/fs/cgroup
for device in null zero urandom; do
    touch /run/dev/$device
    mount --bind /dev/$device /run/dev/$device
done
mount --rbind /run/dev /dev
TIDELAMP_PRIVATE_SYSTEM=1 "$@"
