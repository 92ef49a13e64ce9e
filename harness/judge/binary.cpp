#include "harness/judge/binary.hpp"

#include <elf.h>
#include <fcntl.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <array>
#include <cstring>

namespace launchmatrix {
namespace {

/// Reads a `T` at `offset`. Bytes beyond the end of the file read as zeros.
template <class T>
T read_at(const Fd& file, std::uint64_t offset) {
  T value{};
  return ::pread(file.get(), &value, sizeof value, static_cast<off_t>(offset)) > 0 ? value : T{};
}

std::string text_at(const Fd& file, std::uint64_t offset) {
  const auto letters = read_at<std::array<char, 256>>(file, offset);
  return {letters.data(), ::strnlen(letters.data(), letters.size())};
}

/// Reads the .nv_fatbin section: a sequence of containers, each a sequence of images, one for each GPU architecture.
void read_fat_binaries(const Fd& file, const Elf64_Shdr& section, BinaryInfo& info) {
  struct Container {
    std::uint32_t magic;
    std::uint16_t version;
    std::uint16_t header_bytes;
    std::uint64_t bytes;
  };
  struct Image {
    std::uint16_t kind;
    std::uint16_t version;
    std::uint32_t header_bytes;
    std::uint64_t bytes;
    std::array<std::uint32_t, 3> unused;
    std::uint32_t architecture;
  };
  constexpr std::uint32_t fatbin_magic = 0xBA55ED50;
  constexpr std::uint16_t ptx_kind = 1;
  constexpr std::uint16_t cubin_kind = 2;
  for (std::uint64_t at = 0; at < section.sh_size;) {
    const auto container = read_at<Container>(file, section.sh_offset + at);
    if (container.magic != fatbin_magic || container.header_bytes == 0 || container.bytes > section.sh_size) return;
    const auto end = (at += container.header_bytes) + container.bytes;
    while (at < end) {
      const auto image = read_at<Image>(file, section.sh_offset + at);
      if (image.header_bytes == 0 || image.bytes > section.sh_size) return;
      if (image.kind == ptx_kind) info.gpu_ptx.insert(static_cast<int>(image.architecture));
      if (image.kind == cubin_kind) info.gpu_code.insert(static_cast<int>(image.architecture));
      at += image.header_bytes + image.bytes;
    }
    at = (end + 7) / 8 * 8;
  }
}

/// Whether the name of a library that `binary` links begins with one of `prefixes`.
bool links_library(const BinaryInfo& binary, const Strings& prefixes) {
  return std::ranges::find_first_of(binary.libraries, prefixes, [](const auto& library, const auto& prefix) {
           return library.starts_with(prefix);
         }) != binary.libraries.end();
}

bool has_code_for(const BinaryInfo& binary, const Gpu& gpu) {
  const int architecture = parse_int(replace_all(gpu.compute_capability, ".", "")).value_or(0);
  return std::ranges::any_of(binary.gpu_code,
                             [&](int code) { return code / 10 == architecture / 10 && code <= architecture; }) ||
         std::ranges::any_of(binary.gpu_ptx, [&](int ptx) { return ptx <= architecture; });
}

}  // namespace

BinaryInfo read_binary(const fs::path& path) {
  BinaryInfo info;
  const Fd file(::open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK));
  const auto header = read_at<Elf64_Ehdr>(file, 0);
  if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) return info;
  const auto section_at = [&](std::uint64_t index) {
    return read_at<Elf64_Shdr>(file, header.e_shoff + index * sizeof(Elf64_Shdr));
  };
  const auto names = section_at(header.e_shstrndx).sh_offset;
  for (unsigned index = 0; index < header.e_shnum; ++index) {
    const auto section = section_at(index);
    if (text_at(file, names + section.sh_name) == ".nv_fatbin") read_fat_binaries(file, section, info);
    for (std::uint64_t at = 0; section.sh_type == SHT_DYNAMIC && at < section.sh_size; at += sizeof(Elf64_Dyn)) {
      const auto entry = read_at<Elf64_Dyn>(file, section.sh_offset + at);
      if (entry.d_tag == DT_NULL) break;
      if (entry.d_tag == DT_NEEDED)
        info.libraries.push_back(text_at(file, section_at(section.sh_link).sh_offset + entry.d_un.d_val));
    }
  }
  return info;
}

std::string mpi_of(const BinaryInfo& binary) {
  if (links_library(binary,
                    {"libmpi_cray", "libmpi_gnu", "libmpi_nvidia", "libmpi_intel", "libmpi_aocc", "libmpi_gtl"}))
    return "Cray MPICH";
  if (links_library(binary, {"libmpich", "libmpi.so.12", "libmpifort"})) return "MPICH";
  return links_library(binary, {"libmpi.so.40", "libmpi.so.20", "libmpi_mpifh"}) ? "Open MPI" : "";
}

Findings compare_binaries(const std::string& name, const BinaryInfo& program, const BinaryInfo& worker,
                          const std::vector<Gpu>& gpus) {
  Findings findings;
  const auto warn = [&](CauseId cause, const std::string& evidence) {
    findings.push_back(make_finding(cause, evidence, Confidence::likely, Severity::warning));
  };
  const auto mpi = mpi_of(program);
  if (!mpi.empty() && !mpi_of(worker).empty() && mpi != mpi_of(worker)) {
    warn("pmi-mismatch", fmt::format("{} links {}, and the worker {}: what holds for one need not for the other. Use a "
                                     "worker that was built with the same MPI.",
                                     name, mpi, mpi_of(worker)));
  }
  if (mpi == "Cray MPICH" && !links_library(program, {"libmpi_gtl"}))
    warn("gtl-not-linked", name + " links Cray MPICH without its GTL library.");
  const auto unserved = std::ranges::find_if(gpus, [&](const Gpu& gpu) { return !has_code_for(program, gpu); });
  if (unserved != gpus.end() && !(program.gpu_code.empty() && program.gpu_ptx.empty())) {
    warn("gpu-arch-mismatch",
         fmt::format("{} holds code for sm_{}, and {} has compute capability {}.", name,
                     fmt::join(program.gpu_code.empty() ? program.gpu_ptx : program.gpu_code, ", sm_"), unserved->name,
                     unserved->compute_capability));
  }
  return findings;
}

}  // namespace launchmatrix
