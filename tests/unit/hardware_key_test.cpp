#include "results/verdict/nightly/hardware_key.hpp"

#include <gtest/gtest.h>

namespace launchmatrix {
namespace {

TEST(HardwareKey, IsReadFromItsOwnFieldAndFromTheSentenceOfFormat1) {
  const std::map<std::string, HardwareKey> keys{
      {"NVIDIA H100, AMD EPYC 7763, 4 nodes, whole node with 4 or 8 cores per rank, 2 ranks per GPU, NVLink",
       {{"NVIDIA H100", "AMD EPYC 7763"}, 4, false, {"4", "8"}, 2, "NVLink"}},
      {"AMD Ryzen 7 with Radeon Graphics, shared node with 1 core per rank",
       {{"AMD Ryzen 7 with Radeon Graphics"}, 0, true, {"1"}}},
      {"whole node with 2 cores per rank", {.cores_per_rank = {"2"}}}};
  for (const auto& [sentence, key] : keys) {
    EXPECT_EQ(HardwareKey::from_field(sentence), key) << sentence;
    EXPECT_EQ(HardwareKey::from_field(key.to_field()), key) << key.to_field();
    EXPECT_EQ(key.describe(), sentence);
  }
}

}  // namespace
}  // namespace launchmatrix
