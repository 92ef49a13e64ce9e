
#include <fcntl.h>

#include "launchers/batch/slurm/slurm.hpp"
#include "results/store/run_folder.hpp"
#include "support/error.hpp"
#include "support/interrupt.hpp"
#include "support/process.hpp"
#include "support/secrets.hpp"

namespace launchmatrix {
namespace {

// While waiting for a job, both intervals grow with the time waited, within these limits.
constexpr double min_output_poll_s = 0.1;
constexpr double max_output_poll_s = 5;
constexpr double min_squeue_interval_s = 2;
constexpr double max_squeue_interval_s = 60;

/// The words of the sbatch command before the job's own options.
constexpr std::ptrdiff_t fixed_words = 5;

/// A job submitted with sbatch. It reports its exit code in a status file, so no accounting database is needed.
class SlurmJob final : public BatchJob {
 public:
  SlurmJob(const fs::path& runs, const Strings& sbatch_options, Strings arguments, std::string input);

  std::string describe() const override;
  void submit() override;
  int wait() const override;

 private:
  std::string script(const std::string& input) const;
  bool is_in_queue() const;

  fs::path output_;
  fs::path status_;
  Strings command_;
  Strings arguments_;
  std::string input_;
  Environment environment_;
  std::string id_;
  Strings cluster_;  ///< squeue's --clusters option, if the job went to another cluster
};

SlurmJob::SlurmJob(const fs::path& runs, const Strings& sbatch_options, Strings arguments, std::string input)
    : output_(fs::absolute(runs) / ("job-" + random_token() + ".out")),
      status_(fs::path(output_).replace_extension(".status")),
      command_{"sbatch", "--parsable", "--job-name=launchmatrix", "--open-mode=append",
               "--output=" + replace_all(output_.string(), "%", "%%")},
      arguments_(std::move(arguments)),
      input_(std::move(input)),
      environment_(current_environment()) {
  append(command_, sbatch_options);
  // Variables inherited from an enclosing Slurm job would break the new job's steps.
  if (environment_.contains("SLURM_JOB_ID")) {
    std::erase_if(environment_, [](const auto& entry) {
      return (entry.first.starts_with("SLURM") && !entry.first.starts_with("SLURM_CONF")) ||
             entry.first == mask_variable;
    });
  }
}

std::string SlurmJob::script(const std::string& input) const {
  // The script writes a status file, since Slurm's exit code cannot tell a failed cell from a lost node. The trap keeps
  // the shell alive at SIGTERM, so that launchmatrix can clean up. Slurm ends the steps before it sends SIGTERM, so
  // after a failure the script also asks squeue whether the job is ending.
  return fmt::format(
      "#!/bin/bash\nstate=\ntrap state=ENDED TERM\n{} {}{}\nstatus=$?\n"
      "((status == 0)) || state+=$(squeue --noheader --format=%T --jobs=\"$SLURM_JOB_ID\")\n"
      "echo $status ${{state#RUNNING}} >{}\nexit $status\n",
      shell_quote(sibling_program("launchmatrix").string()), shell_join(arguments_),
      input_.empty() ? "" : " < <(printf %s " + shell_quote(input) + ")", shell_quote(status_.string()));
}

std::string SlurmJob::describe() const {
  Secrets secrets(environment_);
  secrets.add_command(command_);
  return secrets.hide(
      fmt::format("{} <<'END'\n{}END\n", secrets.shell_words(command_), script("THE TEXT OF THE MATRIX")));
}

void SlurmJob::submit() {
  make_runs_folder(output_.parent_path());
  const auto answer = capture(command_, environment_, script(input_));
  const auto lines = split(trim(answer.out), '\n');
  if (answer.status != 0 || lines.empty())
    throw InputError(
        "Slurm did not take the job: {}\nIt was asked for with {}. If the site has a rule against one of these, state "
        "the job's size yourself, as with --gpus-per-node, --gpus, --cpus-per-task or --time.",
        answer.error, Secrets(environment_).hide(shell_join({command_.begin() + fixed_words, command_.end()})));
  const auto parts = split(lines.back(), ';');
  id_ = parts.front();
  if (parts.size() > 1) cluster_ = {"--clusters=" + parts[1]};
  fmt::print(stderr, "Submitted job {}. Its output goes to {}\n", id_, output_.string());
}

bool SlurmJob::is_in_queue() const {
  Strings argv{"squeue", "--noheader", "--all", "--format=%i", "--jobs=" + id_};
  append(argv, cluster_);
  const auto answer = ask_slurm(argv, environment_);
  // Keep waiting if the controller does not answer: the job may still be running.
  return answer.status == 0 ? answer.out.contains(id_) : !answer.error.contains("Invalid job id");
}

int SlurmJob::wait() const {
  Fd output;
  const auto relay = [&] {
    if (!output) output = Fd(::open(output_.c_str(), O_RDONLY | O_CLOEXEC));
    if (output) fmt::print("{}", read_all(output));
    std::fflush(stdout);
  };
  // The status file has the exit code, then the job's state if Slurm was ending the job, which may yet be requeued.
  const auto status = [&] { return fs::exists(status_) ? split_words(read_file(status_)) : Strings(); };

  catch_interrupts();
  const auto start = Clock::now();
  auto next_question = seconds_from_now(min_squeue_interval_s);
  // Wait a little after the job has left the queue: a network file system may show its last files late.
  auto give_up = Clock::time_point::max();
  try {
    while (status().size() != 1 && Clock::now() < give_up) {
      relay();
      throw_if_interrupted(std::clamp(seconds_since(start) / 20, min_output_poll_s, max_output_poll_s));
      if (Clock::now() < next_question) continue;
      const double pause = std::clamp(seconds_since(start) / 2, min_squeue_interval_s, max_squeue_interval_s);
      if (!is_in_queue()) give_up = std::min(give_up, seconds_from_now(pause));
      next_question = seconds_from_now(pause);
    }
  } catch (const Interrupted&) {
    throw Interrupted(fmt::format("stopped waiting. Job {0} goes on; `scancel {0}` ends it", id_));
  }
  relay();
  const auto words = status();
  fs::remove(status_);
  const int code = words.empty() ? -1 : parse_int(words.front()).value_or(-1);
  if (code < 0 || code > (words.size() == 1 ? 3 : 1))
    throw Interrupted(fmt::format("job {} ended before launchmatrix had finished", id_));
  return code;
}

}  // namespace

std::unique_ptr<BatchJob> Slurm::make_job(const fs::path& runs, const Strings& options, Strings arguments,
                                          std::string input) const {
  return std::make_unique<SlurmJob>(runs, options, std::move(arguments), std::move(input));
}

}  // namespace launchmatrix
