#!/bin/bash
# usage: desktop-xembed.sh COMMAND...   trayer, which speaks XEmbed and nothing else.
# shellcheck source=desktop-common.sh
. "$(dirname "$0")/desktop-common.sh"
export XDG_CURRENT_DESKTOP=i3 TRAY_X=14 TRAY_Y=16
start_x; start_buses
start xfwm4 --compositor=off --sm-client-disable
await sh -c 'xprop -root _NET_SUPPORTING_WM_CHECK | grep -q "window id"'
start_panel trayer --edge top --align left --widthtype pixel --width 200 --height 32
start_dunst
await xdotool search --onlyvisible --class trayer
run "$@"
