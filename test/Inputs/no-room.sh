#!/usr/bin/env bash
# Runs a command that can write nothing to a file, as on a full disk. Its own
# output goes through a pipe, which the limit spares.
set -o pipefail
(
  trap '' XFSZ
  ulimit -f 0
  exec "$@"
) 2>&1 | cat
