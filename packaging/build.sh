#!/usr/bin/env bash
# Build the wheel and the Linux bundle into dist/, from the last commit. On the way, run the demo outside the checkout
# from an install by git URL, from the wheel and from the bundle, and try each of the bundle's readers.
# MEPESD_BUILD names a folder to work in and keep, which saves the next build from installing the libraries again.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
trial=$(mktemp -d)
trap 'rm -rf "$trial"' EXIT
mkdir -p "${MEPESD_BUILD:=$trial/build}"
work=$(cd "$MEPESD_BUILD" && pwd)
bin=$work/venv/bin
cd "$trial"
unset PYTHONPATH NUMBA_CACHE_DIR
export MEPESD_DATA=$trial/data

fail() { echo "$1" >&2; exit 1; }
demo() {
    "$1" demo --case "$2.mepesd" --no-window >demo.log 2>&1 && grep '^3 of the 8 people are leads' demo.log || fail "$(cat demo.log)"
    echo "The demo runs from the $2. ($SECONDS s)"
}

[ -x "$bin/pip" ] || python3 -m venv "$work/venv"
"$bin/pip" uninstall --quiet --yes mepesd 2>/dev/null
# shellcheck disable=SC2086 # it may hold pip's options
"$bin/pip" install --quiet ${MEPESD_TORCH:-torch==2.13.0}
"$bin/pip" install --quiet "git+file://$root" pyinstaller

rm -f "$root"/dist/mepesd-*.whl
"$bin/pip" wheel --quiet --no-deps --wheel-dir "$root/dist" "git+file://$root"
(
    # numba's code, for each family of processors that this one can run. The bundle ships it.
    cache() { "$bin/python" -c "from mepesd_gui.execution.compiled_cache import *; $1" "$trial/compiled"; }
    mapfile -t settings < <(cache 'import sys; [print(*each, sep="=") for each in portable_settings(sys.argv[1]).items()]')
    export "${settings[@]}"
    for level in $(cache 'print(*processor_levels())'); do
        NUMBA_CPU_NAME=$level "$bin/python" -m mepesd_gui.workflows.warm_up
    done
    demo "$bin/mepesd" git-install
    "$bin/pip" install --quiet --no-deps --force-reinstall "$root"/dist/mepesd-*.whl
    demo "$bin/mepesd" wheel
)

"$bin/pyinstaller" --noconfirm --log-level ERROR --distpath "$root/dist" --workpath "$work/pyinstaller" "$root/packaging/mepesd.spec"
cp -r compiled "$root/dist/mepesd/_internal/mepesd-compiled"
cp "$root"/packaging/{install-desktop.sh,mepesd.desktop,mepesd-case.xml} "$root/resources/mepesd.svg" "$root/dist/mepesd/"
if find "$root/dist/mepesd" -name 'libx265*' -size +100k -o -name 'libreadline*' | grep .; then
    fail "The bundle must hold no library under the GPL."
fi

bundle=$root/dist/mepesd/mepesd
export XDG_CACHE_HOME=$trial/cache
[ "$("$bundle" --version)" = "$("$bin/mepesd" --version)" ] || fail "The bundle's source differs from the wheel's."
demo "$bundle" bundle
diff -rq compiled cache/numba/mepesd-* || fail "The bundle's first run had to compile."
"$bin/python" "$root/packaging/check_readers.py" "$bundle"
"$bundle" self-test 2>/dev/null
QT_QPA_PLATFORM=offscreen timeout --preserve-status 10 "$bundle" bundle.mepesd
echo "The bundle's window opens and closes. ($SECONDS s)"
