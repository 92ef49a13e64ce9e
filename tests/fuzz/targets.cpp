#include "tests/fuzz/targets.hpp"

#include <nlohmann/json.hpp>
#include <stdexcept>

#include "harness/check/job_script/job_script.hpp"
#include "harness/check/launch_line/launch_traps.hpp"
#include "harness/check/shell/unknown_text.hpp"
#include "harness/check/variants.hpp"
#include "harness/diagnosis/log_diagnosis.hpp"
#include "harness/judge/program_output.hpp"
#include "harness/matrix/cells.hpp"
#include "launchers/batch/slurm/slurm.hpp"
#include "results/causes/causes.hpp"
#include "results/reports/rank_table.hpp"
#include "results/reports/reports.hpp"
#include "results/store/json.hpp"
#include "results/store/rank_file.hpp"
#include "results/verdict/nightly/night.hpp"
#include "results/verdict/nightly/nightly.hpp"
#include "support/error.hpp"
#include "support/host_list.hpp"
#include "support/index_set.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace launchmatrix {
namespace {

void insist(bool condition, const char* what) {
  if (!condition) throw std::logic_error(what);
}

/// The parts of an input that stands for several files, which form feeds divide.
Strings parts_of(const std::string& input, std::size_t count) {
  auto parts = split(input, '\f');
  parts.resize(count);
  return parts;
}

/// A range of up to a million hosts is accepted, and only costs time.
bool may_name_many_hosts(std::string text) {
  std::ranges::replace_if(text, [](char letter) { return !starts_with_digit({&letter, 1}); }, ' ');
  return std::ranges::any_of(split_words(text), [](const auto& number) {
    return parse_int(number) >= 1000 && parse_int(number) <= 1'000'000;
  });
}

std::string source_file(const std::string& path) { return read_file(fs::path(SOURCE_DIR) / path); }

void fuzz_matrix(const std::string& input) {
  const auto matrix = read_matrix(input, "m.yaml", SOURCE_DIR);
  for (const auto& block : matrix.blocks) {
    double cells = 1;
    for (const auto& [axis, values] : block) cells *= static_cast<double>(values.size());
    if (cells > 1000) return;
  }
  for (const auto& cell : expand_matrix(matrix, "srun", false))
    insist(is_word(cell.id, "/=,:*+-_."), "a cell's id is one plain word");
}

void fuzz_job_script(const std::string& input) {
  const auto script = read_job_script(input, "job.sh", {{"HOME", "/home/user"}});
  to_text(script_json(script));
  insist(is_known(describe_script(script)), "the marks of unknown text are not shown");
  for (const auto& found : script.launches) {
    auto words = checked_words(found.launch);
    words.emplace_back("worker");
    insist(read_launch_line(words, {}).program == Strings{"worker"}, "a check runs the worker and nothing else");
  }
}

void fuzz_launch_line(const std::string& input) {
  const auto launch = read_user_launch(split_words(input), {{"SLURM_NTASKS", "4"}, {"SLURM_JOB_NUM_NODES", "2"}});
  insist(!checked_words(launch.line).empty(), "the launcher stays");
  concurrency_traps(launch.line, launch.line);
  for (const auto& variant :
       variants_of(launch, {make_finding("cpu-overlap", ""), make_finding("pmi-mismatch", "")}, {"Open MPI", "pmix"})) {
    insist(variant.line.program == launch.line.program, "a remedy never makes the program an option");
  }
  launch_traps(launch.line, launch.environment);
}

void fuzz_hosts(const std::string& input) {
  if (may_name_many_hosts(input)) return;
  auto hosts = hosts_in_file(input);
  auto again = expand_host_list(format_host_list(hosts));
  std::ranges::sort(hosts);
  std::ranges::sort(again);
  insist(again == hosts, "a host list reads back as its hosts");
}

void fuzz_sizes(const std::string& input) {
  const auto sizes = parse_sizes(input);
  insist(parse_sizes(format_sizes(sizes)) == sizes, "sizes read back as they were");
}

void fuzz_duration(const std::string& input) {
  parse_slurm_time(input);
  insist(seconds_from_now(parse_duration(input) + 60) > Clock::now(), "a duration gives a deadline in the future");
}

void fuzz_indices(const std::string& input) {
  const auto indices = parse_indices(input.substr(0, 100));
  insist(parse_indices(format_indices(indices)) == indices, "indices read back as they were");
}

void fuzz_slurm(const std::string& input) {
  if (may_name_many_hosts(input)) return;
  const auto parts = parts_of(input, 4);
  unavailable_in(parts[3], nodes_in_partition(parts[3], std::nullopt), false);
  const auto job = parse_slurm_job({{"SLURM_JOB_CPUS_PER_NODE", parts[0]}}, parts[1], parts[2]);
  for (const auto& node : job.nodes) insist(node.cores > 0 && node.gpu_count >= 0, "a node has cores");
}

void fuzz_rank_record(const std::string& input) {
  const auto record = parse_rank_record(input);
  insist(!record.closed || input.ends_with('\n'), "a torn record is not closed");
  const auto text = to_text(record) + '\n';
  insist(to_text(parse_rank_record(text)) + '\n' == text, "a record reads back as it was");
  format_ranks({record}, "");
}

RunFolder run_folder_of(const std::string& header, const std::string& cells) {
  static const ScratchFolder scratch;
  fs::create_directory(scratch.path / "run");
  write_file(scratch.path / "run" / "run.json", header);
  write_file(scratch.path / "run" / "cells.jsonl", cells);
  return RunFolder::open(scratch.path / "run");
}

void fuzz_run_folder(const std::string& input) {
  const auto parts = parts_of(input, 2);
  const auto folder = run_folder_of(parts[0], parts[1] + '\n');
  const auto run = folder.read();
  if (run.header.rounds > 1000) return;
  const auto judged = judge_run(run);
  insist(judged.verdict != Verdict::pass || judged.cells.size() == run.header.planned.size(), "a pass has every cell");
  // One of them for each input, which keeps the target fast.
  const auto choice = std::hash<std::string>()(input) % (report_formats.size() + 1);
  if (choice == report_formats.size()) {
    night_of(run);
  } else {
    std::next(report_formats.begin(), static_cast<std::ptrdiff_t>(choice))->second({run, judged, folder, true});
  }
}

void fuzz_night(const std::string& input) {
  static const auto run = RunFolder::open(SOURCE_DIR "/tests/format-1").read();
  const auto folder = run_folder_of("", "");
  write_file(folder.path() / "night.tsv", input + "end\t1\t0\n");
  const auto night = read_night(folder, "frozen");
  fs::remove(folder.path() / "night.tsv");
  if (!night) throw InputError("it is of another matrix");
  History history;
  history.add(*night, "last night");
  nightly_sections(compare_finished(history, 0, run), 10);
}

void fuzz_log(const std::string& input) {
  LogScanner scanner;
  for (std::size_t at = 0; at < input.size(); at += 7) scanner.feed(std::string_view(input).substr(at, 7));
  insist(scanner.finish() == diagnose_log(input), "where a log is cut into chunks makes no difference");
}

void fuzz_program_output(const std::string& input) {
  const auto parts = parts_of(input, 2);
  const SiteProgram program{.failure = {"NaN"}, .metrics = {{"rate", parts[0], Better::higher}}};
  ProgramOutput output(program, Secrets({{"A_URL", parts[1]}}));
  output.feed(parts[1]);
  SuiteResult result{.status = Status::pass};
  judge_output(program, output.take(), {}, result);
  insist(result.status == Status::fail || result.metrics.size() == 1, "a pass has its metric");
}

std::string frozen_night() {
  const auto text = source_file("tests/format-1/night.tsv");
  return text.substr(0, text.rfind("end\t"));
}

/// The frozen run, and the same as a sweep.
Strings run_folder_seeds() {
  const auto header = nlohmann::json::parse(source_file("tests/format-1/run.json"));
  auto cells = split(source_file("tests/format-1/cells.jsonl"), '\n');
  cells.resize(2);
  const auto plain = header.dump() + '\f' + join(cells, "\n");
  auto swept = replace_all(plain, R"(1x1/cpu_bind=none")", R"(1x1/cpu_bind=none@n1")");
  swept = replace_all(swept, R"("each_node":false)", R"("each_node":true)");
  return {plain, replace_all(swept, R"("node_cells":[])", R"("node_cells":["mpirun/1x1/cpu_bind=none"])")};
}

constexpr const char* matrix_seed =
    R"yaml(suites: [ipc, {name: md, command: [./md, -O], inputs: docs, output: out, failure: NaN,
  metrics: {rate: {pattern: 'rate *([0-9.]+)', better: higher}}}]
launchers: {own: {command: 'go -n {tasks}', env: [-x, '{name}'], cpu_bind: {none: --free}}}
env: {a: &a {A: 1}, b: *a}
stack: {s: {setup: [module load x], worker: w}}
jobs: {pair: [{mask: "0,2"}, {mask: [[1, 3]]}]}
precision: 2%
matrix: {launcher: own, env: [a, b], jobs: pair, stack: s, gpu_bind: "map_gpu:0,1", pmi: pmix_v4}
exclude: {env: a}
expect: {suite: ipc, cause: hang}
limits: [{metric: rate, min: 4.5}, {min_driver: 550.1, model: H100}]
)yaml";

constexpr const char* script_seed = R"sh(#!/bin/bash
#PBS -l select=2:mpiprocs=4
N=$((2 * (3 + 1))); export M="${X:-a b}" PATH=$PATH:~/bin; declare -x Q+=`date`
f() { unset N; }
for i in 1 2; do if [[ $i ]]; then echo; fi; done; case $N in 8) true;; esac
cat <<-END >out 2>&1
	text
END
(CUDA_VISIBLE_DEVICES=0,1 time mpirun -np $N -x M <your program> | tee log) &
module load cuda && srun -n2 \
  --gpus-per-task=1 env A=1 ./a; wait
)sh";

}  // namespace

bool FuzzTarget::accepts(const std::string& input) const {
  try {
    read(input);
    return true;
  } catch (const InputError&) {
    return false;
  }
}

const std::vector<FuzzTarget>& fuzz_targets() {
  static const std::vector<FuzzTarget> targets{
      {"matrix", fuzz_matrix, {matrix_seed, source_file("examples/acceptance.yaml")}, 300},
      {"job_script", fuzz_job_script, {script_seed, source_file("examples/amber.sbatch")}, 150},
      {"launch_line",
       fuzz_launch_line,
       {"srun -N2 -n4 -ulo out --gres=gpu:a100:2 --tres-bind=gres/gpu:closest --export=ALL,A=1,2 env B=2 ./a",
        "mpirun -np 4 -H a:2,b:2 --map-by ppr:2:node:PE=8 --mca a b -genv A 1 -d 2 -- ./a",
        "jsrun -n 4 -a 2 -r 2 -g 1 -c 8 ./a", "flux run -N2 -o cpu-affinity=off ./a", "aprun -n 8 -N 1 -cc none ./a"},
       300},
      {"hosts", fuzz_hosts, {"gpu[08-10,12]x[1-2],login", "n1 slots=4 # first\nn2:4\nn09 2\n"}, 500},
      {"sizes", fuzz_sizes, {"8B..64MiB", "1.5 kb, 1G..4GiB"}, 500},
      {"duration", fuzz_duration, {"1h30m", "1:30:00", "0.5 s"}, 500},
      {"indices", fuzz_indices, {"0-3,8,10-11"}, 200},
      {"slurm",
       fuzz_slurm,
       {"8(x2),4\fJobState=RUNNING RunTime=00:01:00 TimeLimit=1-02:00:00\n NodeList=n[1-3] TresPerTask=gres/gpu=1\n"
        " Nodes=n[1-2] GRES=gpu:a100:4(IDX:0-3)\fn1 16 2 4 gpu:4,gpu:x:1(S:0)\nn2 8 1 8 (null)\fn1 gpu* idle~ none\n"
        "n2 gpu* drained bad fan"},
       500},
      {"rank_record",
       fuzz_rank_record,
       {R"({"rank":1,"host":"n1","cpus":"0-3","gpus":[{"uuid":"GPU-1"}],"given_devices":"0","mps":true,"steps":7})"
        "\n"
        R"({"suites":{"ipc":{"checks":["a"],"points":[{"bytes":8,"time_us":1.5,"time_us_ci":[1,2]}]}}})"
        "\n"
        R"({"suites":{"ipc":{"checks":["b"]}},"faults":[{"text":"x"}],"closed":true})"
        "\n"},
       300},
      {"run_folder", fuzz_run_folder, run_folder_seeds(), 100},
      {"night", fuzz_night, {frozen_night()}, 150},
      {"log",
       fuzz_log,
       {"1: \x1b[31mcudaIpcOpenMemHandle failed: invalid argument\x1b[0m\r\n"
        "srun: error: n1: tasks 0-1,7: Exited with exit code 255\n"
        "n2:12:34 [0] NCCL WARN Duplicate GPU detected : rank 0 and rank 1 both on CUDA device 1000\n"
        "[n1:99] *** Process received signal ***\n[rank3]: CUDA error: out of memory\n"},
       300},
      {"program_output",
       fuzz_program_output,
       {"rate = *([0-9.D+]+)\frate = 1.5D+2\r\nhttps://a:b@c/?token=12345678\n"},
       300},
  };
  return targets;
}

}  // namespace launchmatrix
