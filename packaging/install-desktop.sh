#!/usr/bin/env bash
# Run from the bundle's folder: adds MEPESD to this user's application menu, and opens .mepesd files with it.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
share=${XDG_DATA_HOME:-$HOME/.local/share}
mkdir -p "$share"/{applications,mime/packages,icons/hicolor/scalable/apps}
entry=$(<"$here/mepesd.desktop")
printf '%s\n' "${entry/Exec=mepesd/"Exec=\"$here/mepesd\""}" >"$share/applications/mepesd.desktop"
cp "$here/mepesd-case.xml" "$share/mime/packages/"
cp "$here/mepesd.svg" "$share/icons/hicolor/scalable/apps/"
if command -v update-mime-database >/dev/null; then update-mime-database "$share/mime"; fi
if command -v update-desktop-database >/dev/null; then update-desktop-database "$share/applications"; fi
