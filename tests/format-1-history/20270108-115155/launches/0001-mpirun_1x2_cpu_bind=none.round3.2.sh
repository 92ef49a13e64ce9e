#!/usr/bin/env bash
# Repeats one launch. It needs the same nodes, and prints the worker's own report.
cd "$(mktemp -d ./repeat-XXXXXX)" || exit
export OMP_NUM_THREADS=1
mpirun -n 2 --bind-to none --allow-run-as-root /srv/bin/launchmatrix-shim rank --worker=/srv/bin/test-worker --whole-share --mps=off --variables=OMP_NUM_THREADS --deadline=70 -- sh -c 'echo rate=$(cat /srv/site/rate)'
