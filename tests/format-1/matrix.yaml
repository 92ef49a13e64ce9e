name: frozen
suites:
  - ipc
  - {name: md, command: [sh, -c, 'echo rate=$RATE'], metrics: {rate: {pattern: 'rate=(.*)', better: higher}}}
sizes: 1KiB
benchmarks: accumulate
matrix: {tasks_per_node: [1, 2], cpu_bind: none}
limits:
  - {gpus_per_node: 2}
  - {benchmark: accumulate, size: 1KiB, max_latency: 1 s}
  - {metric: rate, min: 60, tasks_per_node: 2}
