// launchmatrix-eigen: every rank solves a symmetric eigenproblem on each GPU that it sees, as multi-GPU solvers do.
// It needs no MPI, and is a program of its own so that only this suite loads cuSOLVER.
#include <cusolverDn.h>
#include <fmt/format.h>

#include "suites/cuda/cuda_check.hpp"
#include "suites/cuda/cuda_device.hpp"
#include "suites/eigen/spectrum.hpp"
#include "suites/worker/platform.hpp"

namespace launchmatrix {
namespace {

void check_solver(cusolverStatus_t status, const char* call) {
  if (status == CUSOLVER_STATUS_SUCCESS) return;
  check_cuda(cudaGetLastError(), call);
  const auto text = fmt::format("{}: cuSOLVER status {}", call, static_cast<int>(status));
  throw status == CUSOLVER_STATUS_ALLOC_FAILED ? Failure(text, "gpu-oom") : Failure(text);
}

std::vector<double> eigenvalues_on(int ordinal, const std::vector<double>& matrix, int n) {
  CudaDevice device(ordinal);
  cusolverDnHandle_t handle = nullptr;
  check_solver(cusolverDnCreate(&handle), "cusolverDnCreate");
  const std::unique_ptr<cusolverDnContext, decltype(&cusolverDnDestroy)> solver(handle, cusolverDnDestroy);
  check_solver(cusolverDnSetStream(handle, device.stream()), "cusolverDnSetStream");

  // The eigenvalues, the solver's status, then the matrix.
  const auto order = static_cast<std::size_t>(n);
  const auto matrix_start = PeerGroup::aligned(order + 1);
  const Buffer memory = device.allocate(matrix_start + matrix.size());
  auto* values = reinterpret_cast<double*>(memory.get());
  device.fill(memory.get(), order + 1, Pattern{.weight = 0});
  device.copy(memory.get() + matrix_start, reinterpret_cast<const Word*>(matrix.data()), matrix.size());
  int work_size = 0;
  constexpr auto mode = CUSOLVER_EIG_MODE_NOVECTOR;
  constexpr auto half = CUBLAS_FILL_MODE_LOWER;
  check_solver(cusolverDnDsyevd_bufferSize(handle, mode, half, n, values + matrix_start, n, values, &work_size),
               "cusolverDnDsyevd_bufferSize");
  const Buffer work = device.allocate(static_cast<std::size_t>(work_size));
  check_solver(
      cusolverDnDsyevd(handle, mode, half, n, values + matrix_start, n, values, reinterpret_cast<double*>(work.get()),
                       work_size, reinterpret_cast<int*>(values + order)),
      "cusolverDnDsyevd");

  std::vector<double> eigenvalues(order);
  Word status = 0;
  device.copy(reinterpret_cast<Word*>(eigenvalues.data()), memory.get(), order);
  device.copy(&status, memory.get() + order, 1);
  device.synchronize();
  if (status != 0)
    throw Failure(fmt::format("at n = {}, cusolverDnDsyevd gave info {}", n, static_cast<int>(status)), "wrong-result");
  return eigenvalues;
}

void solve_all(Recorder& recorder, int local_rank) {
  Rank rank;
  recorder.enter("", "choosing a GPU");
  choose_device(
      {.list_gpus = list_cuda_gpus, .open_gpu = [](int ordinal) { return std::make_unique<CudaDevice>(ordinal); }},
      true, local_rank, rank);
  recorder.placed(rank);
  for (const int n : eigen_orders) {
    const auto check = fmt::format("n{}", n);
    recorder.enter("eigen", "check " + check, Phase::check);
    const auto matrix = matrix_with_known_spectrum(n, local_rank);
    for (int ordinal = 0; ordinal < std::ssize(rank.gpus); ++ordinal) {
      const auto error = spectrum_error(eigenvalues_on(ordinal, matrix, n));
      if (!error.empty())
        throw Failure(fmt::format("on {}, {}", short_uuid(rank.gpus[ordinal].uuid), error), "wrong-result");
      fmt::print("{} local rank {}, {}: the {} eigenvalues are right\n", rank.host, local_rank,
                 short_uuid(rank.gpus[ordinal].uuid), n);
    }
    recorder.passed(check);
  }
  recorder.finished_suite();
  recorder.finished_worker();
}

}  // namespace
}  // namespace launchmatrix

int main() {
  using namespace launchmatrix;
  const auto environment = current_environment();
  Recorder recorder(lookup(environment, record_variable).value_or(""));
  try {
    solve_all(recorder, launcher_local_rank(environment).value_or(0));
  } catch (const std::exception& error) {
    recorder.fatal(error);
  }
}
