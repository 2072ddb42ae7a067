#!/usr/bin/env bash
# Installs what the build needs, builds into build/, and runs "rdmascope ARGS".
# With no arguments it measures this machine: in the window, or as a table where there is no display.
set -euo pipefail
source=$(dirname "$(readlink -f "$0")")/..

# Only rdmascope's own results go to stdout.
(
  cd "$source"
  installers/dependencies.sh build
  cmake --preset release --log-level=WARNING >/dev/null
  cmake --build --preset release --target programs
) >&2

if (($#)); then
  exec "$source/build/bin/rdmascope" "$@"
elif [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} ]]; then
  exec "$source/build/bin/rdmascope-gui" --try
else
  exec "$source/build/bin/rdmascope" run
fi
