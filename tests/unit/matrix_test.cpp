#include "harness/matrix/matrix.hpp"

#include <gmock/gmock.h>

#include "harness/matrix/cells.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

Strings cell_ids(const std::string& text) {
  const auto matrix = read_matrix(text, "m.yaml", ".");
  Strings ids;
  for (const auto& cell : expand_matrix(matrix, "srun", false)) ids.push_back(cell.id);
  return ids;
}

std::string matrix_refusal(const std::string& text) {
  try {
    cell_ids(text);
  } catch (const InputError& error) {
    return error.what();
  }
  return "accepted";
}

TEST(MatrixFile, BlocksAreCrossProductsWithoutTheExcludedOrRepeats) {
  EXPECT_EQ(cell_ids("matrix:\n- {tasks_per_node: [1, 2], mps: [off, on]}\n- {tasks_per_node: 2}\n- {nodes: all}\n"
                     "exclude: [{tasks_per_node: 1, mps: true}]"),
            (Strings{"srun/1x1", "srun/1x2", "srun/1x2/mps=on", "srun/allx1"}));
}

TEST(MatrixFile, IdsDoNotDependOnTheOrderOfAxesOrOnOtherValues) {
  EXPECT_THAT(cell_ids("matrix: {mps: [off, on], cpu_bind: default, mask: [reversed, per-rank]}"),
              testing::Contains(cell_ids("matrix: {mask: per-rank, mps: on}").at(0)));
}

TEST(MatrixFile, ValuesMeanWhatThePersonMeant) {
  for (const char* mask : {"0,2", "\"0,2\"", "0, 2", "[\"0,2\"]", "[[0, 2]]", "[[0,2]]"}) {
    EXPECT_EQ(cell_ids(std::string("matrix:\n  mask: ") + mask), Strings{"srun/1x1/mask=0,2"}) << mask;
  }
  for (const char* on : {"on", "true", "ON", "yes", "\"on\"", "[on, true]"}) {
    EXPECT_EQ(cell_ids(std::string("matrix:\n  mps: ") + on), Strings{"srun/1x1/mps=on"}) << on;
  }
  EXPECT_EQ(cell_ids("matrix: {Mask: Per_Rank, tasks-per-node: 02}"), Strings{"srun/1x2/mask=per-rank"});
  EXPECT_EQ(read_matrix("sizes: 8..1M\nmatrix: {nodes: 1}", "m.yaml", ".").workload.sizes.size(), 18U);
}

TEST(MatrixFile, TwoMasksAreNeverConfusedWithOne) {
  EXPECT_EQ(cell_ids("matrix: {mask: [0, 2]}"), (Strings{"srun/1x1/mask=0", "srun/1x1/mask=2"}));
  EXPECT_EQ(cell_ids("matrix: {mask: [\"0,2\", \"2,0\"]}").size(), 2U);
  for (const char* unclear : {"matrix: {mask: [0,2]}", "matrix: {mask: [inherit, 0,2]}", "matrix: {mask: 0,2}",
                              "matrix: {gpu_bind: [map_gpu:0,1]}"}) {
    EXPECT_THAT(matrix_refusal(unclear), testing::HasSubstr("\"0,2\"")) << unclear;
  }
}

TEST(MatrixFile, BadInputIsRefusedWithItsLineAndTheNearestSpelling) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"name: x\nmatrx: {}", R"(m.yaml:2: unknown key "matrx". Did you mean "matrix"?)"},
      {"matrix:\n  nodes: 1\n  mask: per-rnak",
       R"(m.yaml:3: mask: unknown value "per-rnak". Did you mean "per-rank"?)"},
      {"suites: [ipc, ncl]", R"(m.yaml:1: suites: unknown value "ncl". Did you mean "nccl"?)"},
      {"matrix:\n  tasks_per_node:\n  - 1\n  - 0", "m.yaml:4: tasks_per_node: \"0\" is not a whole number"},
      {"matrix:\n  nodes: {a: 1}", "m.yaml:2: nodes: a single value belongs here"},
      {"matrix:\n  nodes: []", "m.yaml:2: nodes: the list is empty"},
      {"matrix:\n  mask:\n", "m.yaml:2: mask: the value is missing"},
      {"matrix:\n  mps: on\n  mps: off", "m.yaml:3: the key \"mps\" is given twice"},
      {"matrix:\n\tmps: on", "m.yaml:2: this line is indented with a tab"},
      {"matrix: {nodes: [1}", "m.yaml:1: this is not valid YAML"},
      {"", "m.yaml:1: the file is empty"},
      {"name: x", "m.yaml:1: the matrix is empty"},
      {"matrix: []", "m.yaml:1: the matrix is empty"},
      {"nodes: 2", "this is an axis"},
      {"matrix: {nodes: 1}\nexclude: {nodes: 1}", "removes every cell"},
      {"matrix: {nodes: 1}\nexpect: {suite: ipc}", "m.yaml:2: expect: an expected failure needs its `cause`"},
      {"matrix: {nodes: 1}\nexpect: {cause: hung}", R"(Did you mean "hang"?)"},
      {"matrix: {nodes: 1}\nsizes: 12", "multiple of 8"},
      {"matrix: {nodes: 1}\ntimeout: 1:30", "not a duration"},
      {"matrix: {nodes: 1}\nenv: {tuned: {A: 1}}", "m.yaml:2: env: no cell uses this"},
      {"matrix: {nodes: 1}\nlaunchers: {own: 'go -n {task}'}", R"(Did you mean "tasks"?)"},
      {"matrix: {nodes: 1}\nsuites: [{name: ../x, command: y}]", "must be 1 to 64 letters"},
      {"matrix: {nodes: 1}\nsuites: [{name: x, command: y, metrics: {m: {pattern: a, better: lower}}}]",
       "needs a group"},
      {"matrix: {nodes: 1}\nMatrix: {nodes: 2}", "m.yaml:2: the key \"matrix\" is given twice"},
      {"env: {e: {A: 1, A: 2}}", "the key \"A\" is given twice"},
      {"launcher_args: {a: {mpirun: -a, mpiexec: -b}}", "mpirun is given twice"},
      {"jobs: {pair: []}\nmatrix: {jobs: pair}", "m.yaml:1: pair: list from 2"},
      {"precision: 2,5%", "decimals with a point"},
      {"precision: 2", "not a percentage"},
      {"matrix: [&a {nodes: 1}, {<<: *a}]", "merge keys are not read"},
      {"wrapper: {w: [a, '', b]}", "launchers drop an empty word"},
      {"suites: [{name: x, command: 'y : z'}]", "start another program"},
      {"suites: [{name: x, command: y, failure: \"NaN\\n\"}]", "cannot hold a line break"},
      {"matrix: {nodes: 1}\nlimits: [{min_driver: 550,1}]", "decimals with a point"},
      {"matrix: {nodes: 1}\nlimits: [{max_latency: 2,5 us}]", "decimals with a point"},
      {", matrix: {nodes: 1}", "m.yaml:1: this is not valid YAML"},
  };
  for (const auto& [text, message] : cases) EXPECT_THAT(matrix_refusal(text), testing::HasSubstr(message)) << text;
}

TEST(MatrixFile, PastALimitItIsRefusedBeforeItIsBuilt) {
  std::string aliases = "a0: &a0 [x, x, x, x]\n";
  for (int i = 0; i < 40; ++i) aliases += fmt::format("a{0}: &a{0} [*a{1}, *a{1}]\n", i + 1, i);
  std::string counts = "[1";
  for (int i = 2; i <= 101; ++i) counts += fmt::format(", {}", i);
  const std::vector<std::pair<std::string, std::string>> cases{
      {aliases, "m.yaml:15: the file, with its aliases written out, has over 100,000 values"},
      {"a: &a " + std::string(60'000, 'x') + "\nb: [" + join(Strings(80, "*a"), ", ") + "]", "or 4 MiB"},
      {"matrix: &a [*a]", "m.yaml:1: this alias stands inside"},
      {"matrix: " + std::string(5000, '['), "m.yaml:1: lists and maps are nested over 32 deep"},
      {"\nname: " + std::string(70'000, 'x'), "m.yaml:2: this line is longer than 64 KiB"},
      {std::string(5 << 20, 'x'), "larger than 4 MiB"},
      {fmt::format("matrix: {{nodes: {0}], tasks_per_node: {0}], cpus_per_task: {0}]}}", counts),
       "the limit is 1000000"}};
  for (const auto& [text, message] : cases) EXPECT_THAT(matrix_refusal(text), testing::HasSubstr(message));
}

TEST(MatrixFile, AMistypedIdIsRefusedEvenBesideARightOne) {
  auto matrix = read_matrix("matrix: {nodes: [1, 2]}", "m.yaml", ".");
  auto cells = expand_matrix(matrix, "srun", false);
  EXPECT_THROW(select_only({"id=srun/1x1", "id=srun/1x2"}, matrix, cells), InputError);
  select_only({"id=srun/2x1"}, matrix, cells);
  EXPECT_THAT(cells, testing::ElementsAre(testing::Field(&Cell::id, "srun/2x1")));
}

TEST(MatrixFile, TheBuiltInOneAlwaysHasRanksThatShareAGpu) {
  for (const int gpus : {1, 2, 3, 4, 8}) {
    const Nodes nodes{{.name = "n1", .cpus = 64, .cores = 64, .gpu_count = gpus}};
    const auto ids =
        cell_ids(built_in_matrix({.kind = Allocation::Kind::slurm, .manages_gpus = true}, nodes, true, false));
    EXPECT_THAT(ids, testing::IsSupersetOf(
                         {fmt::format("srun/1x{}/mps=on/cpu_bind=none/nccl_transport=network", 2 * gpus),
                          fmt::format("srun/1x{}/mask=per-rank", gpus), std::string("mpirun/1x4/cpu_bind=none")}));
  }
}

std::vector<Limit> limits_read(const std::string& entry) {
  return read_matrix("suites: [mpi, nccl]\nmatrix: {nodes: 2}\nlimits: [{" + entry + "}]", "m.yaml", ".").limits;
}

TEST(MatrixFile, LimitsAreReadInTheUnitsThatPeopleType) {
  const std::vector<std::pair<std::string, double>> cases{
      {"min_bandwidth: 25 GB/s", 25},    {"min_bandwidth: 200Gb/s", 25},        {"min_bandwidth: 200 Gbps", 25},
      {"min_bandwidth: 25000 MB/s", 25}, {"min_bus_bandwidth: 1.5 TB/s", 1500}, {"min_bandwidth: 1 GiB/s", 1.073741824},
      {"max_latency: 2.5us", 2.5},       {"max_latency: 2.5 \u00b5s", 2.5},     {"max_latency: 2.5 \u03bcs", 2.5},
      {"max_latency: 2 ms", 2000},       {"max_latency: 900 ns", 0.9}};
  for (const auto& [demand, bound] : cases)
    EXPECT_NEAR(limits_read("benchmark: latency, size: 8B, " + demand).at(0).bound, bound, 1e-9) << demand;
}

TEST(MatrixFile, EachDemandOfAnEntryIsALimitOnItsSelection) {
  const auto limits = limits_read("nodes: 2, benchmark: latency, size: 8..16, max_latency: 5us, driver: 580.10");
  ASSERT_EQ(limits.size(), 2U);
  EXPECT_EQ(limits[0].text, "latency at most 5us for mpi latency at 8B..16B with nodes=2");
  EXPECT_EQ(limits[0].figures, (Strings{"latency-intra", "latency-inter"}));
  EXPECT_EQ(limits[0].cells, (AxisValues{{"memory", {"device"}}, {"nodes", {"2"}}}));
  EXPECT_EQ(limits[1].wanted, Strings{"580.10"});
}

TEST(MatrixFile, AnUnclearLimitIsRefusedWithItsLine) {
  const std::string latency = "benchmark: latency\n  size: 8B\n  ";
  const std::vector<std::pair<std::string, std::string>> cases{
      {latency + "max_latency: 5", "m.yaml:5: max_latency: \"5\" has no unit"},
      {latency + "min_bandwidth: 25 gb/s", "an unclear unit"},
      {latency + "min_bandwidth: 25 GB", "an unclear unit"},
      {latency + "min_bandwidth: 1,500 MB/s", "with a point"},
      {latency + "min_bandwidth: 0 GB/s", "not above zero"},
      {latency + "max_latency: nan us", "does not start with a number"},
      {latency + "model: H100", "m.yaml:3: benchmark: no demand"},
      {latency + "nodes: 2", "demands nothing"},
      {"benchmark: latency\n  max_latency: 5us", "needs a `size`"},
      {"size: 8B\n  max_latency: 5us", "needs a `benchmark`"},
      {"benchmark: allreduce\n  size: 8B\n  max_latency: 5us", "in nccl and mpi. Add `suite`"},
      {"benchmark: peer\n  size: 8B\n  max_latency: 5us", "there is no peer in"},
      {"metric: rate\n  min: 5", "one of your own programs"},
      {"transport: InfiniBand", "NET/IB"},
      {"transport: P2P\n  suite: mpi", "only the nccl suite"},
      {"driver: '>= 550'", "use `min_driver`"},
      {"min_driver: 12.4", "not a driver's version"},
      {"model: H100, H200", "as a list"},
      {"model: ''", "not a model"}};
  for (const auto& [entry, message] : cases)
    EXPECT_THAT(matrix_refusal("matrix: {nodes: 1}\nlimits:\n- " + entry), testing::HasSubstr(message)) << entry;
}

TEST(Units, SizesAndDurationsAreReadAsTyped) {
  EXPECT_EQ(parse_sizes("1 kb, 8B..40, 1.5KiB"), (Sizes{8, 16, 32, 40, 1024, 1536}));
  EXPECT_EQ(parse_sizes(format_sizes(parse_sizes("8..64,1000,1M..3M"))), parse_sizes("8..64,1000,1M..3M"));
  EXPECT_THROW(parse_sizes("1,024"), InputError);
  EXPECT_THROW(parse_sizes("8,064"), InputError) << "a thousands separator, not two sizes";
  EXPECT_EQ(parse_duration("1h30m"), 5400);
  EXPECT_EQ(parse_duration("1:30:00"), 5400);
  EXPECT_EQ(parse_duration("90"), 90);
  EXPECT_THROW(parse_duration("1h30"), InputError);
}

}  // namespace
}  // namespace launchmatrix
