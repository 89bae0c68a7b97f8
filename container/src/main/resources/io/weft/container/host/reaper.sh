#!/bin/sh
# Waits for standard input to close, then kills each process whose environment holds the entry $1.
read -r _
for _ in 1 2 3 4 5 6 7 8 9 10; do
  # A process may fork between the search and the kill, so look until none is found.
  marked=$(printf '%s\n' /proc/[0-9]*/environ | xargs grep -lszxF -e "$1" | cut -d/ -f3)
  [ -n "$marked" ] || exit 0
  for pid in $marked; do
    kill -9 "$pid" 2>/dev/null
  done
  sleep 0.05
done
