#include "harness/commands/command_line.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <CLI/CLI.hpp>

#include "harness/check/launch_line/launcher_options.hpp"
#include "harness/commands/commands.hpp"
#include "results/reports/reports.hpp"
#include "support/error.hpp"
#include "support/secrets.hpp"
#include "support/version.hpp"

namespace launchmatrix {
namespace {

void add_worker_option(CLI::App& command, fs::path& worker) {
  command.add_option("--worker", worker, "Use another worker: its path, or the suffix of one beside launchmatrix")
      ->type_name("WORKER");
}

void add_site_options(CLI::App& command, MatrixOptions& options, bool host_file) {
  command.add_flag("--host", options.host, "Use host memory, for machines with no GPU");
  add_worker_option(command, options.site.worker);
  if (host_file)
    command.add_option("--hostfile", options.site.host_file, "Use these hosts, outside a scheduler's job")
        ->type_name("FILE");
}

void add_partition_option(CLI::App& command, SiteOptions& options) {
  command
      .add_option("-p,--partition", options.partition, "Describe this Slurm partition's nodes, and not this machine")
      ->type_name("NAME")
      ->excludes("--hostfile");
}

void add_only_option(CLI::App& command, Strings& only, const char* help) {
  command.add_option("--only", only, help)->type_name("KEY=VALUE")->allow_extra_args(false);
}

void add_matrix_options(CLI::App& command, MatrixOptions& options, bool host_file = true) {
  command.add_option("matrix", options.file, "A matrix file; the built-in matrix if left out")->type_name("FILE");
  add_site_options(command, options, host_file);
  add_only_option(command, options.only, "Only cells with this value of an axis, this suite or this id");
  command.add_option("--repeat", options.repeat, "Launch every cell this many times, in alternation")
      ->check(CLI::Range(1, 100000))
      ->type_name("N");
}

void add_sweep_options(CLI::App& command, SweepOptions& options) {
  command.add_flag("--each-node", options.each_node, "Run the single-node cells on every node, and name the outliers");
  command.add_flag("--pairs", options.pairs, "Run the two-node cells on pairs of nodes, and name bad nodes and links");
  command.add_option("--duration", options.duration, "Repeat the cells for this long, as a burn-in")->type_name("TIME");
}

void add_run_options(CLI::App& command, RunOptions& options, bool host_file) {
  add_matrix_options(command, options.matrix, host_file);
  command.add_option("--runs", options.runs, "Keep the run under this folder, which all nodes must see")
      ->type_name("DIR");
  command.add_option("--resume", options.resume, "Finish a run that was stopped")->type_name("RUN");
  command.add_option("--budget", options.budget, "Stop cleanly after this long, such as 20m")->type_name("TIME");
  command.add_option("--baseline", options.baseline, "Compare with this run, or with the history in the runs folder")
      ->type_name("RUN|history");
  add_sweep_options(command, options.sweep);
  command.add_flag("--no-skips", options.no_skips, "Count a skip as a failure");
}

void add_submit_options(CLI::App& command, SubmitOptions& options) {
  add_run_options(command, options.run, false);
  command.add_flag("--wait", options.wait, "Show the job's output, and exit as `run` does");
  command.add_flag("--dry-run", options.dry_run, "Print the sbatch command and its script instead");
  command.add_flag("--idle", options.idle,
                   "Of the nodes to test, take only those that are idle now; --resume tests the rest");
  for (const std::string names :
       {"-p,--partition", "-A,--account", "-C,--constraint", "--reservation", "-q,--qos", "-t,--time", "-N,--nodes",
        "-w,--nodelist", "--gres", "--gpus-per-node", "-c,--cpus-per-task", "--mem"}) {
    const auto name = names.substr(names.find("--"));
    command
        .add_option_function<std::string>(
            names, [&options, name](const std::string& value) { options.sbatch.push_back(name + "=" + value); })
        ->group("Passed to sbatch, as is any other --option=value and all that follows \"--\"");
  }
  command.allow_extras();
}

/// Refuses an unknown option that looks like a typo of one of `submit`'s. Other unknown options go to sbatch, since
/// sites add their own.
void refuse_misspelt_options(const CLI::App& submit) {
  for (const auto& word : submit.remaining()) {
    if (!word.starts_with("--")) continue;
    const auto name = word.substr(0, word.find('='));
    if (knows_long_option(option_table("sbatch"), name.substr(2))) continue;
    for (const auto* option : submit.get_options()) {
      if (edit_distance(name, option->get_name()) <= (name.size() > 8 ? 2 : 1))
        throw InputError("unknown option {}. {} If it is sbatch's, put it after \"--\".", name,
                         suggest(name, {option->get_name()}));
    }
  }
}

void add_check_options(CLI::App& command, CheckOptions& options) {
  command.add_option("script", options.script, "A job script; or give a launch line after \"--\"")->type_name("FILE");
  command.add_option("--suites", options.suites, "What the program needs, such as placement,ipc")
      ->type_name("SUITES")
      ->delimiter(',')
      ->allow_extra_args(false);
  command.add_flag("--host", options.host, "Use host memory, for launches with no GPU");
  command.add_option("--timeout", options.timeout, "For each launch")->type_name("TIME")->capture_default_str();
  command.add_option("--runs", options.runs, "Keep the records under this folder, which all nodes must see")
      ->type_name("DIR");
  add_worker_option(command, options.worker);
  command.add_flag("--here", options.here, "Try the script's launches in this allocation, without submitting a job");
  command.add_flag("--dry-run", options.dry_run, "Only show what was understood, and the known traps");
  command.add_flag("--json", options.json, "With --dry-run, as JSON")->needs("--dry-run");
}

/// The commands, and the values that parsing fills in for them.
struct CommandLine {
  CommandLine();

  CLI::App app{
      "Runs GPU communication kernels under a matrix of launch configurations, and says which pass, how fast\n"
      "they are, and why the others fail.",
      "launchmatrix"};
  std::map<const CLI::App*, std::function<int()>> actions;
  RunOptions run;
  bool json = false;
  bool matrix_on_input = false;
  SubmitOptions submit;
  ReportOptions report;
  CompareOptions compare;
  AcceptOptions accept;
  CheckOptions check;
  ExplainOptions explain;
};

CommandLine::CommandLine() {
  app.set_version_flag("--version", std::string("launchmatrix ") + launchmatrix_version);
  app.footer(
      "Exit codes: 0 all as expected, 1 an unexpected failure, 2 bad usage or input, 3 interrupted, incomplete or "
      "nothing ran.");
  const auto add = [&](const char* name, const char* help, std::function<int()> action) -> CLI::App& {
    auto* command = app.add_subcommand(name, help);
    actions[command] = std::move(action);
    return *command;
  };
  app.require_subcommand(0, 1);
  app.failure_message([](const CLI::App* command, const CLI::Error& error) {
    return Secrets(current_environment()).hide(CLI::FailureMessage::simple(command, error));
  });

  auto& runner = add("run", "Run a matrix on this machine or in this allocation", [&] { return run_command(run); });
  add_run_options(runner, run, true);
  runner.add_option("--expect-nodes", run.sweep.nodelist, "Give each of these nodes a verdict, even if it is not here")
      ->type_name("HOSTS");
  // `submit` passes the text that the file had at submission.
  runner.add_flag("--matrix-text-on-input", matrix_on_input)->group("");

  auto& plan = add("plan", "Show each cell's command, or why it will be skipped",
                   [&] { return plan_command(run.matrix, run.sweep, json); });
  add_matrix_options(plan, run.matrix);
  add_partition_option(plan, run.matrix.site);
  add_sweep_options(plan, run.sweep);
  plan.add_flag("--json", json, "As JSON");

  auto& init =
      add("init", "Print the built-in matrix for this machine, to edit", [&] { return init_command(run.matrix); });
  add_site_options(init, run.matrix, true);
  add_partition_option(init, run.matrix.site);

  auto& submitter =
      add("submit", "Run a matrix in a Slurm job that is sized for it", [&] { return submit_command(submit); });
  add_submit_options(submitter, submit);

  auto& reporter = add("report", "Print a stored run", [&] { return report_command(report); });
  reporter.add_option("run", report.run, "A run folder; the latest if left out")->type_name("RUN");
  reporter.add_option("--format", report.format, "The kind of report")
      ->check(CLI::IsMember(keys_of(report_formats)))
      ->capture_default_str();
  reporter.add_flag("--ranks", report.ranks, "In text, add every cell's ranks and figures");

  auto& comparer = add("compare", "Show two runs, or cells that differ in one axis, side by side",
                       [&] { return compare_command(compare); });
  comparer.add_option("run", compare.run, "A run folder; the latest if left out")->type_name("RUN");
  comparer.add_option("later", compare.later_run, "A run to compare with it")->type_name("RUN");
  comparer.add_option("--by", compare.axis, "The axis, such as launcher")->type_name("AXIS");
  comparer.add_flag("--json", compare.json, "As JSON");

  auto& acceptor = add("accept", "Make a run the baseline for later nights", [&] { return accept_command(accept); });
  acceptor.add_option("run", accept.run, "A run folder")->type_name("RUN")->required();
  add_only_option(acceptor, accept.only, "Only results with this value of an axis, this suite or this id");

  auto& checker = add("check", "Try your own launch line or job script, with our worker in place of your program",
                      [&] { return check_command(check); });
  add_check_options(checker, check);

  auto& explainer = add("explain", "Name the cause in any job's log", [&] { return explain_command(explain); });
  explainer.add_option("logs", explain.logs, "Log files; - is standard input")->type_name("LOG");
  explainer.add_flag("--json", explain.json, "As JSON");
  explainer.add_flag("--list-causes", explain.list_causes, "Print every cause with its symptoms and fix");
}

/// The options that were given to `command` and that `receiver` takes too.
TypedOptions typed_options(const CLI::App& command, const CLI::App& receiver) {
  TypedOptions typed;
  for (const auto* option : command.get_options()) {
    const auto name = option->get_name();
    if (option->get_positional() || receiver.get_option_no_throw(name) == nullptr) continue;
    for (const auto& value : option->results())
      typed.words.push_back(option->get_expected_max() == 0 && value == "true" ? name : name + "=" + value);
  }
  return typed;
}

int parse_and_run(int argc, char** argv) {
  // What follows "--" belongs to another program.
  char** const dashes = std::find(argv, argv + argc, std::string_view("--"));
  const Strings foreign(std::min(dashes + 1, argv + argc), argv + argc);

  CommandLine line;
  CLI::App& app = line.app;
  if (argc > 1 && argv[1][0] != '-') {
    Strings names;
    for (const auto& [command, action] : line.actions) names.push_back(command->get_name());
    std::ranges::sort(names);
    if (!has(names, argv[1])) throw InputError("unknown command \"{}\". {}", argv[1], suggest(argv[1], names));
  }
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  if (app.get_subcommands().empty()) {
    fmt::print(stderr, "{}", app.help());
    return 2;
  }
  if (!foreign.empty() && !app.got_subcommand("check") && !app.got_subcommand("submit"))
    throw InputError("only check and submit take words after \"--\".");
  for (auto* matrix : {&line.run.matrix, &line.submit.run.matrix}) {
    if (!matrix->file.empty())
      matrix->text = line.matrix_on_input ? read_all(Fd(::dup(STDIN_FILENO))) : read_text_file(matrix->file);
  }
  line.check.launch = foreign;
  line.check.typed = typed_options(*app.get_subcommand("check"), *app.get_subcommand("check"));
  line.submit.typed = typed_options(*app.get_subcommand("submit"), *app.get_subcommand("run"));
  refuse_misspelt_options(*app.get_subcommand("submit"));
  append(line.submit.sbatch, app.get_subcommand("submit")->remaining());
  append(line.submit.sbatch, foreign);
  return line.actions.at(app.get_subcommands().front())();
}

}  // namespace

std::shared_ptr<const CLI::App> command_line_definition() {
  const auto line = std::make_shared<CommandLine>();
  return {line, &line->app};
}

int run_command_line(int argc, char** argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const InputError& error) {
    throw InputError("{}", Secrets(current_environment()).hide(error.what()));  // it may quote any input
  }
}

}  // namespace launchmatrix
