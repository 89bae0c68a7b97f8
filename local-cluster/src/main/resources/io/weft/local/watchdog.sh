# shellcheck shell=bash
# Each line of input lists the cluster's processes. The input ends when the cluster's JVM closes it
# or dies: then those on the last line are killed, and the folders given as arguments are removed.
trap '' HUP INT TERM
pids=()
while read -ra line; do
  pids=("${line[@]}")
done
for pid in "${pids[@]}"; do
  # A container leads a process group, which also holds the children it started since that line.
  kill -KILL -- "-$pid" "$pid"
done
rm -rf -- "$@"
