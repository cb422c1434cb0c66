#!/usr/bin/env bash
# Runs an MPI program under Open MPI over TCP, with each rank in a network namespace of its own.
# A message between two ranks is delayed by about LATENCY_MS. The script needs root. The network has
# no route out, and disappears with the program.
# Usage: on_network.sh RANKS LATENCY_MS PROGRAM...
set -euo pipefail
if ((BASHPID != 1)); then
  exec unshare --net --mount --pid --fork --kill-child --mount-proc "$0" "$@"
fi
ranks=$1 latency=$2
shift 2
work=/run/netns/work

mkdir -p /run/netns
mount -t tmpfs tmpfs /run/netns
mkdir $work
ip link set lo up
ip link add hub up type bridge
ip address add 10.77.0.254/24 dev hub

# Joins a link to the hub through a program that delays it, since not every kernel has netem. A
# message passes two links.
delay() {
  ip link add "side$1" up type bridge
  for tap in "near$1" "far$1"; do ip tuntap add "$tap" mode tap; done
  ip link set "link$1" up master "side$1"
  ip link set "near$1" up master "side$1"
  ip link set "far$1" up master hub
  vde_switch --daemon --hub --tap "near$1" --sock "$work/$1"
  sleep infinity | wirefilter -v "$work/$1:tap://far$1" -d $((latency / 2)) &
}

for host in $(seq "$ranks"); do
  address=10.77.0.$host
  ip netns add "$address"
  ip link add "link$host" up master hub type veth peer eth0 netns "$address"
  ip -n "$address" address add "$address/24" dev eth0
  ip -n "$address" link set eth0 up
  ip -n "$address" link set lo up
  if ((latency > 0)); then delay "$host" </dev/null >>$work/log 2>&1; fi
  echo "$address slots=1" >>$work/hosts
done

cat >$work/enter <<'END'
#!/bin/sh
host=$1
shift
exec ip netns exec "$host" unshare --uts sh -c "hostname host${host##*.}; $*"
END
chmod +x $work/enter

# The ranks outnumber the cores, so they must yield while they wait.
mpirun --allow-run-as-root --hostfile $work/hosts -n "$ranks" --bind-to none -x OMP_NUM_THREADS=1 \
  --mca plm_rsh_agent $work/enter --mca plm_rsh_no_tree_spawn 1 --mca mpi_yield_when_idle 1 \
  --mca pml ob1 --mca btl self,tcp --mca btl_tcp_if_include eth0 "$@"
