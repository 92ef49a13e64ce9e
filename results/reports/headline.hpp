#pragma once

#include <set>

#include "results/record/cell.hpp"

namespace launchmatrix {

/// "pass", "FAIL", "FLAKY", "expected" or "skip".
std::string status_word(const SuiteResult& result);

/// The same in lower case and with "fail", for programs.
std::string outcome_of(const SuiteResult& result);

/// The cause of a failure, or nothing.
std::string failure_cause(const SuiteResult& result);

/// Why the result, or some of its figures, were skipped.
std::set<std::string> skip_reasons(const SuiteResult& result);

/// A result in a few words: its first latency and its best bandwidth, its metrics, or its cause. Figures from a busy
/// or throttled GPU say so.
std::string headline_of(const SuiteResult& result);

/// Says what the figures in headlines are.
inline constexpr const char* headline_legend =
    "Figures: time at the smallest size, and the best bandwidth\n"
    "(copy: host to device; ipc: memory traffic on one GPU, and busbw on several; nccl: busbw).";

}  // namespace launchmatrix
