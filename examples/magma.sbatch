#!/bin/bash
# A multi-GPU eigensolver in every rank, with a mask that CUDA does not read.
#   launchmatrix check --suites eigen examples/magma.sbatch
#SBATCH --nodes=2 --ntasks-per-node=2
#SBATCH --gres=gpu:2

export CUDA_SET_VISIBLE_DEVICES=0,1
srun ./eigensolver 3126
