#pragma once

#include <array>
#include <cstdint>
#include <string_view>
#include <vector>

#include "support/text.hpp"

namespace launchmatrix {

/// Finds thousands of terms in one pass over a text (Aho-Corasick). `Signature` gives the rules for terms.
class TermMatcher {
 public:
  using State = std::uint16_t;

  struct Hit {
    std::uint32_t position;  ///< of the last byte of the terms, or of the byte that ends their word
    State state;
  };

  explicit TermMatcher(const Strings& terms);

  /// The positions where terms end, in order. `text` must start at the start of a line. No term spans lines.
  std::vector<Hit> find(std::string_view text) const;

  /// The terms that end at a hit, as indices into the constructor's list.
  const std::vector<std::size_t>& terms_at(const Hit& hit) const { return ending_[hit.state]; }

 private:
  static constexpr std::size_t symbol_count = 40;
  using Row = std::array<State, symbol_count>;

  void add(std::string_view spelling, std::size_t term);
  void link_failures();

  std::vector<Row> next_;
  std::vector<std::vector<std::size_t>> ending_;
};

}  // namespace launchmatrix
