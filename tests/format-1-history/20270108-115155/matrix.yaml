name: nightly
suites:
  - ipc
  - {name: md, command: [sh, -c, 'echo rate=$(cat /srv/site/rate)'], metrics: {rate: {pattern: 'rate=(.*)', better: higher}}}
sizes: 1KiB
benchmarks: accumulate
matrix: {tasks_per_node: 2, cpu_bind: none}
