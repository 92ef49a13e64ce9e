#include "harness/judge/binary.hpp"

#include "tests/unit/ranks.hpp"

namespace launchmatrix {
namespace {

Strings binary_warnings(const BinaryInfo& program, const char* capability) {
  return causes_in(
      compare_binaries("md", program, {.libraries = {"libmpi.so.40"}}, {{.compute_capability = capability}}));
}

TEST(ProgramFile, CodeForOneGpuGenerationDoesNotServeAnother) {
  EXPECT_EQ(binary_warnings({.gpu_code = {80}}, "7.0"), Strings{"gpu-arch-mismatch?"});
  EXPECT_EQ(binary_warnings({.gpu_code = {80}}, "9.0"), Strings{"gpu-arch-mismatch?"});
  EXPECT_EQ(binary_warnings({.gpu_code = {70, 80}}, "8.6"), Strings{});
  EXPECT_EQ(binary_warnings({.gpu_code = {70}, .gpu_ptx = {70}}, "9.0"), Strings{});
}

TEST(ProgramFile, AnotherMpiOrAMissingGtlWarns) {
  EXPECT_EQ(binary_warnings({.libraries = {"libmpi.so.40"}}, "9.0"), Strings{});
  EXPECT_EQ(binary_warnings({.libraries = {"libmpi_gnu_123.so.12"}}, "9.0"),
            (Strings{"pmi-mismatch?", "gtl-not-linked?"}));
}

TEST(ProgramFile, IsReadWithoutBeingRun) {
  const auto worker = read_binary(WORKER_FILE);
  EXPECT_NE(mpi_of(worker), "");
#ifdef GPU_ARCHITECTURE
  EXPECT_THAT(worker.gpu_code, testing::Contains(GPU_ARCHITECTURE));
#endif
  EXPECT_EQ(read_binary(SOURCE_DIR "/scripts/test").libraries, Strings{});
}

}  // namespace
}  // namespace launchmatrix
