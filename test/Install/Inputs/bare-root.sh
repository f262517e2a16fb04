#!/bin/sh
# Runs a command in the folder $1, as a root with only the C and C++ libraries.
set -eu
root=$1
shift
mkdir -p "$root/proc" "$root/tmp" "$root/dev"
touch "$root/dev/null"
ldd "$root/$1" | grep -oE '/[^ ]*/(ld-linux[^ /]*|lib(c|m|gcc_s|stdc\+\+)\.so[.0-9]*)' |
  xargs cp --parents --dereference --target-directory="$root"
export TMPDIR=/tmp
# shellcheck disable=SC2016 # The inner shell expands these.
exec unshare --map-root-user --mount sh -c \
  'mount --rbind /proc "$0/proc" && mount --bind /dev/null "$0/dev/null" && exec chroot "$0" "$@"' \
  "$root" "$@"
