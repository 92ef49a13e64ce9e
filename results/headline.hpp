#pragma once

#include "results/cell.hpp"

namespace launchmatrix {

/// "pass", "FAIL", "FLAKY", "expected" or "skip".
std::string status_word(const SuiteResult& result);

/// A result in a few words: its first latency and its best bandwidth, its metrics, or its cause.
std::string headline_of(const SuiteResult& result);

/// Says what the figures in headlines are.
inline constexpr const char* headline_legend =
    "Figures: time at the smallest size, and the best bandwidth (copy: host to device; ipc: memory traffic; nccl: "
    "busbw).";

}  // namespace launchmatrix
