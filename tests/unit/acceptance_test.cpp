#include "harness/judge/judge.hpp"
#include "harness/matrix/cells.hpp"
#include "launchers/node/survey.hpp"
#include "results/record/links.hpp"
#include "results/verdict/verdict.hpp"
#include "tests/unit/ranks.hpp"

namespace launchmatrix {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::size_t one_mib = std::size_t{1} << 20U;

/// Four GPUs that NVLink joins, and an active RDMA port.
Node linked_node(const std::string& host) {
  Node node = test_node(host);
  node.rdma_ports = {{"mlx5_0:1", true}};
  node.worker.software["driver"] = "580.65.06";
  for (auto& gpu : node.worker.gpus) {
    gpu.name = "NVIDIA A100-SXM4-80GB";
    node.worker.ceilings[gpu.uuid] = {2000, 40 * one_mib, 4, 16, 300, uuids_of(node.worker.gpus)};
    std::erase(node.worker.ceilings[gpu.uuid].nvlink_peers.value(), gpu.uuid);
  }
  return node;
}

class Acceptance : public testing::Test {
 protected:
  /// Adds a round of the cell `id` that passed `suite`, with a rank on each of `hosts`.
  SuiteResult& add(const std::string& id, const Strings& hosts, const std::string& suite, const Points& points = {}) {
    if (!has(run.header.planned, id)) run.header.planned.push_back(id);
    auto& cell = run.launches.emplace_back(CellRecord{.id = id, .axes = {{"memory", "device"}, {"mps", "off"}}});
    for (const auto& host : hosts) {
      const auto number = static_cast<int>(cell.ranks.size());
      cell.ranks.push_back({.rank = number, .host = host, .gpu = test_gpu(number).uuid});
    }
    return cell.results.emplace_back(SuiteResult{.suite = suite, .status = Status::pass, .points = points});
  }

  SuiteResult& add_allreduce(const std::string& id, double bus_gb_per_s, const Strings& hosts = {"n1", "n1"}) {
    return add(id, hosts, "nccl",
               {{.benchmark = "allreduce",
                 .bytes = one_mib,
                 .time_us = 10,
                 .gb_per_s = bus_gb_per_s / 2,
                 .bus_gb_per_s = bus_gb_per_s}});
  }

  /// Unless it is to judge the `whole_machine`, it leaves out what is unproven about nodes and GPUs.
  Verdict under(const std::string& limit, bool whole_machine = false) {
    run.header.limits = read_matrix("suites: nccl\nmatrix: {nodes: 1}\nlimits: {" + limit + "}", "m.yaml", ".").limits;
    judged = judge_run(run);
    if (whole_machine) return judged.verdict;
    std::erase_if(judged.assessment.claims, [](const Claim& claim) {
      return claim.state == Claim::State::unproven &&
             (claim.kind == Claim::Kind::node || claim.kind == Claim::Kind::gpu);
    });
    return verdict_of(judged.assessment.claims);
  }

  const Finding& cause_in(std::size_t cell) const { return judged.cells.at(cell).results.at(0).findings.at(0); }

  std::vector<Strings> table(const std::string& title) const {
    for (const auto& section : judge_run(run).assessment.sections) {
      if (section.title.contains(title)) return section.table;
    }
    return {};
  }

  const std::string bus_100 = "benchmark: allreduce, size: 1MiB, min_bus_bandwidth: 100 GB/s";
  launchmatrix::Run run{.header = {.nodes = {linked_node("n1"), linked_node("n2")}}};
  JudgedRun judged;
};

TEST_F(Acceptance, ANodeOrGpuThatNoLimitReachedIsUnproven) {
  add_allreduce("a", 100);
  run.header.nodes = {linked_node("n1"), linked_node("n2")};
  EXPECT_EQ(under(bus_100, true), Verdict::incomplete);
  EXPECT_THAT(judged.gaps(), Contains("No limit was measured on n2. Add --each-node."));
  EXPECT_THAT(judged.gaps(), Contains(HasSubstr("2 GPUs had no rank")));
}

TEST_F(Acceptance, ALimitHoldsForTheWorstPartAndNamesIt) {
  add("a", {"n1", "n1", "n2", "n2"}, "nccl",
      {{.benchmark = "allreduce",
        .bytes = one_mib,
        .time_us = 10,
        .bus_gb_per_s = 110,
        .parts = {{{0, 2}, 7}, {{1, 3}, 13}}}});
  EXPECT_EQ(under(bus_100), Verdict::fail);
  EXPECT_THAT(cause_in(0).evidence,
              HasSubstr("84.6 GB/s on the pair rank 1 (GPU-bbbbbbbb) on n1 and rank 3 (GPU-dddddddd) on n2"));
}

TEST_F(Acceptance, ALimitWhoseCellWasSkippedIsUnproven) {
  add_allreduce("a", 100);
  add("b", {}, "nccl").status = Status::skip;
  EXPECT_EQ(under(bus_100), Verdict::incomplete);
  EXPECT_EQ(table("Limits").at(1).at(0), "PARTLY MATCHED");
}

TEST_F(Acceptance, AMissNamesTheNodeTheFigureAndTheLimit) {
  add_allreduce("a", 100);
  EXPECT_EQ(under(bus_100), Verdict::pass);
  EXPECT_FALSE(judged.assessment.speed_judged.empty());
  EXPECT_EQ(under("benchmark: allreduce, size: 1MiB, min_bandwidth: 100 GB/s"), Verdict::fail);
  add_allreduce("b", 99.99, {"n2", "n2"});
  EXPECT_EQ(under(bus_100), Verdict::fail);
  EXPECT_EQ(judged.tally.failed, 1);
  EXPECT_EQ(cause_in(1).cause, "below-limit");
  EXPECT_EQ(cause_in(1).evidence,
            "Found 99.99 GB/s on n2 (allreduce at 1MiB). The limit: bus bandwidth at least 100 GB/s for nccl allreduce "
            "at 1MiB.");
  EXPECT_EQ(table("Limits").at(1).at(0), "MISSED 1 of 2");
}

TEST_F(Acceptance, NothingMeetsALimitByAccident) {
  add_allreduce("alone", 900).labels = {"no peer"};
  add_allreduce("host", 900);
  run.launches.back().axes["memory"] = "host";
  auto& failed = add_allreduce("failed", 900);
  std::tie(failed.status, failed.expected) = std::pair(Status::fail, true);
  EXPECT_EQ(under(bus_100), Verdict::incomplete);
  EXPECT_TRUE(judged.assessment.speed_judged.empty());
  EXPECT_EQ(table("Limits").at(1).at(0), "UNMATCHED");
  EXPECT_EQ(under(bus_100 + ", memory: host"), Verdict::pass);

  add_allreduce("good", 900);
  EXPECT_EQ(under(bus_100), Verdict::pass);
  EXPECT_EQ(under(bus_100 + ", mps: on"), Verdict::incomplete);
  EXPECT_EQ(under("benchmark: allreduce, size: 1MiB..2MiB, max_latency: 1s"), Verdict::incomplete);
  add_allreduce("full", 900).points[0].skipped = to_string(Skip::does_not_fit);
  EXPECT_EQ(under(bus_100), Verdict::incomplete);
  EXPECT_THAT(judged.gaps(), ElementsAre(HasSubstr("1MiB in full")));
}

TEST_F(Acceptance, OnlyALoneMissThatWasMeasuredAgainIsASpike) {
  const auto after = [&](std::string_view launches) {
    run.launches.clear();
    for (const char launch : launches) add_allreduce("a", launch == 'x' ? 50 : 120);
    return under(bus_100);
  };
  EXPECT_EQ(after("x"), Verdict::fail);
  EXPECT_THAT(judged.assessment.to_measure_again, ElementsAre("a"));
  EXPECT_EQ(after("x.."), Verdict::pass);
  EXPECT_THAT(table("Limits").at(1),
              ElementsAre("met but for 1 spike", testing::_, "50.0 GB/s", HasSubstr("missed in 1 of 3 launches")));
  EXPECT_EQ(after("....x"), Verdict::incomplete);
  EXPECT_THAT(judged.assessment.to_measure_again, ElementsAre("a"));
  EXPECT_EQ(after(".....xxxx"), Verdict::fail);
  EXPECT_EQ(after("..xx................"), Verdict::fail);
  EXPECT_EQ(after("..x....x............"), Verdict::pass);
  EXPECT_EQ(after("..x....x......x....."), Verdict::fail);
  after("....");
  add_allreduce("a", 60, {"n2", "n2"});
  EXPECT_EQ(under(bus_100), Verdict::fail);
  EXPECT_THAT(cause_in(0).evidence, HasSubstr("60.0 GB/s on n2"));
}

TEST_F(Acceptance, EachJobMustMeetTheLimit) {
  auto& points = add_allreduce("jobs", 120).points;
  points.push_back({.benchmark = "allreduce@job2", .bytes = one_mib, .bus_gb_per_s = 80});
  run.launches.back().ranks[0].job = 1;
  EXPECT_EQ(under(bus_100), Verdict::fail);
}

TEST_F(Acceptance, ATransportBindsOnlyItsOwnKindOfLink) {
  add("within", {"n1", "n1"}, "nccl").labels = {"P2P/CUMEM"};
  EXPECT_EQ(under("transport: NET/IB"), Verdict::incomplete);
  add("across", {"n1", "n1", "n2", "n2"}, "nccl").labels = {"P2P/CUMEM", "NET/IBext_v8"};
  EXPECT_EQ(under("transport: [p2p, NET/IB]"), Verdict::pass);
  EXPECT_EQ(under("transport: NET/IB/GDRDMA"), Verdict::fail);
  EXPECT_TRUE(judged.assessment.speed_judged.empty());
  add("staged", {"n1", "n1"}, "nccl").labels = {"NET/IB"};
  EXPECT_EQ(under("transport: NET/IB"), Verdict::pass);
  EXPECT_EQ(under("transport: [P2P, NET/IB]"), Verdict::fail);
  add("silent", {"n1", "n2"}, "nccl");
  EXPECT_EQ(under("transport: NET/IB"), Verdict::incomplete);
}

TEST_F(Acceptance, ANetworkDemandIsUnprovenIfNvlinkJoinedTheNodes) {
  add("rack", {"n1", "n1", "n2", "n2"}, "nccl").labels = {"P2P/MNNVL"};
  EXPECT_EQ(under("transport: [P2P, NET/IB]"), Verdict::incomplete);
  EXPECT_THAT(judged.gaps(), ElementsAre(HasSubstr("the network, which no launch on n[1-2] used")));
}

TEST_F(Acceptance, ModelsAndDriversMatchByWholeParts) {
  add_allreduce("a", 1);
  for (const char* met : {"model: a100", "model: A100 80GB", "model: [H100, A100]", "driver: 580", "driver: 580.65.6",
                          "min_driver: 580.9", "min_driver: 580.65.06", "gpus_per_node: 4"})
    EXPECT_EQ(under(met), Verdict::pass) << met;
  for (const char* missed :
       {"model: A10", "model: A100 40GB", "driver: 580.6", "min_driver: 580.100", "gpus_per_node: 5"})
    EXPECT_EQ(under(missed), Verdict::fail) << missed;
  run.header.nodes[1].worker = {};
  for (const char* unknown : {"model: A100", "driver: 580", "gpus_per_node: 4"})
    EXPECT_EQ(under(unknown), Verdict::incomplete) << unknown;
  EXPECT_EQ(under("model: A100, mps: off"), Verdict::pass) << "no such cell ran on n2";
}

TEST_F(Acceptance, ANodeThatLacksAGpuDoesNotFailItsPartner) {
  run.header.nodes[1].worker.gpus.pop_back();
  add_allreduce("pair", 1, {"n1", "n2"});
  EXPECT_EQ(under("gpus_per_node: 4"), Verdict::fail);
  EXPECT_EQ(judged.tally.failed, 0);
  EXPECT_THAT(judged.findings.at(0).evidence, HasSubstr("3 usable GPUs on n2"));
  add_allreduce("a@n2", 1, {"n2"});
  under("gpus_per_node: 4");
  EXPECT_EQ(cause_in(1).cause, "gpu-missing");
}

TEST_F(Acceptance, EccErrorsBetweenLaunchesFailTheRun) {
  for (const char* id : {"a", "b"}) {
    add_allreduce(id, 1);
    run.launches.back().ranks[0].health = {{.uncorrected_ecc = 1}, {.uncorrected_ecc = 1}};
  }
  EXPECT_EQ(causes_in(judge_run(run).findings), Strings{});
  run.launches.back().ranks[0].health = {{.uncorrected_ecc = 2}, {.uncorrected_ecc = 2}};
  EXPECT_EQ(causes_in(judge_run(run).findings), Strings{"gpu-hardware-fault"});
}

TEST_F(Acceptance, EccErrorsBetweenLaunchesFailTheirNodeAlthoughTheDriverIsLoadedAgainLater) {
  for (const std::uint64_t count : {0, 2, 0}) {
    add_allreduce("a", 1, {"n1", "n2"});
    run.launches.back().nodes = run.header.sweep.listed = {"n1", "n2"};
    run.launches.back().ranks[1].health = {{.uncorrected_ecc = count}, {.uncorrected_ecc = count}};
  }
  judged = judge_run(run);
  EXPECT_EQ(judged.verdict, Verdict::fail);
  EXPECT_THAT(judged.assessment.node_verdicts,
              ElementsAre(testing::FieldsAre("n1", NodeStatus::pass, ""),
                          testing::FieldsAre("n2", NodeStatus::fail, "had 2 uncorrected ECC errors during the run")));
}

TEST_F(Acceptance, AShareOfACeilingIsShownOnlyWhereItMeansSomething) {
  const auto share = [&](const std::string& path) {
    for (const auto& row : table("ceilings")) {
      if (row[1].starts_with(path)) return row[4];
    }
    return std::string();
  };
  const Point large{.benchmark = "on-device", .bytes = 128 * one_mib, .bus_gb_per_s = 1500};
  add("cached", {"n1"}, "copy", {{.benchmark = "on-device", .bytes = 64 * one_mib, .bus_gb_per_s = 1900}});
  add("busy", {"n1"}, "copy", {large}).labels = {to_string(Label::busy_gpu)};
  add("shared", {"n1", "n1"}, "copy", {large});
  run.launches.back().ranks[1].gpu = test_gpu(0).uuid;
  EXPECT_EQ(share("memory"), "-");
  add("fair", {"n1", "n1"}, "copy",
      {large,
       {.benchmark = "peer", .bytes = large.bytes, .bus_gb_per_s = 270},
       {.benchmark = "host-to-device", .bytes = large.bytes, .bus_gb_per_s = 25.2},
       {.benchmark = "device-to-host", .bytes = large.bytes, .bus_gb_per_s = 300}});
  EXPECT_EQ(share("memory"), "75%");
  EXPECT_EQ(share("NVLink"), "90%");
  EXPECT_EQ(share("PCIe 4 x16, to the GPU"), "80%");
  EXPECT_EQ(share("PCIe 4 x16, to the host"), "took another path");
}

TEST_F(Acceptance, ALinksKindOutlastsItsHealth) {
  auto& nodes = run.header.nodes;
  add("a", {"n1", "n1", "n2"}, "nccl");
  EXPECT_EQ(link_kind(run.launches[0], index_by_host(nodes)), "NVLink+RDMA");
  nodes[0].rdma_ports[0].active = false;
  nodes[0].worker.ceilings.begin()->second.nvlink_peers = Strings{};
  EXPECT_EQ(link_kind(run.launches[0], index_by_host(nodes)), "NVLink+RDMA");
  nodes[1].rdma_ports.clear();
  for (auto& entry : nodes[0].worker.ceilings) entry.second.nvlink_peers = Strings{};
  EXPECT_EQ(link_kind(run.launches[0], index_by_host(nodes)), "PCIe+Ethernet");
  nodes[0].worker.ceilings.clear();
  EXPECT_EQ(link_kind(run.launches[0], index_by_host(nodes)), "");
}

TEST_F(Acceptance, APoorTransportFailsUnlessItWasAskedForOrIsExpected) {
  auto& nodes = run.header.nodes;
  auto ranks = ranks_seeing({{0}, {1}});
  const auto causes = [&](const Launch& launch, const std::string& transport) {
    return causes_in(judge_transports(launch, nodes, ranks, {transport}));
  };
  EXPECT_EQ(causes({}, "P2P/CUMEM"), Strings{});
  EXPECT_EQ(causes({}, "SHM"), Strings{"host-staging-despite-nvlink"});
  EXPECT_EQ(causes({}, "NET/IB"), Strings{"host-staging-despite-nvlink"});
  EXPECT_EQ(causes({.nccl_transport = NcclTransport::network}, "NET/Socket"), Strings{});
  EXPECT_EQ(causes({.variables = {{"NCCL_P2P_DISABLE", "1"}}}, "SHM"), Strings{});
  nodes[0].worker.ceilings.clear();
  EXPECT_EQ(causes({}, "SHM"), Strings{});

  ranks[1].host = "n2";
  EXPECT_EQ(causes({}, "NET/IB"), Strings{});
  EXPECT_EQ(causes({.variables = {{"NCCL_IB_DISABLE", "1"}}}, "NET/Socket"), Strings{});
  EXPECT_EQ(causes({}, "NET/Socket"), Strings{"sockets-despite-rdma"});
  EXPECT_THAT(causes({}, to_string(Label::nvls_failed)), Contains("fabric-manager"));
  EXPECT_EQ(causes({.nccl_transport = NcclTransport::network}, "P2P/MNNVL"), Strings{"network-bypassed"});
  add("a", {"n1", "n2"}, "nccl").findings =
      judge_transports({.expected_causes = {"sockets-despite-rdma"}}, nodes, ranks, {"NET/Socket"});
  EXPECT_THAT(judge_run(run).assessment.remarks,
              Contains("Warning: NCCL used sockets between nodes that have RDMA in 1 cell."));
  nodes[1].rdma_ports[0].active = false;
  EXPECT_THAT(judge_transports({}, nodes, ranks, {"NET/Socket"}).at(0).evidence,
              HasSubstr("no RDMA port is active on n2"));
  nodes[0].rdma_ports[0].active = false;
  EXPECT_EQ(causes({}, "NET/Socket"), Strings{});
}

TEST(Health, IdlingAndThePowerCapAreNoFaults) {
  const auto causes = [](const std::vector<GpuHealth>& readings) {
    auto ranks = ranks_seeing({{0}});
    ranks[0].health = readings;
    return causes_in(judge_health({}, pointers_to(ranks)));
  };
  const GpuHealth slowed{.held_back_by = {by_hardware}};
  EXPECT_EQ(causes({{.pcie_width = 8, .pcie_full_width = 16},
                    {.held_back_by = {by_power_cap}, .pcie_width = 16, .pcie_full_width = 16}}),
            Strings{});
  EXPECT_EQ(causes({slowed, {}}), Strings{});
  EXPECT_EQ(causes({slowed}), Strings{});
  EXPECT_EQ(causes({slowed, slowed}), Strings{"gpu-throttled"});
  EXPECT_EQ(causes({{.too_hot_ms = 900}, {.too_hot_ms = 900}}), Strings{});
  EXPECT_EQ(causes({{.too_hot_ms = 900}, {.too_hot_ms = 1400}}), Strings{"gpu-throttled"});
  EXPECT_EQ(causes({{}, {.uncorrected_ecc = 3}}), Strings{"gpu-hardware-fault"});
  EXPECT_EQ(causes({{.corrected_ecc = 0}, {.corrected_ecc = 3}}), Strings{});
}

TEST(Health, TheLaunchsRanksAndMpsServerAreNotOtherProcesses) {
  auto ranks = ranks_seeing({{0, 1}, {0, 1}});
  std::tie(ranks[0].pid, ranks[1].pid) = std::pair(10, 11);
  const auto busy = [&](const std::vector<int>& pids) {
    ranks[0].health = {{.processes = pids}};
    return has_cause(judge_other_processes(std::vector{srun_of(2)}, pointers_to(ranks)), "gpu-busy");
  };
  EXPECT_FALSE(busy({10, 11}));
  EXPECT_TRUE(busy({10, 99}));
  EXPECT_FALSE(busy({7010, 7011})) << "another namespace's numbers";
  EXPECT_TRUE(busy({7010, 7011, 7099}));
  ranks[0].mps = true;
  EXPECT_FALSE(busy({10, 11, 5}));
  EXPECT_FALSE(busy({5}));
  EXPECT_TRUE(busy({10, 11, 5, 99}));
}

TEST(Survey, FindsRdmaPortsWhateverTheirState) {
  const auto classes = fs::path(testing::TempDir()) / random_token();
  for (const auto& [port, state] :
       {std::pair("mlx5_0/ports/1", "4: ACTIVE\n"), std::pair("mlx5_1/ports/1", "1: DOWN\n")}) {
    fs::create_directories(classes / "infiniband" / port);
    write_file(classes / "infiniband" / port / "state", state);
  }
  EXPECT_THAT(find_rdma_ports(classes),
              ElementsAre(testing::FieldsAre("mlx5_0:1", true), testing::FieldsAre("mlx5_1:1", false)));
  fs::remove_all(classes);
  EXPECT_TRUE(find_rdma_ports(classes).empty());
}

}  // namespace
}  // namespace launchmatrix
