# CP2K on a Cray XC: ranks against threads, MPS, a profiler and huge pages, in every combination.
#   launchmatrix plan examples/cp2k-aprun.yaml
name: cp2k
timeout: 10m
suites:
  - name: cp2k
    command: [cp2k.psmp, -i, h2o.inp]
    # inputs: [h2o.inp]  # beside this file; linked into each launch's folder
    success: PROGRAM ENDED AT
    metrics:
      seconds: {pattern: '^ CP2K .* ([0-9.]+)$', better: lower}
stack:
  profiled: {setup: [module load perftools-lite]}
  profiled-hugepages: {setup: [module load perftools-lite craype-hugepages8M]}
launcher_args:
  whole-cores: {aprun: -j 1}
matrix:
  - launcher: aprun
    launcher_args: whole-cores
    nodes: 8
    tasks_per_node: [1, 8]
    cpus_per_task: [8, 1]
    mps: [off, site]  # CRAY_CUDA_MPS=0 and 1
    stack: [default, profiled, profiled-hugepages]
exclude:
  - {tasks_per_node: 8, cpus_per_task: 8}
  - {tasks_per_node: 1, cpus_per_task: 1}
