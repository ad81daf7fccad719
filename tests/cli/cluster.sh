#!/usr/bin/env bash
# Runs the same sweep as a single process, under mpirun, under srun and as a Slurm job array, and
# checks that every results.csv is identical.
# Usage, as root: cluster.sh [FLITWISE]
#
# The single-node Slurm cluster runs in private network, UTS, PID and mount namespaces. Its only
# network interface is loopback, and the kernel kills all its processes when this script exits.
set -euo pipefail
source "$(dirname "$0")/../../tools/setup.sh"
flitwise=$(realpath "${1:-$root/build/flitwise}")

if (($$ != 1)); then
  install_packages iproute2 munge openmpi-bin slurm-wlm
  temp_directory=$(mktemp -d)
  trap 'rm -rf "$temp_directory"' EXIT
  chmod 755 "$temp_directory"
  timeout --signal=KILL 120 unshare --net --uts --pid --mount-proc --kill-child \
    env -i PATH="$PATH:/usr/sbin" HOME="$temp_directory" TMPDIR="$temp_directory" \
    "$(realpath "$0")" "$flitwise"
  exit
fi

cd "$HOME"
trap 'tail -n 20 ./*.log >&2' ERR
ip link set lo up
hostname localhost

cat >study.yaml <<YAML
scenario:
  topology: dgx1-p100
  workload: [{op: read, from: gpu0, to: gpu1, size: 256 KiB}]
seeds: 3
vary:
  workload.0.payload: [32 B, 256 B]
  errors.ber: [1e-12, 1e-6, 1e-5, 1e-2]
YAML
sweep_command=("$flitwise" sweep study.yaml --quiet --out)
"${sweep_command[@]}" baseline >baseline.log

# check_results OUTPUT_DIRECTORY TASK_COUNT: checks that results.csv equals the baseline, that each
# of TASK_COUNT tasks wrote a run log, and that the logs contain exactly 24 runs.
check_results() {
  local output_directory=$1 task_count=$2
  local run_logs=("$output_directory"/runs/*.tsv)
  cmp baseline/results.csv "$output_directory/results.csv"
  ((${#run_logs[@]} == task_count && $(cat "${run_logs[@]}" | grep -c .) == 24))
  echo "$output_directory: results.csv from $task_count task(s) matches the baseline"
}

mpirun --allow-run-as-root --oversubscribe -n 3 \
  "${sweep_command[@]}" mpirun --report page.html >mpirun.log
check_results mpirun 3
grep -q 'Goodput against' page.html

# getaddrinfo with AI_ADDRCONFIG returns no IPv4 address to Slurm if only 127.0.0.1 is configured.
ip address add 127.0.0.2/8 dev lo
export SLURM_CONF=$PWD/slurm.conf
cat >"$SLURM_CONF" <<CONF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SchedulerParameters=batch_sched_delay=0,sched_interval=1
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=4
PartitionName=test Nodes=localhost Default=YES
CONF
mkdir state spool
mungekey --create --keyfile munge.key
munged --socket "$PWD/munge.socket" --key-file "$PWD/munge.key" --pid-file "$PWD/munge.pid" \
  --seed-file "$PWD/munge.seed" --log-file "$PWD/munge.log"
slurmctld -D >slurmctld.log 2>&1 &
slurmd -D >slurmd.log 2>&1 &
until node_state=$(sinfo --noheader --format %t) && [[ $node_state == idle ]]; do
  ((SECONDS < 60))
  sleep 0.2
done

srun -n 4 "${sweep_command[@]}" srun >srun.log
check_results srun 4

sbatch --quiet --array=1-3 -o array-%a.log --wrap "${sweep_command[*]@Q} array"
sbatch --quiet --array=0-1 -n 2 -o nested-%a.log --wrap "srun ${sweep_command[*]@Q} srun-in-array"
sbatch --quiet -n 2 -o batch.log --wrap "${sweep_command[*]@Q} batch-script"
while [[ $(squeue --noheader) ]]; do sleep 0.2; done
check_results array 3
check_results srun-in-array 4
check_results batch-script 1
