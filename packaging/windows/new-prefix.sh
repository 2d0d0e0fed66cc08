#!/bin/sh
# usage: new-prefix.sh DIR
# Makes DIR a Windows 10 for Wine, with a taskbar and the two parts that Windows has and Wine 8 lacks.
set -eu
here=$(dirname "$0")
export WINEPREFIX="$1"
system=$WINEPREFIX/drive_c/windows/system32
unset DISPLAY

"$here/wine.sh" wineboot --init >/dev/null
"$here/wine.sh" winecfg -v win10

# Every program shares one desktop that has a taskbar, including those that a login starts.
"$here/wine.sh" reg add 'HKCU\Software\Wine\Explorer' /v Desktop /d shell /f >/dev/null
"$here/wine.sh" reg add 'HKCU\Software\Wine\Explorer\Desktops' /v shell /d 1024x768 /f >/dev/null

# NumPy needs the complex arithmetic of Microsoft's own C runtime.
cp "$here/../../.cache/wine/python/ucrtbase.dll" "$system"
"$here/wine.sh" reg add 'HKCU\Software\Wine\DllOverrides' /v ucrtbase /d native,builtin /f >/dev/null

# Modules written in Rust (ast-grep, pydantic) ask this library for random bytes.
test -e "$system/bcryptprimitives.dll" ||
    ld -m i386pep --shared --entry 0 -o "$system/bcryptprimitives.dll" "$here/bcryptprimitives.def"
wineserver --wait
