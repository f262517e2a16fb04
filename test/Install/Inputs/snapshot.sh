#!/bin/sh
# Usage: snapshot.sh CHECKOUT FOLDER
# Makes a repository whose branch `main` is the working tree, edits included.
set -eu
git init --quiet --initial-branch=main "$2"
cd "$2"
git --work-tree="$1" add --all
git -c user.name=test -c user.email=test@example.invalid commit --quiet -m Snapshot
