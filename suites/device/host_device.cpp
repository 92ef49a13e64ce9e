#include "suites/device/host_device.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstring>

#include "suites/worker/failure.hpp"
#include "support/error.hpp"
#include "support/files.hpp"

namespace launchmatrix {
namespace {

/// A peer opens the file through /proc and checks the inode, since in another PID namespace the path is another file.
struct HostHandle {
  pid_t pid;
  int descriptor;
  ino_t inode;
};

ino_t inode_of(int descriptor) {
  struct stat status{};
  return ::fstat(descriptor, &status) == 0 ? status.st_ino : 0;
}

/// `file` stays open as long as the mapping.
Buffer map_host_memory(std::size_t bytes, int descriptor, const std::shared_ptr<Fd>& file = nullptr) {
  const int flags = descriptor < 0 ? MAP_PRIVATE | MAP_ANONYMOUS : MAP_SHARED;
  void* data = ::mmap(nullptr, bytes, PROT_READ | PROT_WRITE, flags, descriptor, 0);
  if (data == MAP_FAILED) throw Failure(fmt::format("mmap of {} bytes: {}", bytes, std::strerror(errno)), "host-oom");
  return {static_cast<Word*>(data), [bytes, file](Word* mapped) { ::munmap(mapped, bytes); }};
}

}  // namespace

std::size_t HostDevice::free_bytes() const {
  const auto info = read_file("/proc/meminfo");
  constexpr std::string_view key = "MemAvailable:";
  return std::stoull(info.substr(info.find(key) + key.size())) * 1024;
}

Buffer HostDevice::allocate(std::size_t words) { return map_host_memory(words * sizeof(Word), -1); }

SharedBuffer HostDevice::allocate_shared(std::size_t words, Sharing /*sharing*/) {
  const auto file = std::make_shared<Fd>(::memfd_create("launchmatrix", MFD_CLOEXEC));
  Export exported{.descriptor = file->get(), .bytes = words * sizeof(Word)};
  if (!*file || ::ftruncate(file->get(), static_cast<off_t>(exported.bytes)) != 0)
    throw_errno("cannot make shared memory");
  const HostHandle handle{::getpid(), file->get(), inode_of(file->get())};
  std::memcpy(exported.handle.data(), &handle, sizeof handle);
  return {map_host_memory(exported.bytes, file->get(), file), exported};
}

Buffer HostDevice::open(const Export& exported, Sharing sharing) {
  if (sharing == Sharing::descriptor) return map_host_memory(exported.bytes, exported.descriptor);
  HostHandle handle{};
  std::memcpy(&handle, exported.handle.data(), sizeof handle);
  const auto path = fmt::format("/proc/{}/fd/{}", handle.pid, handle.descriptor);
  const Fd file(::open(path.c_str(), O_RDWR | O_CLOEXEC));
  if (!file || inode_of(file.get()) != handle.inode)
    throw Failure(fmt::format("{} is not the peer's shared memory", path));
  return map_host_memory(exported.bytes, file.get());
}

void HostDevice::fill(Word* data, std::size_t words, const Pattern& pattern) {
  const Pattern local = pattern;  // cannot alias `data`, so the loop vectorises
  for (std::size_t i = 0; i < words; ++i) data[i] = word_at(local, i);
}

void HostDevice::copy(Word* to, const Word* from, std::size_t words) { std::memcpy(to, from, words * sizeof(Word)); }

void HostDevice::accumulate(const PeerGroup& group, std::size_t words) {
  std::array<Word, 1024> sums;
  const auto end = group.share_start(group.self + 1, words);
  for (auto start = group.share_start(group.self, words); start < end; start += sums.size()) {
    const auto count = std::min(sums.size(), end - start);
    copy(sums.data(), group.buffers[0] + group.input() + start, count);
    for (int peer = 1; peer < group.ranks; ++peer) {
      const Word* input = group.buffers[peer] + group.input() + start;
      for (std::size_t i = 0; i < count; ++i) sums[i] += input[i];
    }
    for (int peer = 0; peer < group.ranks; ++peer)
      copy(group.buffers[peer] + group.total() + start, sums.data(), count);
  }
}

std::optional<std::size_t> HostDevice::find_mismatch(const Word* data, std::size_t words, const Pattern& pattern) {
  for (std::size_t i = 0; i < words; ++i) {
    if (data[i] != word_at(pattern, i)) return i;
  }
  return std::nullopt;
}

}  // namespace launchmatrix
