// tests/format-1 is a run on simulated GPUs, as format 1 wrote it. It must never be written anew.

#include <gmock/gmock.h>

#include "results/verdict/nightly/night.hpp"
#include "results/verdict/nightly/nightly.hpp"
#include "results/verdict/verdict.hpp"
#include "support/error.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace launchmatrix {
namespace {

constexpr const char* format_1_run = SOURCE_DIR "/tests/format-1";

TEST(StoredRun, OfFormat1KeepsItsMeaning) {
  const auto folder = RunFolder::open(format_1_run);
  const auto run = folder.read();
  const auto judged = judge_run(run);
  EXPECT_EQ(judged.verdict, Verdict::fail);
  EXPECT_EQ(std::tuple(judged.tally.passed, judged.tally.failed, judged.tally.unfinished), std::tuple(2, 2, 0));
  EXPECT_THAT(judged.assessment.remarks, testing::Contains("2 of 3 limits met."));
  EXPECT_EQ(find_result(judged.cells.at(0), "md")->findings.at(0).cause, "slower-than-baseline");
  EXPECT_EQ(find_result(judged.cells.at(1), "md")->findings.at(0).cause, "below-limit");
  EXPECT_EQ(run.header.nodes.at(0).worker.gpus.at(1).pci, "0000:02:00.0");
  const CellRecord& pair = run.launches.at(1);
  EXPECT_EQ(pair.axes.at("tasks_per_node"), "2");
  EXPECT_EQ(pair.ranks.at(1).health.at(1).pcie_width, 8);
  EXPECT_EQ(find_point(pair.results.at(0), "accumulate", 1024)->time_us, 2.3175684931506852);
  EXPECT_EQ(pair.results.at(1).metrics.at(0).value, 50);
  const auto night = read_night(folder, "frozen");
  ASSERT_TRUE(night);
  EXPECT_EQ(night.value_or(Night()).entries.at(2).figures.at(0).value, 2.31757);
}

/// The changes of a night of tests/format-1-history, when it is compared anew with the nights before it.
std::vector<Change> changes_of_old_night(std::size_t night) {
  auto folders = runs_in(SOURCE_DIR "/tests/format-1-history");
  auto run = folders.at(night).read();
  folders.erase(folders.begin() + static_cast<std::ptrdiff_t>(night), folders.end());
  compare_night(read_history(folders, "nightly"), std::nullopt, run);
  const Nightly& nightly = run.header.nightly;
  EXPECT_EQ(nightly.accepted, "20270108-115151");
  EXPECT_EQ(std::tuple(nightly.nights, nightly.figures, nightly.uncompared), std::tuple(static_cast<int>(night), 2, 0));
  EXPECT_THAT(nightly.losses, testing::IsEmpty());
  EXPECT_THAT(nightly.unreadable, testing::IsEmpty());
  return nightly.changes;
}

TEST(StoredHistory, OfFormat1IsStillTheBaseline) {
  EXPECT_THAT(changes_of_old_night(3), testing::IsEmpty());
  const auto changes = changes_of_old_night(4);
  ASSERT_EQ(changes.size(), 1);
  EXPECT_EQ(changes[0].kind, Change::Kind::slower);
  EXPECT_NEAR(changes[0].time_ratio, 2, 0.01);
}

/// What reading the run says once the first `from` in `file` has become `to`.
std::string refusal_after(const std::string& file, const std::string& from, const std::string& to) {
  const ScratchFolder scratch;
  fs::copy(format_1_run, scratch.path);
  auto text = read_file(scratch.path / file);
  write_file(scratch.path / file, text.replace(text.find(from), from.size(), to));
  try {
    const auto judged = judge_run(RunFolder::open(scratch.path).read());
    return join(judged.gaps(), " ");
  } catch (const InputError& error) {
    return error.what();
  }
}

TEST(StoredRun, ThatIsDamagedIsRefusedOrHasAGap) {
  const std::vector<std::array<std::string, 4>> cases{
      {"run.json", R"("format_version": 1)", R"("format_version": 4294967297)", "Use a newer launchmatrix"},
      {"run.json", R"("format_version": 1)", R"("format_version": 1.5)", "is no version"},
      {"run.json", R"("rounds": 1)", R"("rounds": 0)", "it has 0 rounds"},
      {"run.json", R"("rounds": 1)", R"("rounds": 4294967297)", R"("rounds" is none that it can have)"},
      {"run.json", R"("rounds": 1)", R"("rounds": 1e300)", R"("rounds" is none that it can have)"},
      {"run.json", R"("no_skips": false)", R"("no_skips": "no")", "must be boolean"},
      {"run.json", R"("limits": [)", R"("limits": [7, )", "belongs where there is number"},
      {"run.json", R"("planned": [)", R"("planned": ["a", "a", )", "planned twice"},
      {"run.json", R"("cell": "mpirun/1x1)", R"("cell": "srun/1x1)", "which did not run"},
      {"run.json", R"("kind": "slower")", R"("kind": "slowr")", R"("kind" is none that it can have)"},
      {"cells.jsonl", R"("id":"mpirun)", R"("id":"srun)", "on line 1 of cells.jsonl was never planned"},
      {"cells.jsonl", R"("memory":"device",)", "", "lacks the axis memory"},
      {"cells.jsonl", R"("mps":"off",)", "", "has other axes than the first"},
      {"cells.jsonl", R"("results":)", R"("result":)", "has results for []"},
      {"cells.jsonl", R"("status":"pass")", R"("status":true)", "damaged in line 1"},
      {"cells.jsonl", R"("severity":"warning")", R"("severity":"error")", "do not fit its status, pass"},
      {"cells.jsonl", R"("bytes":1024)", R"("bytes":-1)", "damaged in line 1"},
      {"cells.jsonl", "\n", "\n[]\n", "damaged in line 2"}};
  for (const auto& [file, from, to, message] : cases)
    EXPECT_THAT(refusal_after(file, from, to), testing::HasSubstr(message)) << to;
}

}  // namespace
}  // namespace launchmatrix
