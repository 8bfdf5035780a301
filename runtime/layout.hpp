// How a Runtime has divided the device and its memory. Safe to include from any C++ file.
#pragma once

#include <array>
#include <evener/runtime/scheduler/stack_role.hpp>
#include <evener/simt/common.hpp>
#include <iosfwd>
#include <string_view>
#include <vector>

namespace evener {

struct StackLayout {
  std::string_view procedure;
  StackRole role = StackRole::tasks;
  int priority = 0;
  unsigned priority_rank = 0;  // how many distinct priorities are lower
  unsigned threads = 0;
  std::size_t item_bytes = 0;
  std::size_t scratch_bytes = 0;  // for each warp
  std::size_t items = 0;          // that fit in shared memory, for each warp
  std::size_t offset = 0;         // of those, in a warp's part of shared memory
  std::string_view returns_type{};

  [[nodiscard]] bool is_procedure() const { return role <= StackRole::continuations; }

  // Tasks that wait for long are stored only in the pool.
  [[nodiscard]] bool has_cache() const { return role < StackRole::distant_round; }

  [[nodiscard]] std::string name() const {
    constexpr std::array roles{"",
                               "",
                               "",
                               "",
                               ", readmission",
                               ", next generation",
                               ", next phase",
                               ", next round",
                               ", distant round",
                               ", suspended"};
    return detail::join_message({procedure, roles[static_cast<std::size_t>(role)]});
  }
};

struct Layout {
  std::string device;
  simt::Grid grid;
  double occupancy = 0;           // the grid's warps, as a fraction of those that the device can hold
  std::size_t scratch_bytes = 0;  // for each warp; shared by all procedures
  std::size_t stack_bytes = 0;    // for each warp, all stacks together
  std::size_t segment_bytes = 0;
  std::size_t segments = 0;
  std::size_t reserve_segments = 0;       // that the pool has for a run during which it cannot grow
  std::size_t max_segments = 0;           // that the pool may grow to
  std::vector<StackLayout> stacks;        // those for ranges, one for each procedure, and the rest
  std::vector<std::string_view> outputs;  // their names
  std::string_view result_type{};
};

template <class Traits>
std::basic_ostream<char, Traits>& operator<<(std::basic_ostream<char, Traits>& out, const Layout& layout) {
  out << layout.device << ": " << layout.grid.blocks << " blocks of " << layout.grid.warps << " warps\n"
      << "pool: " << layout.segments << " segments of " << layout.segment_bytes << " bytes, up to "
      << layout.max_segments << "\n"
      << "shared memory: " << layout.grid.shared_bytes << " bytes a block; for each warp, " << layout.scratch_bytes
      << " of scratch and " << layout.stack_bytes << " of stacks\n";
  for (const StackLayout& stack : layout.stacks) {
    out << "  " << stack.name() << " (width " << stack.threads << "): " << stack.items << " items of "
        << stack.item_bytes << " bytes\n";
  }
  return out;
}

}  // namespace evener
