// Each test draws its cases from a fixed seed, and checks them against a plainer way to the same answer.

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <nlohmann/json.hpp>
#include <random>
#include <set>

#include "harness/matrix/cells.hpp"
#include "launchers/node/mask.hpp"
#include "results/store/json.hpp"
#include "results/store/rank_file.hpp"
#include "results/store/run_folder.hpp"
#include "support/host_list.hpp"
#include "support/process.hpp"
#include "tests/unit/scratch_folder.hpp"

namespace launchmatrix {
namespace {

class Property : public testing::Test {
 protected:
  int below(std::size_t count) { return static_cast<int>(random_() % count); }

  /// At least one, in any order.
  Strings some_of(Strings all) {
    std::ranges::shuffle(all, random_);
    all.resize(1 + below(all.size()));
    return all;
  }

  std::string odd_text() {
    const Strings pieces{"a",    " ", "\n", "\t",    "'", "\"", "\\",     "$HOME",
                         "`id`", "*", ";",  "{1,2}", "~", "#",  "\u00e9", "-n"};
    return join(some_of(pieces), "");
  }

  /// Changes every number and text in `value`, but for the words of enumerations.
  void scramble(nlohmann::json& value) {
    if (value.is_structured()) {
      for (const auto& item : value.items()) {
        if (!has(Strings{"status", "severity", "confidence", "kind", "better", "axes"}, item.key()))
          scramble(item.value());
      }
    } else if (value.is_number_float()) {
      value = std::ldexp(static_cast<double>(random_()), below(120) - 60);
    } else if (value.is_number()) {
      value = below(1U << 31U);
    } else if (value.is_boolean()) {
      value = below(2) == 0;
    } else if (value.is_string()) {
      value = odd_text();
    }
  }

  AxisValues some_axes() {
    const AxisValues all{{"launcher", {"srun", "mpirun", "flux"}},
                         {"nodes", {"1", "11", "all"}},
                         {"tasks_per_node", {"1", "11"}},
                         {"mask", {"inherit", "0,2", "2,0"}},
                         {"mps", {"off", "on"}}};
    AxisValues some;
    for (const auto& axis : some_of(keys_of(all))) some[axis] = some_of(all.at(axis));
    return some;
  }

  std::mt19937 random_{1};
};

std::vector<Axes> cross_product(const AxisValues& block) {
  std::vector<Axes> cells(1);
  for (const auto& axis : all_axes())
    cells[0].emplace(axis.name, axis.name == "launcher" ? "srun" : axis.default_value);
  for (const auto& [axis, values] : block) {
    for (auto cell : std::exchange(cells, {})) {
      for (const auto& value : values) {
        cell[axis] = value;
        cells.push_back(cell);
      }
    }
  }
  return cells;
}

TEST_F(Property, AMatrixHasEachCellOfItsBlocksOnceUnlessItIsExcluded) {
  std::map<std::string, Axes> cells_by_id;
  for (int trial = 0; trial < 60; ++trial) {
    std::vector<AxisValues> blocks(1 + below(3));
    for (auto& block : blocks) block = some_axes();
    const auto excluded = some_axes();
    std::set<Axes> wanted;
    for (const auto& block : blocks) {
      for (const auto& cell : cross_product(block)) {
        if (std::ranges::any_of(excluded, [&](const auto& axis) { return !has(axis.second, cell.at(axis.first)); }))
          wanted.insert(cell);
      }
    }
    const auto text = to_text({{"matrix", blocks}, {"exclude", excluded}}, 1);
    const auto matrix = read_matrix(text, "m.yaml", ".");
    if (wanted.empty()) {
      EXPECT_ANY_THROW(expand_matrix(matrix, "srun", false)) << text;
      continue;
    }
    for (const auto& cell : expand_matrix(matrix, "srun", false)) {
      EXPECT_EQ(wanted.erase(cell.axes()), 1U) << cell.id << " in " << text;
      EXPECT_EQ(cells_by_id.try_emplace(cell.id, cell.axes()).first->second, cell.axes()) << "an id means one cell";
    }
    EXPECT_THAT(wanted, testing::IsEmpty()) << text;
  }
}

TEST_F(Property, AHostListExpandsToTheHostsThatItWasMadeFrom) {
  const Strings stems{"n", "gpu-", "r1n", "", "10.0.0."};
  for (int trial = 0; trial < 300; ++trial) {
    Strings hosts{"login", "n"};
    for (int runs = 1 + below(5); runs > 0; --runs) {
      const auto& stem = stems[below(stems.size())];
      const int width = 1 + below(3);
      const int first = std::array{0, 5, 95, 995, 999'999'995}[below(5)] + below(6);
      for (int i = below(8); i >= 0; --i) hosts.push_back(fmt::format("{}{:0{}}", stem, first + i, width));
    }
    const std::set distinct(hosts.begin(), hosts.end());
    const auto list = format_host_list(hosts);
    auto expanded = expand_host_list(list);
    EXPECT_EQ(format_host_list(expanded), list);
    std::ranges::sort(expanded);
    EXPECT_EQ(expanded, Strings(distinct.begin(), distinct.end())) << list;
  }
}

TEST_F(Property, AMaskShowsOnlyTheRanksOwnGpusEachOnce) {
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<Gpu> granted(1 + below(8));
    for (std::size_t i = 0; i < granted.size(); ++i)
      granted[i] = {.uuid = fmt::format("GPU-{}abc", i), .near_cpus = std::to_string(below(4))};
    const std::size_t slice = below(3);
    const int rank = below(4);
    const std::size_t first = rank * slice;
    const std::size_t count = slice == 0 ? granted.size() : slice;
    const auto resolve = [&](const std::string& mask) {
      return resolve_mask(mask, static_cast<int>(slice), rank, granted, "0-1");
    };
    const bool fits = first + count <= granted.size();
    for (const char* mask : {"inherit", "per-rank", "reversed", "nearest"}) {
      const auto shown = resolve(mask);
      ASSERT_EQ(shown.has_value(), fits) << mask;
      if (!fits) continue;
      const auto& positions = shown.value();
      const std::set distinct(positions.begin(), positions.end());
      ASSERT_TRUE(!distinct.empty() && distinct.size() == positions.size()) << mask;
      EXPECT_TRUE(*distinct.begin() >= first && *distinct.rbegin() < first + count) << mask;
    }
    Strings entries;
    GpuIndices named;
    bool valid = fits;
    for (int length = 1 + below(3); length > 0; --length) {
      const std::size_t index = below(count + 1);
      valid = valid && index < count && !has(named, first + index);
      named.push_back(first + index);
      entries.push_back(below(2) == 0 ? std::to_string(index) : fmt::format("GPU-{}a", first + index));
    }
    const auto shown = resolve(join(entries, ","));
    ASSERT_EQ(shown.has_value(), valid) << join(entries, ",");
    if (valid) {
      EXPECT_EQ(shown.value(), named);
    }
  }
}

TEST_F(Property, EveryFieldOfARunReadsBackAsItWasWritten) {
  const fs::path frozen = SOURCE_DIR "/tests/format-1";
  const auto run = RunFolder::open(frozen).read();
  for (int trial = 0; trial < 10; ++trial) {
    nlohmann::json header = run.header;
    nlohmann::json cell = run.launches[1];
    scramble(header);
    scramble(cell);
    EXPECT_EQ(nlohmann::json(nlohmann::json::parse(to_text(header)).get<RunHeader>()), header);
    EXPECT_EQ(nlohmann::json(nlohmann::json::parse(to_text(cell)).get<CellRecord>()), cell);
  }
}

TEST_F(Property, ARankRecordIsTheSumOfItsPartsAndIsNotClosedIfCutAnywhere) {
  for (int trial = 0; trial < 20; ++trial) {
    const ScratchFolder scratch;
    write_file(scratch.path / "0.rank", "");
    const RankWriter writer(scratch.path / "0.rank");
    RankRecord whole;
    for (int parts = below(6); parts >= 0; --parts) {
      whole.activity = odd_text();
      whole.suites["ipc"].checks.push_back(odd_text());
      writer.write(
          {{"activity", whole.activity}, {"suites", {{"ipc", {{"checks", {whole.suites["ipc"].checks.back()}}}}}}});
    }
    whole.closed = true;
    writer.write({{"closed", true}});
    EXPECT_EQ(to_text(read_rank_records(scratch.path).at(0)), to_text(whole));
    const auto text = read_file(scratch.path / "0.rank");
    for (int cut = 0; cut < 5; ++cut) EXPECT_FALSE(parse_rank_record(text.substr(0, below(text.size()))).closed);
  }
}

TEST_F(Property, AQuotedWordReachesAProgramAsOneWord) {
  Strings words{""};
  while (words.size() < 200) words.push_back(odd_text());
  const auto answer = capture({"bash", "-c", "printf '%s\\0' " + shell_join(words)}, current_environment());
  EXPECT_EQ(answer.out, join(words, {"\0", 1}) + '\0');
}

}  // namespace
}  // namespace launchmatrix
