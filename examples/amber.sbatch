#!/bin/bash
# AMBER with one GPU for each task. Where Slurm confines tasks to their GPUs, it dies in cudaIpcOpenMemHandle.
#   launchmatrix check --suites ipc examples/amber.sbatch
#SBATCH -N 1 --ntasks-per-node=2
#SBATCH --gpus-per-task=1
#SBATCH --output=md.log

module load amber
srun --mpi=pmix pmemd.cuda.MPI -O -i md.in -o md.out
