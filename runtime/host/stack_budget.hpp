// Divides a warp's spare shared memory among the stacks whose size is not fixed.
#pragma once

#include <evener/runtime/host/program_descriptor.hpp>
#include <evener/runtime/options.hpp>
#include <evener/runtime/scheduler/uncached_procedures.hpp>
#include <span>

namespace evener::detail {

inline constexpr std::size_t stack_alignment = 16;

inline std::size_t get_stack_bytes(const StackLayout& stack) {
  return round_up(stack.items * stack.item_bytes, stack_alignment);
}

class StackBudget {
 public:
  // Sizes `stacks` out of `spare_bytes`. The last `cache_bytes` of those are left to the L1 cache, unless a stack gains
  // substantially from them.
  static void divide(std::vector<StackLayout>& stacks, std::span<const StackSize> sizes, std::size_t spare_bytes,
                     std::size_t cache_bytes) {
    std::vector<StackLayout> smaller = stacks;
    StackBudget(smaller, spare_bytes - std::min(spare_bytes, cache_bytes)).grant_all(sizes);
    StackBudget(stacks, spare_bytes).grant_all(sizes);
    if (all_hold_a_batch(stacks) && !all_hold_a_batch(smaller)) return;
    for (std::size_t i = 0; i < stacks.size(); ++i) {
      if (sizes[i].unit == Unit::share || stacks[i].items >= smaller[i].items + simt::warp_size) return;
    }
    stacks.swap(smaller);
  }

 private:
  using Unit = StackSize::Unit;

  // The upper limits of automatic stacks.
  static constexpr std::size_t max_batches = 32, max_wide_items = 64, max_ranges = 16, max_frame_stack_bytes = 512;

  StackBudget(std::span<StackLayout> stacks, std::size_t spare_bytes) : stacks_(stacks), spare_bytes_(spare_bytes) {}

  static bool all_hold_a_batch(std::span<const StackLayout> stacks) {
    bool all_hold = true;
    for (const StackLayout& stack : stacks)
      all_hold &= stack.items >= get_batch_size(stack.threads) || !stack.has_cache();
    return all_hold;
  }

  static std::size_t get_max_bytes(const StackLayout& stack) {
    if (stack.procedure == range_stack_name) return max_ranges * stack.item_bytes;
    if (stack.role == StackRole::continuations || stack.role == StackRole::frame_releases) return max_frame_stack_bytes;
    return std::max(max_wide_items, max_batches * get_batch_size(stack.threads)) * stack.item_bytes;
  }

  static std::size_t get_batch_bytes(const StackLayout& stack) {
    return round_up(get_cached_batch_bytes(stack.threads, stack.item_bytes), stack_alignment);
  }

  // Gives a stack as many items as fit in `bytes`, out of the spare ones.
  void grant(StackLayout& stack, std::size_t bytes) {
    stack.items = std::min(bytes, spare_bytes_) / stack_alignment * stack_alignment / stack.item_bytes;
    spare_bytes_ -= get_stack_bytes(stack);
  }

  // The list is short, and std::stable_sort would be a large part of the host runtime's code.
  static void insertion_sort(std::span<StackLayout*> stacks, std::size_t (*get_key)(const StackLayout&)) {
    for (std::size_t i = 1; i < stacks.size(); ++i) {
      for (std::size_t j = i; j != 0 && get_key(*stacks[j]) < get_key(*stacks[j - 1]); --j)
        std::swap(stacks[j], stacks[j - 1]);
    }
  }

  // If each of the `automatic` stacks can have a batch, sizes those for which an equal part is too little. Returns the
  // others.
  std::span<StackLayout*> grant_large_batches(std::span<StackLayout*> automatic) {
    std::size_t total_bytes = 0;
    for (const StackLayout* stack : automatic) total_bytes += get_batch_bytes(*stack);
    if (total_bytes > spare_bytes_) return automatic;

    insertion_sort(automatic, get_batch_bytes);
    while (!automatic.empty() && get_batch_bytes(*automatic.back()) > spare_bytes_ / automatic.size()) {
      grant(*automatic.back(), get_batch_bytes(*automatic.back()));
      automatic = automatic.first(automatic.size() - 1);
    }
    return automatic;
  }

  // Shares come first. Automatic stacks divide the rest equally, and pass on what exceeds their limit.
  void grant_all(std::span<const StackSize> sizes) {
    const auto shareable_bytes = static_cast<double>(spare_bytes_);
    std::vector<StackLayout*> automatic(sizes.size());
    std::size_t automatic_count = 0;
    for (std::size_t i = 0; i < sizes.size(); ++i) {
      if (sizes[i].unit == Unit::share) grant(stacks_[i], static_cast<std::size_t>(sizes[i].amount * shareable_bytes));
      if (sizes[i].unit == Unit::automatic) automatic[automatic_count++] = &stacks_[i];
    }

    const std::span<StackLayout*> remaining = grant_large_batches({automatic.data(), automatic_count});
    insertion_sort(remaining, get_max_bytes);
    for (std::size_t i = 0; i < remaining.size(); ++i)
      grant(*remaining[i], std::min(get_max_bytes(*remaining[i]), spare_bytes_ / (remaining.size() - i)));
  }

  std::span<StackLayout> stacks_;
  std::size_t spare_bytes_;
};

}  // namespace evener::detail
