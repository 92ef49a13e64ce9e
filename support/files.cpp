#include "support/files.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <random>

#include "support/error.hpp"
#include "support/text.hpp"

namespace launchmatrix {

Fd::~Fd() {
  if (fd_ >= 0) ::close(fd_);
}

Pipe::Pipe() {
  std::array<int, 2> ends{};
  if (::pipe2(ends.data(), O_CLOEXEC) != 0) throw_errno("cannot make a pipe");
  read = Fd(ends[0]);
  write = Fd(ends[1]);
}

Fd open_file(const fs::path& path, int flags) {
  Fd fd(::open(path.c_str(), flags | O_CLOEXEC, 0666));
  if (!fd) throw_errno("cannot open " + path.string());
  return fd;
}

std::string read_some(const Fd& fd) {
  std::array<char, 65536> buffer;
  const auto count = TEMP_FAILURE_RETRY(::read(fd.get(), buffer.data(), buffer.size()));
  if (count < 0) throw_errno("cannot read");
  return {buffer.data(), static_cast<std::size_t>(count)};
}

std::string read_all(const Fd& fd) {
  std::string text;
  for (auto more = read_some(fd); !more.empty(); more = read_some(fd)) text += more;
  return text;
}

void write_all(const Fd& fd, std::string_view text, const fs::path& name) {
  while (!text.empty()) {
    const auto count = TEMP_FAILURE_RETRY(::write(fd.get(), text.data(), text.size()));
    if (count < 0) throw_errno("cannot write " + name.string());
    text.remove_prefix(static_cast<std::size_t>(count));
  }
}

void write_to_disk(const Fd& fd, std::string_view text, const fs::path& name) {
  write_all(fd, text, name);
  if (::fdatasync(fd.get()) != 0 && errno != EINVAL) throw_errno("cannot write " + name.string());
}

std::string read_file(const fs::path& path) { return read_all(open_file(path, O_RDONLY)); }

std::string read_text_file(const fs::path& path) {
  std::string text;
  try {
    const Fd file = open_file(path, O_RDONLY);
    for (auto more = read_some(file); !more.empty(); more = read_some(file)) {
      text += more;
      if (text.size() > std::size_t{64} << 20U)
        throw InputError("{} is larger than 64 MiB. Is it the right file?", path.string());
    }
  } catch (const std::system_error& error) {
    throw InputError("cannot read {}: {}.", path.string(), error.code().message());
  }
  if (has(text, '\0')) throw InputError("{} holds NUL bytes, as UTF-16 does. Save it as UTF-8 text.", path.string());
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  return replace_all(replace_all(std::move(text), "\r\n", "\n"), "\r", "\n");
}

void write_file(const fs::path& path, std::string_view text) {
  write_all(open_file(path, O_WRONLY | O_CREAT | O_TRUNC), text, path);
}

void replace_file(const fs::path& path, std::string_view text) {
  const fs::path draft = path.string() + ".new";
  write_to_disk(open_file(draft, O_WRONLY | O_CREAT | O_TRUNC), text, draft);
  fs::rename(draft, path);
}

void make_private_folder(const fs::path& path) {
  if (::mkdir(path.c_str(), 0700) != 0) throw_errno("cannot create " + path.string());
}

std::string random_token() {
  std::random_device source;
  return fmt::format("{:08x}{:04x}", source(), source() & 0xffffU);
}

}  // namespace launchmatrix
