#include <fmt/format.h>
#include <hwloc.h>

#include "launchers/node/mask.hpp"
#include "launchers/node/survey.hpp"
#include "tests/unit/ranks.hpp"

namespace launchmatrix {
namespace {

/// Two sockets of two cores with two threads each, numbered as Linux does. `buses` are the GPUs under each socket.
Node synthetic_node(const std::array<std::array<int, 2>, 2>& buses, const std::string& cpus = "0-7") {
  const auto object = [](const char* type, int index, unsigned set, unsigned numa, const std::string& inside = "") {
    return fmt::format(
        R"(<object type="{0}" os_index="{1}" cpuset="{2:#x}" complete_cpuset="{2:#x}" nodeset="{3:#x}" complete_nodeset="{3:#x}">{4}</object>)",
        type, index, set, numa, inside);
  };
  std::string sockets;
  for (int socket = 0; socket < 2; ++socket) {
    const unsigned numa = 1U << socket;
    const unsigned set = 0x33U << (2 * socket);
    auto inside = object("NUMANode", socket, set, numa);
    for (int core = 2 * socket; core < 2 * socket + 2; ++core) {
      inside += object("Core", core, 0x11U << core, numa,
                       object("PU", core, 1U << core, numa) + object("PU", core + 4, 0x10U << core, numa));
    }
    for (const int bus : buses[socket]) {
      inside += fmt::format(
          R"(<object type="PCIDev" pci_busid="0000:{:02x}:00.0" pci_type="0302 [10de:20b0] [10de:0000] a1"/>)", bus);
    }
    sockets += object("Package", socket, set, numa, inside);
  }
  const auto xml = R"(<?xml version="1.0"?>)"
                   "\n"
                   R"(<topology version="2.0">)" +
                   object("Machine", 0, 0xff, 3, sockets) + "</topology>";

  hwloc_topology_t topology = nullptr;
  hwloc_topology_init(&topology);
  hwloc_topology_set_io_types_filter(topology, HWLOC_TYPE_FILTER_KEEP_ALL);
  EXPECT_EQ(hwloc_topology_set_xmlbuffer(topology, xml.c_str(), static_cast<int>(xml.size()) + 1), 0);
  EXPECT_EQ(hwloc_topology_load(topology), 0);
  Node node;
  for (int number = 0; number < 4; ++number)
    node.worker.gpus.emplace_back(test_gpu(number)).pci = fmt::format("0000:{:02x}:00.0", number + 1);
  add_topology(node, topology, parse_indices(cpus));
  hwloc_topology_destroy(topology);
  return node;
}

GpuIndices nearest_for(const Node& node, int local_rank, const std::string& cpus) {
  return resolve_mask("nearest", 0, local_rank, node.worker.gpus, cpus).value();
}

TEST(Topology, CountsCoresAndNumaNodesWithinTheJobsCpus) {
  const auto node = synthetic_node({{{1, 2}, {3, 4}}}, "1-3,5-7");
  EXPECT_EQ(node.core_cpus, (Strings{"1,5", "2,6", "3,7"}));
  EXPECT_EQ(count_cores(&node, "2,6"), 1);
  EXPECT_EQ(numa_nodes_of(node, "2,6"), "1");
  EXPECT_EQ(numa_nodes_of(node, "1-2"), "0-1");
}

TEST(Topology, NearestPrefersTheGpusOfTheRanksSocket) {
  const auto node = synthetic_node({{{1, 2}, {3, 4}}});
  EXPECT_EQ(nearest_for(node, 0, "0,4"), (GpuIndices{0, 1}));
  EXPECT_EQ(nearest_for(node, 1, "1,5"), (GpuIndices{1, 0}));
  EXPECT_EQ(nearest_for(node, 2, "2,6"), (GpuIndices{2, 3}));
  EXPECT_EQ(nearest_for(node, 2, "0-7").front(), 2U) << "unbound ranks spread over all";
}

TEST(Topology, NearestFollowsAReversedGpuOrder) {
  const auto node = synthetic_node({{{3, 4}, {1, 2}}});
  EXPECT_EQ(node.worker.gpus[0].near_cpus, "2-3,6-7");
  EXPECT_EQ(nearest_for(node, 0, "0,4"), (GpuIndices{2, 3}));
  EXPECT_EQ(nearest_for(node, 3, "3,7"), (GpuIndices{1, 0}));
}

TEST(Mask, CountsWithinTheRanksOwnGpus) {
  const auto gpus = test_node("n1").worker.gpus;
  EXPECT_EQ(resolve_mask("1,0", 2, 1, gpus, "").value(), (GpuIndices{3, 2}));
  EXPECT_EQ(resolve_mask("GPU-cc,0", 0, 0, gpus, "").value(), (GpuIndices{2, 0}));
  for (const char* outside : {"2", "GPU-aa", "0,GPU-cc", ""}) {
    EXPECT_FALSE(resolve_mask(outside, 2, 1, gpus, "").has_value()) << outside;
  }
}

}  // namespace
}  // namespace launchmatrix
