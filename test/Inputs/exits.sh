#!/bin/sh
# Runs a command, and fails unless that exits with the status given first.
expected=$1
shift
"$@"
status=$?
[ "$status" -eq "$expected" ] && exit 0
echo "exit status $status, and not $expected" >&2
exit 1
