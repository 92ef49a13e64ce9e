#!/bin/bash
# Two GPUs for an MPI program. Where Slurm's default PMI is not the MPI's, it fails in MPI_Init.
#   launchmatrix check examples/two-gpus.sbatch
#SBATCH --nodes=1 --ntasks=2
#SBATCH --gres=gpu:2

module load openmpi cuda
srun ./program
