#pragma once

#include <functional>
#include <nlohmann/json_fwd.hpp>

#include "results/record/rank.hpp"
#include "support/files.hpp"

namespace launchmatrix {

/// Through this variable the shim tells the worker where its record is.
inline constexpr const char* record_variable = "LAUNCHMATRIX_RECORD";
/// The shim's name for the host, by which the worker groups ranks into nodes as the harness will.
inline constexpr const char* host_variable = "LAUNCHMATRIX_HOST";
inline constexpr const char* record_extension = ".rank";
/// Of the empty files by which ranks share out their GPUs.
inline constexpr const char* gpu_claim_extension = ".claim";

/// Where the shim keeps a copy of what a rank wrote to `descriptor`, which is standard output or standard error.
fs::path output_copy(const fs::path& attempt, const Rank& rank, int descriptor);

/// Appends to a rank's record. Each line is a part of a RankRecord: its lists extend those before, and its other
/// values replace them. So whatever was written before a crash can be read.
class RankWriter {
 public:
  /// A writer with an empty path writes nothing, as when the worker is run by hand.
  explicit RankWriter(fs::path path);
  void write(const nlohmann::json& part) const;
  /// Makes what was written visible to other nodes.
  void flush() const;
  const fs::path& path() const { return path_; }

 private:
  fs::path path_;
  Fd file_;
};

/// A record with a damaged line is read up to that line, and is never `closed`.
RankRecord parse_rank_record(std::string_view text);
std::vector<fs::path> rank_record_files(const fs::path& folder);
/// Every record in `folder`, in rank order.
RankRecords read_rank_records(const fs::path& folder);
/// Removes all that ranks have written in `folder`, for a launch that starts again.
void forget_ranks(const fs::path& folder);

/// Waits `timeout_s` for a launch, and then for as long as its ranks' `records` have grown within half of that time.
/// `ends_within` waits for up to the given seconds, and tells whether the launch has ended. Returns whether it did.
bool ends_while_advancing(double timeout_s, const std::function<std::vector<fs::path>()>& records,
                          const std::function<bool(double)>& ends_within);

}  // namespace launchmatrix
