#pragma once

#include <chrono>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace launchmatrix {

using Clock = std::chrono::steady_clock;
using Sizes = std::vector<std::size_t>;

inline double seconds_since(Clock::time_point start) {
  return std::chrono::duration<double>(Clock::now() - start).count();
}

inline Clock::time_point seconds_from_now(double seconds) {
  return Clock::now() + std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds));
}

/// Sizes and doubling ranges, comma-separated ("8..1M", "1KiB, 4 MB"), sorted and without repeats.
/// K, M and G are powers of 1024 however they are spelt. Throws InputError.
Sizes parse_sizes(std::string_view text);
/// The exact size in its largest whole unit: "8B", "1KiB".
std::string format_size(std::size_t bytes);
/// The shortest text that `parse_sizes` reads back as `sizes`.
std::string format_sizes(const Sizes& sizes);

/// "90", "90s", "5m", "1h30m" or "1:30:00" in seconds. Throws InputError.
double parse_duration(std::string_view text);
std::string format_duration(double seconds);

/// Three significant digits, never an exponent: "4.21", "8,800".
std::string format_figure(double value);

}  // namespace launchmatrix
