#pragma once

#include "results/record/links.hpp"

namespace launchmatrix {

/// What must be the same for the figures of two runs to be compared. The memory kind is in the cell's id.
struct HardwareKey {
  Strings models;  ///< of the GPUs, then of the CPUs
  int nodes = 0;   ///< only for a cell of all nodes
  bool shared = false;
  Strings cores_per_rank;
  int ranks_per_gpu = 0;  ///< zero in host memory
  std::string link;       ///< see `link_kind`

  auto operator<=>(const HardwareKey&) const = default;

  /// Whether both are whole nodes of one kind, so that they can differ only in the placement or the links.
  bool is_same_hardware(const HardwareKey& other) const {
    return models == other.models && nodes == other.nodes && !shared && !other.shared;
  }
  /// For reports: "H100, EPYC 7763, whole node with 4 cores per rank, 1 rank per GPU, NVLink".
  std::string describe() const;
  /// As a night's file has it.
  std::string to_field() const;
  /// Also reads the sentence that release 0.1.0 stored.
  static HardwareKey from_field(std::string_view field);
};

HardwareKey hardware_of(const CellRecord& cell, const Nodes& nodes, const NodesByHost& by_host);

/// Makes text safe for a night's file, which is made of tab-separated lines.
inline std::string on_one_line(std::string text) {
  std::ranges::replace_if(text, [](unsigned char letter) { return letter < ' '; }, ' ');
  return text;
}

}  // namespace launchmatrix
