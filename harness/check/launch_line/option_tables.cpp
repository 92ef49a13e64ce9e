#include "harness/check/launch_line/option_tables.hpp"

#include <fmt/format.h>

#include <stdexcept>

// List an option only if its arity is certain; unlisted options are refused. If a flag were listed as taking a value,
// the user's program would be read as that value, and a check would run it.

namespace launchmatrix {
namespace {

struct OptionGroup {
  OptionArity arity;
  std::string_view options;  ///< "name|alias name ..."
  OptionRole role = OptionRole::ordinary;
};
using OptionGroups = std::vector<OptionGroup>;

OptionTable make_option_table(std::string command, bool getopt, const OptionGroups& groups) {
  OptionTable table{std::move(command), getopt, {}};
  for (const auto& group : groups) {
    for (const auto& names : split_words(group.options)) {
      table.options.push_back({split(names, '|'), group.arity, group.role});
    }
  }
  return table;
}

OptionTable slurm_option_table(std::string command, OptionGroups groups) {
  using enum OptionArity;
  append(
      groups,
      OptionGroups{
          {none,
           "consolidate-segments contiguous hold|H overcommit|O oversubscribe|s quiet|Q reboot spread-job "
           "spread-segments stepmgr use-min-nodes verbose|v"},
          {attached, "exclusive nice no-kill|k oom-kill-step propagate resv-ports x11"},
          {count, "cpus-per-task|c nodes|N ntasks|n ntasks-per-gpu ntasks-per-node|tasks-per-node"},
          {value,
           "account|A acctg-freq begin|b chdir|D cluster-constraint clusters|cluster|M comment constraint|C "
           "container container-id container-type core-spec|S cores-per-socket cpu-freq cpus-per-gpu deadline "
           "delay-boot "
           "dependency|d distribution|m exclude|x export extra extra-node-info|B gid gpu-bind gpu-freq gpus|G "
           "gpus-per-node gpus-per-socket gpus-per-task gres gres-flags hint job-name|J licenses|L mail-type "
           "mail-user mcs-label mem mem-bind mem-per-cpu mem-per-gpu mem-update mincpus network nodefile|F nodelist|w "
           "ntasks-per-core ntasks-per-socket ntasks-per-tres partition|p power prefer priority profile qos|q "
           "reservation resources segment signal sockets-per-node switches thread-spec threads-per-core time|t "
           "time-min tmp tres-bind tres-per-task uid wckey"},
          {value, "bb bbf error|e input|i open-mode output|o", OptionRole::left_out},
          {none, "help|h test-only usage version|V", OptionRole::launches_nothing},
          // Widespread plugins: Pyxis, uenv and the CSCS container engine.
          {value,
           "container-env container-image container-mounts container-name container-workdir environment uenv view"},
          {none,
           "container-mount-home container-readonly container-remap-root container-writable "
           "no-container-entrypoint no-container-mount-home no-container-remap-root"},
          {value, "container-save", OptionRole::left_out},
          {none, "container-entrypoint", OptionRole::runs_commands}});
  return make_option_table(std::move(command), true, groups);
}

OptionTable srun_option_table() {
  using enum OptionArity;
  return slurm_option_table(
      "srun", {{none,
                "disable-status|X exact label|l no-allocate|Z preserve-env|E quit-on-interrupt unbuffered|u "
                "wait-for-children whole"},
               {attached, "compress external-launcher immediate|I kill-on-bad-exit|K overlap pty send-libs"},
               {value,
                "accel-bind bcast-exclude cpu-bind|cpu_bind ignore-signals jobid mpi msg-timeout relative|r "
                "slurmd-debug threads|T "
                "treewidth wait|W"},
               {attached, "bcast", OptionRole::left_out},
               // With --async, srun would return before its tasks have run.
               {none, "async", OptionRole::left_out},
               {none, "multi-prog", OptionRole::several_programs},
               {value, "het-group|pack-group", OptionRole::several_programs},
               {value, "epilog prolog task-epilog task-prolog", OptionRole::runs_commands}});
}

OptionTable sbatch_option_table() {
  using enum OptionArity;
  return slurm_option_table("sbatch", {{none, "ignore-pbs no-requeue parsable wait|W"},
                                       {attached, "get-user-env requeue"},
                                       {value, "array|a batch export-file kill-on-invalid-dep wait-all-nodes"},
                                       {value, "wrap", OptionRole::runs_commands}});
}

// Open MPI, Hydra and PALS share a table, since their programs have the same names. Only -d conflicts: it is a flag in
// Open MPI and the depth in PALS.
OptionTable mpirun_option_table() {
  using enum OptionArity;
  return make_option_table(
      "mpirun", false,
      {{count, "np|n|c ppn|perhost npernode|N npersocket depth cpus-per-proc|cpus-per-rank"},
       {count_if_present, "d"},
       {value, "host|H|hosts|hostlist hostfile|machinefile|f|default-hostfile bind-to map-by wdir|wd path timeout"},
       {none, "verbose|v quiet|q"},
       {none, "help|h version|V info do-not-launch", OptionRole::launches_nothing},
       // Open MPI
       {pair, "mca|gmca|omca|gomca|prtemca|pmixmca|gpmixmca"},
       {value,
        "x am cartofile|cf cpu-list|cpu-set display max-vm-size ompi-server personality ppr prefix rank-by "
        "rankfile|rf runtime-options stdin stream-buffering tune"},
       {none,
        "allow-run-as-root bind-to-core bind-to-socket bycore bynode byslot continuous debug-daemons debug-devel "
        "display-allocation display-devel-allocation display-devel-map display-map display-topo do-not-resolve "
        "enable-recovery fwd-mpirun-port get-stack-traces leave-session-attached merge-stderr-to-stdout nolocal "
        "nooversubscribe noprefix novm oversubscribe pernode preload-binary report-bindings "
        "report-child-jobs-separately report-state-on-timeout show-progress tag-output timestamp-output "
        "use-hwthread-cpus xml"},
       {value, "output output-directory output-filename preload-files report-pid report-uri xml-file",
        OptionRole::left_out},
       {value, "app configfile", OptionRole::several_programs},
       {value, "debugger exec-agent launch-agent xterm launcher-exec|bootstrap-exec gtool", OptionRole::runs_commands},
       {none, "debug tv", OptionRole::runs_commands},
       // Hydra and Intel MPI
       {variable, "env|genv"},
       {value,
        "envlist|genvlist binding demux gpus-per-proc|g iface launcher|bootstrap localhost membind nameserver "
        "order-nodes prepend-pattern rmk topolib usize"},
       {none,
        "envall|genvall envnone|genvnone disable-auto-cleanup disable-hostname-propagation disable-x enable-x "
        "ordered-output pmi-port prepend-rank|l print-all-exitcodes print-rank-map profile rr skip-launch-node"},
       {value, "outfile|outfile-pattern errfile|errfile-pattern", OptionRole::left_out},
       // PALS
       {value, "cpu-bind gpu-bind mem-bind pmi rlimits umask"},
       {none,
        "abort-on-failure no-abort-on-failure label no-label line-buffer no-vni single-node-vni transfer "
        "no-transfer"}});
}

OptionTable aprun_option_table() {
  using enum OptionArity;
  return make_option_table(
      "aprun", false,
      {{count, "pes|n pes-per-node|N cpus-per-pe|d cpus-per-cu|j pes-per-numa-node|S"},
       {value,
        "cpu-binding|cc cp environment-override|e node-list|L node-list-file|l memory-per-pe|m "
        "access-mode|F cpu-time-limit|t specialized-cpus|r protection-domain|p debug|D sl sn wdir"},
       {none, "bypass-app-transfer|b batch-args|B quiet|q strict-memory-containment|ss sync-output|T"},
       {none, "help|h version", OptionRole::launches_nothing}});
}

OptionTable flux_option_table() {
  using enum OptionArity;
  return make_option_table(
      "flux run", true,
      {{count, "nodes|N ntasks|n cores-per-task|c gpus-per-task|g cores tasks-per-node tasks-per-core gpus-per-node"},
       {value,
        "bank|B begin-time cwd dependency env env-file env-remove flags job-name queue|q requires rlimit "
        "setattr|S setopt|o signal taskmap time-limit|t urgency"},
       {none, "debug exclusive|x label-io|l quiet unbuffered|u verbose|v"},
       {value, "error input output", OptionRole::left_out},
       {none, "dry-run help|h", OptionRole::launches_nothing}});
}

OptionTable jsrun_option_table() {
  using enum OptionArity;
  return make_option_table("jsrun", true,
                           {{count, "tasks_per_rs|a np|p rs_per_host|r rs_per_socket|K"},
                            {value,
                             "nrs|n cpu_per_rs|c gpu_per_rs|g bind|b chdir|h env|E exit_on_error|X latency_priority|l "
                             "launch_distribution|d memory_per_rs|m smpiargs stdio_mode|e"},
                            {value, "stdio_stdout|o stdio_stderr|k stdio_input|t", OptionRole::left_out},
                            {value, "appfile|f erf_input", OptionRole::several_programs},
                            {value, "pre_post_exec|P", OptionRole::runs_commands},
                            {none, "help version|V", OptionRole::launches_nothing}});
}

}  // namespace

const OptionTable& option_table(std::string_view command) {
  static const std::vector<OptionTable> tables = {srun_option_table(),  sbatch_option_table(), mpirun_option_table(),
                                                  aprun_option_table(), flux_option_table(),   jsrun_option_table()};
  for (const auto& table : tables) {
    if (table.command.starts_with(command)) return table;
  }
  throw std::logic_error(fmt::format("no option table for {}", command));
}

}  // namespace launchmatrix
