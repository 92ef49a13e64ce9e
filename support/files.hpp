#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <utility>

namespace launchmatrix {

namespace fs = std::filesystem;

/// Owns a file descriptor.
class Fd {
 public:
  Fd() = default;
  explicit Fd(int fd) : fd_(fd) {}
  Fd(Fd&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  Fd& operator=(Fd other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Fd();

  int get() const { return fd_; }
  explicit operator bool() const { return fd_ >= 0; }

 private:
  int fd_ = -1;
};

struct Pipe {
  Pipe();
  Fd read;
  Fd write;
};

// All of these throw std::system_error, naming the file. Descriptors close on exec.

Fd open_file(const fs::path& path, int flags);
/// What one read gives; empty at the end of the input.
std::string read_some(const Fd& fd);
std::string read_all(const Fd& fd);
void write_all(const Fd& fd, std::string_view text, const fs::path& name);
/// The same, and waits until the text would survive a crash of the node.
void write_to_disk(const Fd& fd, std::string_view text, const fs::path& name);

std::string read_file(const fs::path& path);
/// A file that a user wrote: without byte-order mark or carriage returns. Throws InputError if it is not text.
std::string read_text_file(const fs::path& path);
void write_file(const fs::path& path, std::string_view text);
/// Readers see the old text or the new, never a part.
void replace_file(const fs::path& path, std::string_view text);
/// Creates a folder that only this user can enter. It must not exist yet.
void make_private_folder(const fs::path& path);

/// Hex digits that make a name unique.
std::string random_token();

}  // namespace launchmatrix
