#!/bin/sh
# Usage: baseline.sh <dead_oil> [GEOS data]
# Compares what the device computes from GEOS's tables with the 300 figures that GEOS itself gives.
set -eu

if [ -z "${2:-}" ]; then
  echo "Skipped: FERRY_GEOS_DATA is not set."
  exit 77
fi
csv=$(mktemp)
trap 'rm -f "$csv"' EXIT
"$1" --tables "$2/dead-oil" --cells 1000 --csv "$csv"

# The baseline has the pressure in column 2, and the densities and viscosities in columns 9 to 14.
awk -v csv="$csv" '
  function agrees(found, wanted) {
    if (found ~ /^[0-9]/ && found - wanted <= 1e-4 * wanted && wanted - found <= 1e-4 * wanted) return 1
    print "At " $2 " Pa, found " found " instead of " wanted
    return 0
  }
  BEGIN { getline header < csv }
  /^#/ || NF == 0 { next }
  {
    if ((getline line < csv) <= 0 || split(line, row, ",") != 7 || !agrees(row[1], $2)) next
    for (k = 2; k <= 7; ++k) matched += agrees(row[k], $(k + 7))
  }
  END {
    print matched + 0 " of 300 figures match."
    exit (matched != 300 || (getline line < csv) > 0)
  }' "$2/dead-oil/baseline.txt"
