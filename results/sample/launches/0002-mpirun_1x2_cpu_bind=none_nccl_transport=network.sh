#!/usr/bin/env bash
# Repeats one launch. It needs the same nodes, and prints the worker's own report.
export OMP_NUM_THREADS=8
mpirun -n 2 --bind-to none --allow-run-as-root /opt/launchmatrix/bin/launchmatrix-shim rank --worker=/opt/launchmatrix/bin/launchmatrix-worker --whole-share --mps=off --own-nccl-host --variables=OMP_NUM_THREADS --deadline=70 -- /opt/launchmatrix/bin/launchmatrix-worker --suites=placement,ipc,mpi,nccl --sizes=8B,1KiB,1MiB --call-timeout=30
