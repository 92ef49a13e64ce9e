#include <fmt/format.h>

#include "harness/commands/commands.hpp"
#include "results/nightly/night_file.hpp"
#include "results/verdict.hpp"
#include "support/error.hpp"

namespace launchmatrix {

int accept_command(const fs::path& run) {
  const auto folder = RunFolder::open(run);
  const auto stored = folder.read();
  const auto judged = judge_run(stored);
  const auto night = night_of(stored, judged.cells);
  std::size_t figures = 0;
  std::size_t failed = 0;
  for (const auto& reading : night.readings) {
    figures += reading.figures.size();
    failed += reading.cause.empty() ? 0 : 1;
  }
  if (failed == night.readings.size())
    throw InputError("{} cannot be a baseline: nothing passed in it.", folder.path().string());
  if (figures == 0 && failed > 0)
    throw InputError("{} cannot be a baseline: it has failures, and no figure.", folder.path().string());
  accept_run(folder);
  fmt::print(
      "{} is now the baseline of {}, with {}. Its verdict was \"{}\".{}\nTo undo this, delete its file `accepted`.\n",
      folder.path().string(), night.matrix, count_of(figures, "figure"), to_string(judged.verdict),
      failed > 0 ? " Failures stay failures, unless the matrix expects them." : "");
  return 0;
}

}  // namespace launchmatrix
