// Turns a program's descriptor, a device's limits and the user's options into a Layout.
#pragma once

#include <evener/runtime/host/stack_budget.hpp>

namespace evener::detail {

class LayoutPlanner {
 public:
  LayoutPlanner(const ProgramDescriptor& program, const simt::LoadedKernel& kernel, const simt::DeviceInfo& device,
                const Options& options)
      : program_(program), kernel_(kernel), device_(device), options_(options) {}

  // `scratch_sizes` has the number of elements in each procedure's span, or is empty if there are none.
  Layout plan(std::span<const unsigned> scratch_sizes) && {
    layout_.device = device_.name;
    layout_.result_type = program_.result_type;
    check_round_options();
    describe_outputs();
    describe_stacks(scratch_sizes);
    read_stack_sizes();
    const unsigned resident_blocks = choose_grid();
    size_flexible_stacks(resident_blocks);
    assign_stack_offsets();
    size_pool();
    return std::move(layout_);
  }

 private:
  using Unit = StackSize::Unit;

  // A block loses warps until each has this much for its stacks. Below it nearly every task goes through the pool.
  static constexpr std::size_t min_stack_bytes = 512;
  // Shared memory is taken from the L1 cache in steps. The last is up to this large, and halves the cache.
  static constexpr std::size_t cache_step_bytes = 36 << 10;
  // What the automatic stacks of a multiprocessor share, if the program has uncached procedures.
  static constexpr std::size_t bytes_beside_uncached = 40 << 10;
  // Smaller segments mean more pool operations; larger ones, more memory for each stack that spills at all.
  static constexpr std::size_t default_segment_bytes = 4096;
  static constexpr std::size_t default_pool_bytes = std::size_t{256} << 20;
  static constexpr std::size_t max_segment_bytes = std::size_t{1} << 24, max_segments = std::size_t{1} << 30;
  // So that 32 bits can address a join frame, and hold its reference count.
  static constexpr std::size_t max_pool_bytes_with_joins = std::size_t{32} << 30;

  // Procedures that take a whole block may have __shared__ variables.
  std::size_t get_max_shared_bytes() const { return device_.shared_bytes_per_block - kernel_.static_shared_bytes; }

  // With the stacks as they are sized so far.
  std::size_t get_shared_bytes(unsigned warp_count, std::size_t extra_warp_bytes = 0) const {
    std::size_t warp_bytes = layout_.scratch_bytes + program_.warp_state_bytes + extra_warp_bytes;
    for (const StackLayout& stack : layout_.stacks) warp_bytes += get_stack_bytes(stack);
    return program_.block_state_bytes + warp_count * warp_bytes;
  }

  void check_round_options() const {
    if (options_.round_tasks == 0U) throw_error<InvalidArgument>({"round_tasks is 0, but must be at least 1"});
    const bool is_fraction = options_.round_share >= 0 && options_.round_share <= 1;  // false for a NaN
    if (!is_fraction) throw_error<InvalidArgument>({"round_share must be from 0 to 1"});
  }

  void describe_outputs() {
    layout_.outputs = program_.output_fields;
    for (std::string_view& name : layout_.outputs)
      name = name.substr(0, name.find_last_not_of(" >)") + 1).substr(name.find('&') + 1);
  }

  void describe_stacks(std::span<const unsigned> scratch_sizes) {
    layout_.stacks = std::vector<StackLayout>(program_.stacks.size());
    layout_.scratch_bytes = program_.min_scratch_bytes;
    for (std::size_t i = 0; i < layout_.stacks.size(); ++i) {
      StackLayout& stack = layout_.stacks[i] = program_.stacks[i].layout;
      if (stack.is_procedure()) {
        const unsigned size = scratch_sizes.empty() ? 0 : scratch_sizes[i - program_.first_procedure_stack];
        stack.scratch_bytes = program_.stacks[i].get_scratch_bytes(size);
        layout_.scratch_bytes =
            std::max(layout_.scratch_bytes, round_up(stack.scratch_bytes, program_.scratch_alignment));
      }
      // There is one stack of ranges for each distinct priority.
      for (const StackDescriptor& other : program_.stacks)
        stack.priority_rank += other.layout.role == StackRole::ranges && other.layout.priority < stack.priority ? 1 : 0;
    }
  }

  std::size_t find_stack(std::string_view procedure) const {
    for (std::size_t i = 0; i < layout_.stacks.size(); ++i) {
      if (layout_.stacks[i].procedure == procedure) return i;
    }
    throw_error<InvalidArgument>({"a stack size is given for ", procedure, ", which is not in the program"});
  }

  void read_stack_sizes() {
    sizes_ = std::vector<StackSize>(layout_.stacks.size());
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      const StackLayout& stack = layout_.stacks[i];
      if (stack.is_procedure() || (stack.role != StackRole::ranges && options_.default_stack.unit != Unit::share))
        sizes_[i] = options_.default_stack;
      if (!stack.has_cache()) sizes_[i] = StackSize::items(0);
    }
    for (const NamedStackSize& named : options_.stacks) sizes_[find_stack(named.procedure)] = named.size;

    double share_sum = 0;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      StackLayout& stack = layout_.stacks[i];
      if (sizes_[i].unit == Unit::automatic && program_.stacks[i].is_uncached) sizes_[i] = StackSize::items(0);
      const auto [unit, amount] = sizes_[i];
      if (unit == Unit::share) share_sum += amount;
      const bool is_valid = amount >= 0 && share_sum <= 1 + 1e-9;  // false for a NaN
      if (!is_valid) throw_error<InvalidArgument>({"stack shares must be from 0 to 1, and add up to at most 1"});
      if (unit != Unit::items && unit != Unit::bytes) continue;
      const double items = unit == Unit::items ? amount : amount / static_cast<double>(stack.item_bytes);
      stack.items = static_cast<std::size_t>(std::min(items, static_cast<double>(get_max_shared_bytes())));
    }
  }

  // For each multiprocessor.
  unsigned get_default_warp_count() const {
    constexpr unsigned few_warps = 4;  // one for each warp scheduler; more only slow a triangular solve down
    return std::min(device_.saturating_warp_count, program_.prefers_few_warps ? few_warps : ~0U);
  }

  unsigned choose_warp_count() const {
    unsigned min_warps = 1;
    for (const StackLayout& stack : layout_.stacks) min_warps = std::max(min_warps, get_warp_group_size(stack.threads));
    const unsigned max_warps = kernel_.entry.max_threads / simt::warp_size;
    unsigned warps =
        options_.warps_per_block.value_or(std::max(min_warps, std::min(get_default_warp_count(), max_warps)));
    if (warps < min_warps || warps > max_warps) {
      throw_error<InvalidArgument>(
          {"warps_per_block is ", warps, ", but this program needs ", min_warps, " to ", max_warps});
    }
    if (!options_.warps_per_block) {
      while (warps > min_warps && get_shared_bytes(warps, min_stack_bytes) > get_max_shared_bytes()) --warps;
    }
    if (get_shared_bytes(warps) > get_max_shared_bytes()) throw_shared_memory_error(warps);
    return warps;
  }

  [[noreturn]] void throw_shared_memory_error(unsigned warps) const {
    std::string_view kind = "the SharedState", procedure;
    std::size_t largest_bytes = program_.shared_state_bytes / warps;
    for (const StackLayout& stack : layout_.stacks) {
      const std::size_t bytes = std::max(stack.scratch_bytes, get_stack_bytes(stack));
      if (bytes < largest_bytes) continue;
      largest_bytes = bytes;
      kind = bytes == stack.scratch_bytes ? "the scratch of " : "the stack of ";
      procedure = stack.procedure;
    }
    throw_error<InvalidArgument>({"a block of ", warps, " warps needs ", get_shared_bytes(warps),
                                  " bytes of shared memory, but ", device_.name, " has ", get_max_shared_bytes(),
                                  "; the largest part is ", kind, procedure});
  }

  // Returns how many blocks a multiprocessor is to hold.
  unsigned choose_grid() {
    const unsigned warps = choose_warp_count();
    const unsigned max_resident = simt::get_max_resident_blocks(kernel_, warps, get_shared_bytes(warps));
    if (max_resident == 0)
      throw_error<InvalidArgument>({"no block of ", warps, " warps of this program fits ", device_.name});
    const unsigned resident = std::max(1U, std::min(get_default_warp_count() / warps, max_resident));
    const unsigned blocks = options_.blocks.value_or(std::min(resident * device_.multiprocessors, max_blocks));
    if (blocks < 1 || blocks > max_blocks)
      throw_error<InvalidArgument>({"blocks is ", blocks, ", but must be 1 to ", max_blocks});

    layout_.grid = {.blocks = blocks, .warps = warps};
    layout_.occupancy = static_cast<double>(std::min(blocks, resident * device_.multiprocessors) * warps) /
                        (device_.multiprocessors * device_.max_resident_warps);
    return resident;
  }

  // Whether the tasks of uncached procedures pass through it, and the options have not asked for shares.
  bool needs_l1_cache() const {
    bool has_uncached = false, has_shares = false;
    for (std::size_t i = 0; i < sizes_.size(); ++i) {
      has_uncached |= program_.stacks[i].is_uncached && layout_.stacks[i].items == 0;
      has_shares |= sizes_[i].unit == Unit::share;
    }
    return has_uncached && !has_shares;
  }

  void size_flexible_stacks(unsigned resident_blocks) {
    const unsigned warps = layout_.grid.warps;
    // Find the most that each warp can add with no fewer blocks resident. Only the occupancy API knows the device's
    // rounding and reserves, so bisect with it.
    std::size_t spare_bytes = 0;
    for (std::size_t step = std::size_t{1} << 20; step >= stack_alignment; step /= 2) {
      const std::size_t bytes = get_shared_bytes(warps, spare_bytes + step);
      if (bytes <= get_max_shared_bytes() && simt::get_max_resident_blocks(kernel_, warps, bytes) >= resident_blocks)
        spare_bytes += step;
    }
    const std::size_t resident_warps = std::size_t{resident_blocks} * warps;
    if (needs_l1_cache()) spare_bytes = std::min(spare_bytes, bytes_beside_uncached / resident_warps);
    StackBudget::divide(layout_.stacks, sizes_, spare_bytes,
                        needs_l1_cache() ? 0 : divide_up(cache_step_bytes, resident_warps));
  }

  void assign_stack_offsets() {
    layout_.stack_bytes = program_.warp_state_bytes;
    for (StackLayout& stack : layout_.stacks) {
      stack.offset = layout_.stack_bytes;
      layout_.stack_bytes += get_stack_bytes(stack);
    }
    layout_.grid.shared_bytes = get_shared_bytes(layout_.grid.warps);
  }

  void size_pool() {
    std::size_t max_item_bytes = 0, max_batch_size = 0;
    std::size_t max_batch_bytes = std::max(default_segment_bytes, program_.min_frame_segment_bytes);
    for (const StackLayout& stack : layout_.stacks) {
      const std::size_t batch_size = get_batch_size(stack.threads);
      max_item_bytes = std::max(max_item_bytes, stack.item_bytes);
      max_batch_bytes = std::max(max_batch_bytes, stack.item_bytes * batch_size);
      if (stack.is_procedure()) max_batch_size = std::max(max_batch_size, batch_size);
    }

    const std::size_t min_segment_bytes = std::max(max_item_bytes, program_.min_frame_segment_bytes);
    const std::size_t requested_bytes = options_.segment_bytes.value_or(max_batch_bytes);
    if (requested_bytes < min_segment_bytes || requested_bytes > max_segment_bytes) {
      throw_error<InvalidArgument>({"segment_bytes is ", requested_bytes, ", but this program needs ",
                                    min_segment_bytes, " to ", max_segment_bytes});
    }
    const bool has_joins = program_.min_frame_segment_bytes != 0;
    layout_.segment_bytes =
        round_up<std::size_t>(requested_bytes, has_joins ? simt::shared_alignment : stack_alignment);

    // In the reserve every warp can recurse 32 levels with the largest batches and their joins, and spill each of its
    // stacks. Each task of a batch may spawn one of the largest items.
    const std::size_t warp_bytes =
        32 * (std::max(max_batch_bytes, max_batch_size * max_item_bytes) + program_.frame_batch_bytes) +
        4 * layout_.stacks.size() * layout_.segment_bytes;
    set_pool_sizes(std::max(default_pool_bytes, std::size_t{layout_.grid.blocks} * layout_.grid.warps * warp_bytes),
                   has_joins ? max_pool_bytes_with_joins : max_segments * layout_.segment_bytes);
  }

  void set_pool_sizes(std::size_t reserve_bytes, std::size_t addressable_bytes) {
    // Half of the free memory, since a pool may have to be copied to grow.
    const std::size_t max_bytes = options_.max_pool_bytes.value_or(
        options_.pool_bytes.value_or(std::min(device_.free_bytes / 2, addressable_bytes)));
    const std::size_t bytes =
        options_.pool_bytes.value_or(std::min({reserve_bytes, device_.free_bytes / 4, max_bytes, addressable_bytes}));
    layout_.reserve_segments = bytes / layout_.segment_bytes;
    layout_.segments = (options_.pool_bytes ? bytes : std::min(bytes, default_pool_bytes)) / layout_.segment_bytes;
    if (layout_.segments < 1 || bytes > addressable_bytes) {
      throw_error<InvalidArgument>(
          {"pool_bytes is ", bytes, ", but must be ", layout_.segment_bytes, " to ", addressable_bytes});
    }
    if (max_bytes < bytes)
      throw_error<InvalidArgument>({"max_pool_bytes is ", max_bytes, ", which is less than pool_bytes (", bytes, ")"});
    layout_.max_segments = std::min(max_bytes, addressable_bytes) / layout_.segment_bytes;
  }

  const ProgramDescriptor& program_;
  const simt::LoadedKernel& kernel_;
  const simt::DeviceInfo& device_;
  const Options& options_;
  Layout layout_;
  std::vector<StackSize> sizes_;
};

}  // namespace evener::detail
