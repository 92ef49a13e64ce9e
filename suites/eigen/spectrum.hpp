#pragma once

#include <string>
#include <vector>

namespace launchmatrix {

/// A dense symmetric matrix of order `n` whose eigenvalues are 1, 2, ..., n.
std::vector<double> matrix_with_known_spectrum(int n, int seed);

/// What is wrong with `eigenvalues` as the ascending spectrum of such a matrix; empty if nothing is.
std::string spectrum_error(const std::vector<double>& eigenvalues);

}  // namespace launchmatrix
