#!/usr/bin/env bash
# Run the command-line tests on Windows Python under Wine, and compare its scores with this machine's.
#
#   benchmarks/wine.sh FOLDER [pytest arguments]
#
# FOLDER keeps the Windows installation, about 2 GB, between runs. Needs micromamba, MEPESD's own Python first on
# PATH, and Debian's wine, wine64 and binutils-mingw-w64-x86-64. Qt does not start under Wine 8.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
mkdir -p "$1"
work=$(cd "$1" && pwd)
shift
windows=$work/python
site=$windows/Lib/site-packages

install() { # the versions that are installed here, but for Windows
  python -m pip install --quiet --disable-pip-version-check --no-compile --platform win_amd64 --python-version 3.11 \
    --only-binary :all: --target "$site" --constraint "$work/versions.txt" "$@"
}

if [[ ! -e $work/ready ]]; then
  micromamba create --yes --quiet --prefix "$windows" --platform win-64 --channel conda-forge python=3.11
  python -m pip list --format freeze | sed 's/+cpu//' >"$work/versions.txt"
  python -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer)["project"]["dependencies"], sep="\n")' \
    <"$root/pyproject.toml" | grep -viE '^(torch|pyside6|pyqtgraph|qtawesome)' >"$work/needed.txt"
  # pip would judge torch's and pytest's needs by Linux, so they are named here.
  install --requirement "$work/needed.txt" pytest hypothesis pypdf colorama \
    filelock fsspec jinja2 networkx sympy typing-extensions
  install --no-deps torch
  # safetensors and typst ask for a function that Wine 8 has under another name.
  printf 'LIBRARY bcryptprimitives.dll\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/forward.def"
  x86_64-w64-mingw32-ld --shared --entry 0 -o "$windows/bcryptprimitives.dll" "$work/forward.def"
  touch "$work/ready"
fi
ln -sfn "$root/mepesd_gui" "$site/mepesd_gui"
ln -sfn "$root/models" "$site/mepesd_models"
ln -sfn "$root/resources" "$site/mepesd_resources"

under_wine() {
  env -u PYTHONPATH LC_ALL=C.UTF-8 WINEPREFIX="$work/prefix" WINEDEBUG=-all WINEPATH="Z:$windows/Library/bin" \
    WINEDLLOVERRIDES='ucrtbase=n,b;mscoree,mshtml=' KMP_AFFINITY=disabled NUMBA_CACHE_DIR="Z:$work/numba" \
    wine "$@" </dev/null 2>&1 | cat # Python needs pipes for its standard streams here
}

# A temporary folder that no single code page can spell: libjpeg opens files by a narrow name.
mkdir -p "$work/Иван王"
for name in TEMP TMP; do
  under_wine reg add 'HKCU\Environment' /f /v "$name" /d "Z:${work//\//\\}\\Иван王" >/dev/null
done
WINEPREFIX=$work/prefix wineserver --wait # the next one starts with the new environment

cd "$root"
rm -rf "$work/scores"
python -m benchmarks same_scores make "$work/scores"
under_wine "$windows/python.exe" -m benchmarks same_scores compare "Z:$work/scores"
(($#)) || set -- tests/test_{commands,files,scan,chats,archives,layouts,people,machines}.py
under_wine "$windows/python.exe" -m pytest -q -p no:cacheprovider "$@"
