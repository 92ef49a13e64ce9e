#include "launchers/shim/output_copier.hpp"

#include <fcntl.h>
#include <termios.h>
#include <unistd.h>

#include <array>
#include <thread>

#include "launchers/shim/protocol.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

bool try_to_write(const Fd& to, std::string_view text) {
  try {
    write_all(to, text, "");
    return true;
  } catch (const std::system_error&) {
    return false;
  }
}

bool copy_stream(const Fd& from, const Fd& to, const Fd& file) {
  std::array<char, 65536> buffer;
  std::size_t total = 0;
  bool is_whole = true;
  // Once its other end is closed, a terminal returns an error where a pipe returns EOF.
  for (ssize_t count = 0; (count = TEMP_FAILURE_RETRY(::read(from.get(), buffer.data(), buffer.size()))) > 0;) {
    const std::string_view text(buffer.data(), count);
    total += text.size();
    is_whole = is_whole && total <= max_output_copy_bytes && try_to_write(file, text);
    try_to_write(to, text);  // the launcher may have gone
  }
  return is_whole;
}

}  // namespace

OutputCopier::OutputCopier(int descriptor, const fs::path& file)
    : descriptor_(descriptor), file_(open_file(file, O_WRONLY | O_CREAT | O_TRUNC)) {
  if (::isatty(descriptor) == 0) {
    Pipe pipe;
    own_end_ = std::move(pipe.read);
    program_end_ = std::move(pipe.write);
    return;
  }
  own_end_ = Fd(::posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC));
  if (!own_end_ || ::unlockpt(own_end_.get()) != 0) throw_errno("cannot open a terminal");
  program_end_ = open_file(::ptsname(own_end_.get()), O_RDWR | O_NOCTTY);
  termios raw{};
  ::tcgetattr(program_end_.get(), &raw);
  ::cfmakeraw(&raw);
  ::tcsetattr(program_end_.get(), TCSANOW, &raw);
}

void OutputCopier::start() {
  program_end_ = {};
  // Detached, since a rank that cannot be killed never closes the stream.
  std::packaged_task<bool(Fd, Fd, Fd)> copy(copy_stream);
  is_whole_ = copy.get_future();
  std::thread(std::move(copy), std::move(own_end_), Fd(::dup(descriptor_)), std::move(file_)).detach();
}

}  // namespace launchmatrix
