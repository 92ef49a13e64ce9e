#include "harness/execution/transient_folder.hpp"

#include <fcntl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>

#include "support/error.hpp"
#include "support/process.hpp"

namespace launchmatrix {
namespace {

/// A helper process that removes the folders sent to it if the harness is killed.
class Janitor {
 public:
  explicit Janitor(const fs::path& shim) {
    // A socket is used because a pipe would raise SIGPIPE if the janitor were killed.
    std::array<int, 2> ends{};
    if (::socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) throw_errno("cannot make a socket");
    lifeline_ = Fd(ends[0]);
    const Fd theirs(ends[1]);
    const Fd nowhere = open_file("/dev/null", O_WRONLY);
    pid_ = spawn({.argv = {shim.string(), "janitor"},
                  .environment = current_environment(),
                  .descriptors = {theirs.get(), nowhere.get(), nowhere.get(), -1},
                  .own_session = true});
  }

  ~Janitor() {
    ::kill(pid_, SIGKILL);
    TEMP_FAILURE_RETRY(::waitpid(pid_, nullptr, 0));
  }

  void entrust(const fs::path& folder) const {
    TEMP_FAILURE_RETRY(::send(lifeline_.get(), folder.c_str(), folder.native().size(), MSG_NOSIGNAL));
  }

 private:
  pid_t pid_ = 0;
  Fd lifeline_;
};

}  // namespace

TransientFolder::TransientFolder(const fs::path& shim, const fs::path& parent, const std::string& prefix)
    : path(parent / (prefix + random_token())) {
  static const Janitor janitor(shim);
  janitor.entrust(path);  // before the folder exists, so that a kill cannot leak it
  make_private_folder(path);
}

TransientFolder::~TransientFolder() {
  std::error_code ignored;
  fs::remove_all(path, ignored);
}

}  // namespace launchmatrix
