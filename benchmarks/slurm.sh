#!/usr/bin/env bash
# Run ORL on a real one-node Slurm, started here on loopback, and compare with a local run.
# Needs root, Debian's slurm-wlm and munge, and the slurm extra. Arguments go to --config.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
chmod 755 "$work"
cd "$work"
mkdir -m 755 state spool munge
export SLURM_CONF=$work/slurm.conf
node=$(hostname -s)

cat > slurm.conf <<CONF
ClusterName=facegender
SlurmctldHost=$node(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthType=auth/munge
AuthInfo=socket=$work/munge/socket
StateSaveLocation=$work/state
SlurmdSpoolDir=$work/spool
SlurmctldPidFile=$work/slurmctld.pid
SlurmdPidFile=$work/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0
SlurmdParameters=config_overrides
MinJobAge=86400
NodeName=$node NodeAddr=127.0.0.1 CPUs=$(nproc) RealMemory=8000
PartitionName=main Nodes=ALL Default=YES State=UP
CONF
echo CgroupPlugin=cgroup/v1 > cgroup.conf

# The executor drops SLURM_* from a job's environment, and this leaves /etc/slurm alone.
mkdir bin
printf '#!/bin/sh\nSLURM_CONF=%s exec %s "$@"\n' "$SLURM_CONF" "$(command -v srun)" > bin/srun
chmod +x bin/srun
export PATH=$work/bin:$PATH

trap 'kill $(jobs -p) 2> /dev/null' EXIT
mungekey --create --keyfile munge/key
munged --foreground --force --key-file munge/key --socket "$work/munge/socket" \
    --pid-file munge/pid --seed-file munge/seed > munged.log 2>&1 &
sleep 1
slurmctld -D > slurmctld.log 2>&1 &
slurmd -D > slurmd.log 2>&1 &
for _ in $(seq 30); do
    [ "$(sinfo --noheader --format %t 2> /dev/null)" = idle ] && break
    sleep 1
done
[ "$(sinfo --noheader --format %t)" = idle ] || { tail ./*.log; exit 1; }

config=(--config shard_size=200 'label_pattern=(?P<number>\d+)\.pgm' "$@")
snakemake -s "$root/Snakefile" --cores 2 "${config[@]}" results=local name=007 > local.log 2>&1
snakemake -s "$root/Snakefile" --profile "$root/profiles/slurm" \
    --slurm-status-command squeue --slurm-no-account --slurm-init-seconds-before-status-checks 1 \
    --seconds-between-status-checks 1 "${config[@]}" results=cluster name=007 > cluster.log 2>&1 ||
    { tail -40 cluster.log; exit 1; }

diff -r local/*/predictions cluster/*/predictions
echo "$(squeue --noheader --states COMPLETED | wc -l) Slurm jobs wrote the same predictions, byte for byte, as a local run."
