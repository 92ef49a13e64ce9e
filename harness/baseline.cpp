#include "harness/baseline.hpp"

namespace launchmatrix {

Baseline::Baseline(const std::string& asked, const fs::path& /*runs*/, const std::string& /*matrix_name*/)
    : asked_(asked) {}
std::string Baseline::spelt_out(const std::string& asked, const fs::path& /*runs*/) { return asked; }
std::vector<Cell> Baseline::stalest_first(std::vector<Cell> cells) const { return cells; }
void Baseline::settle(const Running& /*running*/) const {}

}  // namespace launchmatrix
