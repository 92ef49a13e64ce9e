#include "results/store/rank_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <nlohmann/json.hpp>
#include <tuple>

#include "results/store/json.hpp"
#include "support/parallel.hpp"

namespace launchmatrix {
namespace {

void merge_record_part(nlohmann::json& whole, nlohmann::json&& part) {
  if (whole.is_object() && part.is_object()) {
    for (auto entry = part.begin(); entry != part.end(); ++entry)
      merge_record_part(whole[entry.key()], std::move(*entry));
  } else if (whole.is_array() && part.is_array()) {
    for (auto& item : part) whole.push_back(std::move(item));
  } else {
    whole = std::move(part);
  }
}

}  // namespace

fs::path output_copy(const fs::path& attempt, const Rank& rank, int descriptor) {
  return attempt / fmt::format("{}.{}.output{}", rank.host, rank.local_rank, descriptor);
}

RankWriter::RankWriter(fs::path path) : path_(std::move(path)) {
  if (!path_.empty()) file_ = open_file(path_, O_WRONLY | O_APPEND);
}

void RankWriter::write(const nlohmann::json& part) const {
  if (file_) write_all(file_, to_text(part) + '\n', path_);
}

void RankWriter::flush() const {
  if (file_) write_to_disk(file_, "", path_);
}

RankRecord parse_rank_record(std::string_view text) {
  auto whole = nlohmann::json::object();
  bool damaged = false;
  while (!text.empty()) {
    const auto end = text.find('\n');
    auto part = nlohmann::json::parse(text.substr(0, end), nullptr, false);
    if (end == std::string_view::npos || !part.is_object()) {
      whole["closed"] = false;
      damaged = end != std::string_view::npos;
      break;
    }
    merge_record_part(whole, std::move(part));
    text.remove_prefix(end + 1);
  }
  try {
    auto record = whole.get<RankRecord>();
    record.damaged = damaged;
    return record;
  } catch (const nlohmann::json::exception&) {
    RankRecord record;
    record.damaged = true;
    return record;
  }
}

std::vector<fs::path> rank_record_files(const fs::path& folder) {
  std::vector<fs::path> files;
  for (const auto& entry : fs::directory_iterator(folder)) {
    if (entry.path().extension() == record_extension) files.push_back(entry.path());
  }
  return files;
}

RankRecords read_rank_records(const fs::path& folder) {
  const auto files = rank_record_files(folder);
  auto records = parallel_map(files.size(), [&](std::size_t i) { return parse_rank_record(read_file(files[i])); });
  std::ranges::sort(records, {},
                    [](const RankRecord& record) { return std::tie(record.rank, record.host, record.local_rank); });
  return records;
}

void forget_ranks(const fs::path& folder) {
  for (const auto& entry : fs::directory_iterator(folder)) {
    const auto extension = entry.path().extension();
    if (extension == record_extension || extension == gpu_claim_extension) fs::remove(entry.path());
  }
}

bool ends_while_advancing(double timeout_s, const std::function<std::vector<fs::path>()>& records,
                          const std::function<bool(double)>& ends_within) {
  const auto written = [&] {
    off_t bytes = 0;
    // Each file is opened, so that NFS does not answer from its cache.
    for (const auto& file : records())
      bytes += ::lseek(Fd(::open(file.c_str(), O_RDONLY | O_CLOEXEC)).get(), 0, SEEK_END);
    return bytes;
  };
  for (std::optional<off_t> before; !ends_within(timeout_s / 2);) {
    if (const auto now = written(); std::exchange(before, now) == now) return false;
  }
  return true;
}

}  // namespace launchmatrix
