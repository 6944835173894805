#!/usr/bin/env bash
# Run a command beside a real Slurm: tests/slurm.sh COMMAND...
# It needs root, and Debian's slurm-wlm, munge and iproute2. The daemons live on loopback in private
# namespaces, so they reach nothing, change nothing in /etc, and end with the command.
set -euo pipefail
if [[ $$ != 1 || -z ${SLURM_SCRATCH:-} ]]; then
  export SLURM_SCRATCH=$(mktemp -d)
  trap 'rm -rf "$SLURM_SCRATCH"' EXIT
  unshare --net --mount --uts --pid --fork --kill-child --mount-proc "$0" "$@"
  exit
fi
D=$SLURM_SCRATCH
unset SLURM_SCRATCH
chmod 755 "$D"
mkdir "$D"/{etc,state,spool-one,spool-two}
hostname localhost
ip link set lo up
ip address add 127.0.0.2/8 dev lo  # Slurm resolves nothing while 127.0.0.1 is the only address
mount --bind "$D/etc" /etc/slurm   # job steps lose SLURM_CONF

# One machine poses as two nodes, so that a training can span them.
cat > /etc/slurm/slurm.conf <<END
ClusterName=loopback
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$D/socket
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$D/state
SlurmdSpoolDir=$D/spool-%n
SlurmctldPidFile=$D/controller.pid
SlurmdPidFile=$D/%n.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
ReturnToService=2
MinJobAge=43200
NodeName=one NodeHostname=localhost NodeAddr=127.0.0.1 Port=6818 CPUs=2 RealMemory=16000
NodeName=two NodeHostname=localhost NodeAddr=127.0.0.1 Port=6819 CPUs=2 RealMemory=16000
PartitionName=main Nodes=ALL Default=YES MaxTime=INFINITE State=UP
END

mungekey --create --keyfile "$D/key"
munged --force --key-file "$D/key" --socket "$D/socket" --pid-file "$D/munged.pid" \
  --seed-file "$D/seed" --log-file "$D/munged.log"
slurmctld -D > "$D/controller.log" 2>&1 &
for node in one two; do
  slurmd -D -N "$node" > "$D/$node.log" 2>&1 &
done
for _ in {1..60}; do
  if [[ $(sinfo --noheader --format '%D %t' 2> /dev/null) == '2 idle' ]]; then
    "$@"
    exit
  fi
  sleep 0.5
done
tail "$D"/*.log >&2
exit 1
