#!/bin/bash
# A private Slurm cluster that lasts until standard input closes.
#
#   cluster.sh FOLDER NODE...
#
# FOLDER holds slurm.conf, gres.conf and cgroup.conf. Everything runs in one PID namespace, so nothing outlives it, and
# in network and mount namespaces of its own, so a Slurm that the machine has never hears of it. Once the nodes are
# idle it prints the id of a process whose namespaces are those of the login host.
set -euo pipefail
folder=$1
nodes=("${@:2}")
export SLURM_CONF=$folder/slurm.conf

# Gives the calling shell's namespaces a host name, and a /dev/shm and /sys of their own.
become_host() {
  hostname "$1"
  ip link set lo up
  mount -t tmpfs shm /dev/shm
  mount -t sysfs sysfs /sys
}

start_node() {
  local name=$1 number=$2
  ip netns add "$name"
  ip link add "port$number" type veth peer name eth0 netns "$name"
  ip link set "port$number" master switch up
  ip -n "$name" address add "10.213.0.$((number + 10))/24" dev eth0
  ip -n "$name" link set eth0 up
  nsenter --net="/run/netns/$name" unshare --uts --ipc --mount \
    bash -ec "$(declare -f become_host); become_host $name
      mount --bind /sys/class/net $folder/class-$name/net && mount --rbind $folder/class-$name /sys/class
      exec env ${NODE_ENVIRONMENT:+\"\$NODE_ENVIRONMENT\"} slurmd -N $name"
}

run_login_host() {
  become_host login
  mount -t tmpfs run /run
  {
    echo "127.0.0.1 localhost"
    echo "10.213.0.1 login"
    for i in "${!nodes[@]}"; do echo "10.213.0.$((i + 11)) ${nodes[i]}"; done
  } >"$folder/hosts"
  mount --bind "$folder/hosts" /etc/hosts
  mount --bind /dev/null "$(realpath /etc/resolv.conf)" 2>/dev/null || true # no name server is reachable from here
  ip link add switch type bridge
  ip address add 10.213.0.1/24 dev switch
  ip link set switch up

  mkdir -m 755 /run/munge
  mungekey --create --keyfile=/run/munge/key
  munged --force --key-file=/run/munge/key --log-file=/run/munge/log --pid-file=/run/munge/pid --seed-file=/run/munge/seed
  slurmctld -c
  until ss --no-header --listening --tcp 'sport = :6817' | grep -q .; do sleep 0.01 && ((SECONDS < 30)); done
  for i in "${!nodes[@]}"; do start_node "${nodes[i]}" $((i + 1)); done
  until [[ $(sinfo --noheader --Node --format=%t | grep -cx idle) == "${#nodes[@]}" ]]; do sleep 0.02 && ((SECONDS < 30)); done
  echo "$OUTER_PID"
  cat >/dev/null
}

remove_cgroups() {
  for group in "${nodes[@]/#/slurm_}"; do
    for tree in "$folder"/cgroup/*/"$group"; do
      [[ ! -d $tree ]] || find "$tree" -depth -type d -delete
    done
  done
}

case ${STAGE:-outside} in
  outside) STAGE=mounts exec unshare --mount --propagation private "$0" "$@" ;;
  mounts)
    # Slurm sees these two controllers only, and names its groups after the nodes.
    for controller in devices freezer; do
      mkdir -p "$folder/cgroup/$controller"
      mount -t cgroup -o "$controller" cgroup "$folder/cgroup/$controller"
    done
    trap remove_cgroups EXIT
    STAGE=init unshare --pid --fork --kill-child --net --uts --ipc --mount "$0" "$@"
    ;;
  init)
    read -r OUTER_PID _ </proc/self/stat
    mount -t proc proc /proc
    run_login_host
    ;;
esac
