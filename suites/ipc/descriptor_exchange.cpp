#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <cstring>

#include "suites/ipc/peer_buffers.hpp"
#include "suites/worker/failure.hpp"
#include "support/error.hpp"

namespace launchmatrix {
namespace {

/// A datagram of one byte that carries one descriptor.
struct DescriptorMessage {
  DescriptorMessage() {
    header.msg_iov = &data;
    header.msg_iovlen = 1;
    header.msg_control = control.data();
    header.msg_controllen = control.size();
  }
  DescriptorMessage(const DescriptorMessage&) = delete;
  DescriptorMessage& operator=(const DescriptorMessage&) = delete;

  char byte = 0;
  iovec data{&byte, 1};
  alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
  msghdr header{};
};

void send_descriptor(const Fd& socket, sockaddr_un to, int descriptor) {
  DescriptorMessage message;
  message.header.msg_name = &to;
  message.header.msg_namelen = sizeof to;
  cmsghdr* control = CMSG_FIRSTHDR(&message.header);
  control->cmsg_len = CMSG_LEN(sizeof descriptor);
  control->cmsg_level = SOL_SOCKET;
  control->cmsg_type = SCM_RIGHTS;
  std::memcpy(CMSG_DATA(control), &descriptor, sizeof descriptor);
  if (::sendmsg(socket.get(), &message.header, 0) < 0) {
    throw Failure(fmt::format("cannot pass a descriptor to a rank of the same node: {}", std::strerror(errno)),
                  "ipc-namespace-isolation");
  }
}

Fd receive_descriptor(const Fd& socket) {
  DescriptorMessage message;
  if (::recvmsg(socket.get(), &message.header, MSG_CMSG_CLOEXEC) < 0 || CMSG_FIRSTHDR(&message.header) == nullptr) {
    throw_errno("cannot receive a descriptor");
  }
  int descriptor = -1;
  std::memcpy(&descriptor, CMSG_DATA(CMSG_FIRSTHDR(&message.header)), sizeof descriptor);
  return Fd(descriptor);
}

}  // namespace

std::vector<Fd> exchange_descriptors(const World& world, int descriptor) {
  // An abstract address leaves no file behind. Descriptors are pushed to addresses that ranks already hold, so no
  // other process can ask for one.
  const Fd socket(::socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  ("launchmatrix-" + random_token()).copy(address.sun_path + 1, sizeof address.sun_path - 1);
  world.together([&] {
    if (::bind(socket.get(), reinterpret_cast<sockaddr*>(&address), sizeof address) != 0)
      throw_errno("cannot bind a socket");
  });
  const auto addresses = world.gather(address, World::Scope::node);

  // Send one message per phase, since a socket's queue is short. Nodes with fewer ranks are idle in the later phases.
  const auto ranks = addresses.size();
  const auto self = static_cast<std::size_t>(world.local_rank());
  std::vector<Fd> descriptors(ranks);
  for (std::size_t phase = 1; world.any(phase < ranks); ++phase) {
    world.together([&] {
      if (phase < ranks) send_descriptor(socket, addresses[(self + phase) % ranks], descriptor);
    });
    if (phase < ranks) descriptors[(self + ranks - phase) % ranks] = receive_descriptor(socket);
  }
  return descriptors;
}

}  // namespace launchmatrix
