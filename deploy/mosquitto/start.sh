#!/bin/sh
# Runs Mosquitto, and has it reload whenever the web service rewrites the keys' logins.
set -eu
config=${CONFIG:-/mosquitto/config} logins=${LOGINS:-/logins} work=${WORK:-/tmp/mosquitto}
umask 077
mkdir -p "$work"

# Copies, because Mosquitto takes one file of each kind and wants to own it.
assemble() {
  read -r loaded <"$logins/version"
  cat "$logins"/*.passwords >"$work/passwords"
  cat "$config/services.acl" "$logins/keys.acl" >"$work/acl"
}

assemble
mosquitto -c "$config/mosquitto.conf" &
broker=$!
trap 'kill "$broker"; wait "$broker"; exit 0' TERM INT
while kill -0 "$broker" 2>/dev/null; do
  sleep 1
  read -r version <"$logins/version"
  if [ "$version" != "$loaded" ]; then
    assemble
    kill -HUP "$broker"
  fi
done
exit 1
