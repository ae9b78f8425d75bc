# A one-node Slurm on loopback, with its own key, ports and files. It lasts until the test ends.
# shellcheck shell=bash

free_port() {
    local port=$((20000 + ($$ * 7 + $1) % 10000))
    while grep -qi ":$(printf %04x "$port") " /proc/net/tcp; do
        port=$((port + 2))
    done
    echo "$port"
}

start_slurm() {
    local program
    export PATH=$PATH:/usr/sbin
    for program in munged slurmctld slurmd sbatch; do
        needs_service "$program"
    done
    [ "$(id -u)" = 0 ] || skip "slurmd needs root"
    SLURM_HOME=$(mktemp -d)
    export SLURM_CONF=$SLURM_HOME/slurm.conf
    chmod 755 "$SLURM_HOME"
    head -c 128 /dev/urandom >"$SLURM_HOME/key" && chmod 600 "$SLURM_HOME/key"
    cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmctldPort=$(free_port 0)
SlurmdPort=$(free_port 1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$SLURM_HOME/socket,cred_expire=5
StateSaveLocation=$SLURM_HOME/state
SlurmdSpoolDir=$SLURM_HOME/spool
SlurmctldPidFile=$SLURM_HOME/slurmctld.pid
SlurmdPidFile=$SLURM_HOME/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=sched_interval=1,batch_sched_delay=0
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=p Nodes=ALL Default=YES State=UP
CONF
    trap 'scancel --partition=p; jobs -p | xargs -r kill; wait; rm -rf "$SLURM_HOME"' EXIT
    munged --foreground --force --socket="$SLURM_HOME/socket" --key-file="$SLURM_HOME/key" \
        --pid-file="$SLURM_HOME/munged.pid" --seed-file="$SLURM_HOME/seed" >"$SLURM_HOME/munged.log" 2>&1 &
    eventually test -S "$SLURM_HOME/socket"
    slurmctld -D >"$SLURM_HOME/slurmctld.log" 2>&1 &
    slurmd -D -N localhost >"$SLURM_HOME/slurmd.log" 2>&1 &
    eventually sh -c 'sinfo -h -o %t | grep -x idle'
}

queue_is_empty() {
    local listed
    listed=$(squeue -h) && [ -z "$listed" ]
}
