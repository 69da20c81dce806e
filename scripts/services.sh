#!/bin/sh
# Installs the servers that `npm run test:services` starts, as far as they are missing.
set -eu

prefix="${MILLRACE_SERVICES:-$HOME/.cache/millrace-services}"
PATH="$PATH:/usr/sbin:$prefix/bin"
for folder in /usr/lib/postgresql/*/bin; do PATH="$PATH:$folder"; done

has() { command -v "$1" >/dev/null; }

packages=''
has initdb || packages="$packages postgresql"
has mariadbd || packages="$packages mariadb-server"
if [ -n "$packages" ]; then
  has apt-get || { echo "install these with your system's package manager:$packages" >&2; exit 1; }
  as_root=''
  [ "$(id -u)" = 0 ] || as_root=sudo
  $as_root apt-get update -q
  # shellcheck disable=SC2086
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy $packages
fi

if ! has weed; then
  has micromamba || { echo 'install micromamba, or put "weed" from SeaweedFS on the PATH' >&2; exit 1; }
  micromamba create -qy -p "$prefix" -c conda-forge seaweedfs
fi
