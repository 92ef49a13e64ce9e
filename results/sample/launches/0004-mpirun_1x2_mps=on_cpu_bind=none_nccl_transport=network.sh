#!/usr/bin/env bash
# Repeats one launch. It needs the same nodes, and prints the worker's own report.
coproc mps { /opt/launchmatrix/bin/launchmatrix-shim mps --worker=/opt/launchmatrix/bin/launchmatrix-worker --whole-share --mps=on --mps-folder=/tmp/launchmatrix-mps-27fe4c9eea58; }
trap 'exec {mps[1]}>&-; wait' EXIT
grep -m 1 'launchmatrix-shim: MPS is ready' <&"${mps[0]}" || exit
export OMP_NUM_THREADS=8
mpirun -n 2 --bind-to none --allow-run-as-root /opt/launchmatrix/bin/launchmatrix-shim rank --worker=/opt/launchmatrix/bin/launchmatrix-worker --whole-share --mps=on --mps-folder=/tmp/launchmatrix-mps-27fe4c9eea58 --own-nccl-host --variables=OMP_NUM_THREADS --deadline=70 -- /opt/launchmatrix/bin/launchmatrix-worker --suites=placement,ipc,mpi,nccl --sizes=8B,1KiB,1MiB --call-timeout=30
