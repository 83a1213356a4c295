#!/usr/bin/env bash
# Train the paper's variants at one small, equal budget, and measure each:  benchmarks/variants.sh DATA WORK
set -euo pipefail
data=$1 work=$2
train() { mepesd train "$data/bows2/train" --workers 1 --models shipped --out "$work/$1" "${@:2}" 2>/dev/null | sed -n 1p; }

while read -r name options; do
  echo "## $name"
  # shellcheck disable=SC2086
  train "$name" --part extractor --steps 120 --limit 200 $options
  mepesd evaluate "$data/bows2/test" --limit 100 --workers 1 --models "$work/$name" --out "$work/$name-results" \
    --detector extractor --rankings pooled vote --suites payloads --payloads 0.4 2>/dev/null | grep first
done <<'VARIANTS'
MEPESD-EEP
MEPESD-TEP --maps true
MEPESD-NEP --maps none
SEPESD --fusions 1
sum --combine sum
MEPESD-Xu --backbone xunet
XuNet --backbone xunet --maps none
VARIANTS

for option in "" --no-normalisation; do
  echo "## estimator $option"
  train "estimator$option" --part estimator --steps 120 --limit 200 $option
done
