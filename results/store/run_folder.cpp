#include "results/store/run_folder.hpp"

#include <fcntl.h>
#include <fmt/chrono.h>
#include <unistd.h>

#include <functional>
#include <nlohmann/json.hpp>
#include <ranges>

#include "results/store/json.hpp"
#include "support/error.hpp"
#include "support/parallel.hpp"
#include "support/text.hpp"

namespace launchmatrix {
namespace {
constexpr const char* header_file = "run.json";

/// The first name for the present second that `take` can get.
std::string take_run_name(const std::function<bool(const std::string&)>& take) {
  const auto now = std::time(nullptr);
  std::tm local{};
  ::localtime_r(&now, &local);
  const auto time = fmt::format("{:%Y%m%d-%H%M%S}", local);
  auto name = time;
  for (int copy = 2; !take(name); ++copy) name = fmt::format("{}-{}", time, copy);
  return name;
}

/// In a sticky folder, only the first user can replace `latest`. Each other user then has a link of their own.
fs::path own_latest(const fs::path& runs) { return runs / fmt::format("latest-{}", ::getuid()); }

/// The link is made in `drafts` and then renamed, so that it is replaced atomically.
void point_latest_at(const fs::path& run, const fs::path& drafts) {
  const auto draft = drafts / "latest.new";
  const auto own = own_latest(run.parent_path());
  fs::create_directory_symlink(run.filename(), draft);
  if (fs::is_symlink(own) || ::rename(draft.c_str(), (run.parent_path() / "latest").c_str()) != 0)
    fs::rename(draft, own);
}

std::string read_part(const fs::path& file) {
  try {
    return read_file(file);
  } catch (const std::system_error& error) {
    throw InputError("cannot read {}: {}.", file.string(), error.code().message());
  }
}

/// Nothing for a damaged line. A crash can leave zeros in place of a block, up to the start of a line that is whole.
std::optional<CellRecord> parse_launch(std::string_view line) {
  try {
    return nlohmann::json::parse(line.substr(line.rfind('\0') + 1)).get<CellRecord>();
  } catch (const nlohmann::json::exception&) {
    return std::nullopt;
  }
}

}  // namespace

void make_runs_folder(const fs::path& runs) {
  std::error_code error;
  fs::create_directories(runs, error);
  if (!error && ::access(runs.c_str(), W_OK) != 0) error.assign(errno, std::generic_category());
  if (error)
    throw InputError("cannot keep runs in {}: {}. Choose another folder with --runs.", runs.string(), error.message());
}

RunFolder RunFolder::create(const fs::path& runs) {
  make_runs_folder(runs);
  const auto name = take_run_name([&](const std::string& each) { return fs::create_directory(runs / each); });
  fs::create_directory(runs / name / "launches");
  RunFolder folder(fs::canonical(runs / name));
  write_file(folder.cells_file(), "");
  point_latest_at(folder.path_, folder.path_);
  return folder;
}

void RunFolder::move_to(const fs::path& runs) {
  const auto name = take_run_name([&](const std::string& each) {
    if (::rename(path_.c_str(), (runs / each).c_str()) == 0) return true;
    if (errno != ENOTEMPTY && errno != EEXIST) throw_errno("cannot create " + (runs / each).string());
    return false;
  });
  const auto drafts = std::exchange(path_, fs::canonical(runs / name)).parent_path();
  point_latest_at(path_, drafts);
}

void RunFolder::require_claim() const {
  if (!claim_.empty() && ::access(claim_.c_str(), F_OK) != 0)
    throw_errno("another launchmatrix has taken over " + path_.string());
}

bool RunFolder::is_run(const fs::path& path) {
  std::error_code closed;
  return fs::exists(path / header_file, closed);
}

RunFolder RunFolder::open(const fs::path& path) {
  for (const auto& candidate : {path, own_latest(path), path / "latest", default_runs_folder / path}) {
    if (is_run(candidate)) return RunFolder(fs::canonical(candidate));
  }
  if (std::error_code closed; !fs::exists(path, closed))
    throw InputError("there is no run, and no folder of runs, at {}.", path.string());
  throw InputError("{} is not a run folder: it has no {}.", path.string(), header_file);
}

void RunFolder::write_header(const RunHeader& header) const {
  nlohmann::json json = header;
  json["format_version"] = format_version;
  require_claim();
  const auto folder = claim_.empty() ? path_ : claim_;
  replace_file(folder / header_file, to_text(json, 1) + '\n');
  if (folder != path_) fs::rename(folder / header_file, path_ / header_file);
}

void RunFolder::append_cell(const CellRecord& cell) const {
  require_claim();
  write_to_disk(open_file(cells_file(), O_WRONLY | O_APPEND), to_text(cell) + '\n', cells_file());
}

void RunFolder::delete_files_of(CellRecord& launch) const {
  for (const auto& log : std::exchange(launch.logs, {})) {
    for (const char* extension : {".log", ".mps.log", ".sh", ".d"})
      fs::remove_all((path_ / log).replace_extension(extension));
  }
  launch.script.clear();
}

std::string RunFolder::whole_cell_lines() const {
  auto text = read_part(cells_file());
  text.erase(text.rfind('\n') + 1);
  return text;
}

void RunFolder::tidy() const {
  require_claim();
  fs::resize_file(cells_file(), whole_cell_lines().size());
  for (const auto& entry : fs::directory_iterator(path_)) {
    if (entry.path().filename().string().starts_with(attempt_prefix) || entry.path().extension() == ".new")
      fs::remove_all(entry.path());
  }
}

void RunFolder::set_damage_aside(Run& run) const {
  if (run.damaged_lines.empty()) return;
  require_claim();
  const auto text = whole_cell_lines();
  const auto lines = split_lines(text);
  std::string damaged;
  for (const auto number : run.damaged_lines) damaged.append(lines.at(number - 1)).push_back('\n');
  const auto kept = path_ / "cells.damaged";
  write_to_disk(open_file(kept, O_WRONLY | O_CREAT | O_APPEND), damaged, kept);
  run.header.lost_launches += static_cast<int>(std::exchange(run.damaged_lines, {}).size());
  write_header(run.header);
  std::string whole;
  for (const auto& launch : run.launches) whole += to_text(launch) + '\n';
  replace_file(cells_file(), whole);
}

RunHeader RunFolder::read_header() const {
  try {
    const auto json = nlohmann::json::parse(read_part(path_ / header_file));
    const auto& version = json.at("format_version");
    if (!version.is_number_unsigned() || version == 0)
      throw InputError("{} is damaged: its format_version is no version.", (path_ / header_file).string());
    if (version > format_version) {
      throw InputError("{} has format version {}, and this launchmatrix reads up to {}. Use a newer launchmatrix.",
                       path_.string(), version.dump(), format_version);
    }
    return json;
  } catch (const nlohmann::json::exception& error) {
    throw InputError("{} is damaged: {}", (path_ / header_file).string(), error.what());
  }
}

Run RunFolder::read() const {
  // A newer format may have no cells file, so let `read_header` report the format version first.
  if (std::error_code ignored; !fs::exists(cells_file(), ignored)) read_header();
  // Read the cells before the header: a live run plans each cell before it adds it.
  const auto text = whole_cell_lines();
  Run run{read_header(), {}};
  const auto lines = split_lines(text);
  auto launches = parallel_map(lines.size(), [&](std::size_t i) { return parse_launch(lines[i]); });
  for (const auto& [index, launch] : std::views::enumerate(launches)) {
    if (!launch || lines[index].contains('\0')) run.damaged_lines.push_back(index + 1);
    if (launch) run.launches.push_back(std::move(*launch));
  }
  if (!run.damaged_lines.empty()) {
    const auto launched = launches_by_id(run);
    std::erase_if(run.header.nightly.changes, [&](const Change& change) { return !launched.contains(change.cell); });
  }
  if (const auto damage = damage_in(run)) throw InputError("{} is damaged: {}.", path_.string(), *damage);
  return run;
}

}  // namespace launchmatrix
