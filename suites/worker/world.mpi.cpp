#include "suites/worker/world.hpp"

#include <mpi.h>

#include <array>
#include <numeric>
#include <optional>
#include <ranges>

#include "suites/worker/failure.hpp"

namespace launchmatrix {

struct World::Communicators {
  MPI_Comm of(Scope scope) const { return scope == Scope::all ? MPI_COMM_WORLD : node; }
  MPI_Comm node = MPI_COMM_NULL;
};

World::World(Recorder& recorder) : recorder_(recorder), communicators_(std::make_unique<Communicators>()) {
  MPI_Init(nullptr, nullptr);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
  MPI_Comm_size(MPI_COMM_WORLD, &size_);
  recorder_.joined(rank_, size_);
  // Group ranks by host name. With shared memory off, MPI_COMM_TYPE_SHARED gives each rank a node of its own, and the
  // ipc suite would pass without opening a peer's memory.
  const auto hosts =
      gather(std::hash<std::string>()(lookup(current_environment(), host_variable).value_or(host_name())));
  std::map<std::size_t, int> node_of_host;
  for (const auto& [rank, host] : std::views::enumerate(hosts)) {
    const auto [node, is_new] = node_of_host.try_emplace(host, static_cast<int>(nodes_.size()));
    if (is_new) nodes_.emplace_back();
    nodes_[node->second].push_back(static_cast<int>(rank));
  }
  node_ = node_of_host.at(hosts[rank_]);
  MPI_Comm_split(MPI_COMM_WORLD, static_cast<int>(node_), rank_, &communicators_->node);
  MPI_Comm_rank(communicators_->node, &local_rank_);
}

World::~World() {
  MPI_Comm_free(&communicators_->node);
  MPI_Finalize();
}

void World::barrier(Scope scope) const {
  if (scope == Scope::all) recorder_.step();
  MPI_Barrier(communicators_->of(scope));
}

bool World::any(bool mine) const { return least(mine ? 0 : 1) == 0; }

std::size_t World::least(std::size_t mine) const {
  recorder_.step();
  std::uint64_t value = mine;
  MPI_Allreduce(MPI_IN_PLACE, &value, 1, MPI_UINT64_T, MPI_MIN, MPI_COMM_WORLD);
  return value;
}

void World::broadcast(void* data, std::size_t bytes) const {
  recorder_.step();
  MPI_Bcast(data, static_cast<int>(bytes), MPI_BYTE, 0, MPI_COMM_WORLD);
}

void World::gather_bytes(const void* mine, std::size_t bytes, void* all, Scope scope) const {
  recorder_.step();
  const int count = static_cast<int>(bytes);
  MPI_Allgather(mine, count, MPI_BYTE, all, count, MPI_BYTE, communicators_->of(scope));
}

Strings World::gather_text(const std::string& mine) const {
  const auto lengths = gather(static_cast<int>(mine.size()));
  std::vector<int> starts(lengths.size());
  std::exclusive_scan(lengths.begin(), lengths.end(), starts.begin(), 0);
  std::string all(rank_ == 0 ? static_cast<std::size_t>(starts.back() + lengths.back()) : 0, '\0');
  MPI_Gatherv(mine.data(), lengths[rank_], MPI_CHAR, all.data(), lengths.data(), starts.data(), MPI_CHAR, 0,
              MPI_COMM_WORLD);
  Strings texts;
  for (int rank = 0; rank_ == 0 && rank < size_; ++rank) texts.push_back(all.substr(starts[rank], lengths[rank]));
  return texts;
}

void World::together(const std::function<void()>& work) const {
  std::optional<std::string> error;
  constexpr double wait_after_failure_s = 5;
  std::optional<Recorder::Deadline> deadline;
  try {
    work();
  } catch (const std::exception& failure) {
    recorder_.fault(failure);
    error = failure.what();
    // Limit the wait: the other ranks may be blocked inside a library, waiting for this one.
    deadline.emplace(recorder_, "waiting for the other ranks after a failure", wait_after_failure_s);
  }
  if (any(error.has_value())) throw Abandoned(error.value_or("another rank failed"));
}

std::string World::library() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string_view all(text.data());
  return join(split_words(all.substr(0, all.find_first_of(",\n"))), " ");
}

}  // namespace launchmatrix
