#!/bin/sh
# Usage: errors.sh <dead_oil>
# Each kind of error reaches the user as a message and an exit status.
set -eu

program=$1
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

# expect <status> <part of the message> [argument]...
expect() {
  wanted=$1
  message=$2
  shift 2
  status=0
  "$program" "$@" >/dev/null 2>"$folder/errors" || status=$?
  if [ $status -ne "$wanted" ] || ! grep -qF -e "$message" "$folder/errors"; then
    echo "dead_oil $*: expected status $wanted and '$message', but got $status and:"
    cat "$folder/errors"
    exit 1
  fi
}

expect 2 "--cells takes a whole number" --cells many
expect 1 "$folder/missing" --tables "$folder/missing"
expect 1 "$folder/pvdo.txt" --tables "$folder"
printf '1e6 1.2 1e-3\n2e6 1.1\n' >"$folder/pvdo.txt"
expect 1 "pvdo.txt:2: expected 3 numbers" --tables "$folder"

# The rest needs a device, so without one this ends the test as skipped.
"$program" --cells 1 >/dev/null
expect 1 "out.csv: cannot be written" --cells 1 --csv "$folder/missing/out.csv"
if [ -c /dev/full ]; then
  expect 1 "/dev/full: cannot be written" --cells 1 --csv /dev/full
fi
