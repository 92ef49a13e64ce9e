#include "suites/eigen/spectrum.hpp"

#include <fmt/format.h>

#include <cmath>
#include <limits>

#include "suites/device/pattern.hpp"

namespace launchmatrix {

std::vector<double> matrix_with_known_spectrum(int n, int seed) {
  // H D H with the reflection H = I - 2 v v', which written out is D - 2 v w' - 2 w v' + 4 (v'w) v v' for w = D v.
  const auto order = static_cast<std::size_t>(n);
  std::vector<double> v(order);
  double norm = 0;
  for (std::size_t i = 0; i < order; ++i) {
    v[i] = 0.5 + static_cast<double>(scramble(scramble(seed) + i) % 1024) / 1024;
    norm += v[i] * v[i];
  }
  double weighted = 0;
  for (std::size_t i = 0; i < order; ++i) {
    v[i] /= std::sqrt(norm);
    weighted += static_cast<double>(i + 1) * v[i] * v[i];
  }
  std::vector<double> matrix(order * order);
  for (std::size_t i = 0; i < order; ++i) {
    for (std::size_t j = 0; j < order; ++j)
      matrix[i * order + j] = v[i] * v[j] * (4 * weighted - 2 * static_cast<double>(i + j + 2));
    matrix[i * order + i] += static_cast<double>(i + 1);
  }
  return matrix;
}

std::string spectrum_error(const std::vector<double>& eigenvalues) {
  // A backward-stable solver is within a small multiple of n times epsilon times the norm, which is n.
  const auto n = static_cast<double>(eigenvalues.size());
  const double tolerance = 10 * n * n * std::numeric_limits<double>::epsilon();
  for (std::size_t i = 0; i < eigenvalues.size(); ++i) {
    if (std::abs(eigenvalues[i] - static_cast<double>(i + 1)) <= tolerance) continue;  // false for NaN
    return fmt::format("at n = {}, eigenvalue {} is {}", eigenvalues.size(), i + 1, eigenvalues[i]);
  }
  return "";
}

}  // namespace launchmatrix
