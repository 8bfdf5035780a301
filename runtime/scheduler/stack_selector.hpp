#pragma once

#include <evener/runtime/phases/deferred_stacks.hpp>
#include <evener/runtime/scheduler/shared_memory.hpp>

namespace evener::detail {

using policy::Surplus;

// Selects among a warp's stacks with a warp-wide argmax: each lane scores a stack, and the highest score wins.
template <Program ProgramT>
class StackSelector {
 public:
  EVENER_INLINE explicit StackSelector(const Stacks<ProgramT>& stacks) : stacks_(stacks) {}

  // Returns the stack to run next, with its cache refilled, or no_stack if all are empty. The selection policy decides
  // among the stacks of the highest priority.
  EVENER_INLINE unsigned select_stack() {
    for (;;) {
      const unsigned skip_mask = skip_refills();
      const unsigned score = find_max_score([&](unsigned stack, queues::StackCounts counts, const StackConfig config) {
        return compute_score(stack, counts, config, (skip_mask >> stack / simt::warp_size & 1) != 0);
      });
      const unsigned stack = score & no_stack;
      if ((score & prepare_flag) == 0) [[likely]]
        return record_selection(get_stack_index(score));
      if (!OldestFirst<ProgramT> || stacks_[stack].get_counts().size() != 0) {
        Stacks<ProgramT>::refill_cache(stack);
        return record_selection(stack);
      }
      const unsigned priority_rank = get_device_layout<ProgramT>().stacks[stack].priority_rank;
      DeferredStacks<ProgramT>().move_to_runnable(
          Stacks<ProgramT>::runnable_stack_count, Stacks<ProgramT>::suspended_begin,
          [&](const StackConfig& deferred) { return deferred.priority_rank == priority_rank; });
    }
  }

  // Returns the best stack to transfer tasks from, excluding one batch of `current_stack`. It prefers a larger amount,
  // then a higher priority, then a lower index, because ranges and producers tend to represent the most work.
  EVENER_INLINE Surplus find_excess_work(unsigned current_stack) const {
    // A stack with fewer batches is nearly finished, so the receiver of half of it would soon be idle again. With
    // joins, each task represents more work.
    constexpr unsigned many_batches = has_joins<ProgramT> ? 3 : 5;
    constexpr unsigned amount_shift = 30;
    const unsigned score = find_max_score([&](unsigned stack, queues::StackCounts counts, const StackConfig& config) {
      const unsigned batch = config.shape.batch_size;
      const unsigned amount =
          unsigned{counts.size() >= batch} +
          unsigned{counts.size() >= (stack < Stacks<ProgramT>::range_stack_count ? 1 : many_batches) * batch};
      const unsigned excess_score = amount << amount_shift |
                                    (has_priorities<ProgramT> ? unsigned{config.priority_rank} << 16 : 0) |
                                    (no_stack - stack) * prepare_flag;
      return counts.size() > (stack == current_stack ? batch : 0) && !counts.has_overflowed(config.shape) ? excess_score
                                                                                                          : 0;
    });
    return {get_stack_index(score), static_cast<Surplus::Amount>(score >> amount_shift)};
  }

  // Whether one of the stacks that this lane scores has any tasks beyond a batch of `current_stack`.
  EVENER_INLINE bool has_lane_excess_work(unsigned current_stack) const {
    bool has_excess = false;
    EVENER_UNROLL
    for (unsigned i = 0; i < stacks_per_lane; ++i) {
      const unsigned stack = get_lane_stack(i),
                     batch_size = get_device_layout<ProgramT>().stacks[stack].shape.batch_size;
      has_excess |= stacks_.get_stack_size(stack) > (stack == current_stack ? batch_size : 0);
    }
    return has_excess;
  }

  // Call from a single lane. Applies the same selection to queues that hold `get_batch_count(stack)` batches each.
  template <std::invocable<unsigned> GetBatchCount>
  EVENER_INLINE unsigned select_among_queues(GetBatchCount get_batch_count) const {
    unsigned best = 0;
    EVENER_NO_UNROLL
    for (unsigned stack = 0; stack < Stacks<ProgramT>::runnable_stack_count; ++stack) {
      const StackConfig& config = get_device_layout<ProgramT>().stacks[stack];
      if (const unsigned tasks = get_batch_count(stack) * config.shape.batch_size; tasks != 0)
        best = simt::max(best, (add_priority_rank(get_policy_score(stack, tasks, config), config) & ~no_stack) | stack);
    }
    return get_stack_index(best);
  }

 private:
  static constexpr unsigned prepare_flag = no_stack + 1;  // The lowest bit of a score above the stack index.
  static constexpr unsigned priority_bits = 6, min_score = 2 * prepare_flag << priority_bits;
  static constexpr unsigned stacks_per_lane = divide_up(Stacks<ProgramT>::runnable_stack_count, simt::warp_size);

  // Returns bit i set if the lane's stack i needs no refill, because it has no cache.
  EVENER_INLINE unsigned skip_refills() const {
    if (!has_uncached_procedures<ProgramT>) return 0;
    unsigned skip_mask = 0;
    simt::sync_warp();
    EVENER_UNROLL
    for (unsigned i = 0; i < stacks_per_lane; ++i) {
      const unsigned stack = i * simt::warp_size + simt::lane();
      if (stack >= Stacks<ProgramT>::runnable_stack_count || stacks_[stack].try_skip_refill()) skip_mask |= 1U << i;
    }
    simt::sync_warp();
    return skip_mask;
  }

  // Sets prepare_flag if the stack cannot run yet: its cache needs a refill, or it is empty and needs its next
  // generation.
  EVENER_INLINE unsigned compute_score(unsigned stack, queues::StackCounts counts, const StackConfig& config,
                                       bool skips_refill) const {
    // An open tail counts as one more range, so the warp expands it before it runs a partial batch.
    const unsigned size = counts.size() + (has_broadcasts<ProgramT> && stack == get_tail_stack<ProgramT>() ? 1 : 0);
    unsigned score = size != 0 ? get_policy_score(stack, size, config) : 0;
    const bool only_next_generation =
        OldestFirst<ProgramT> && score == 0 && stacks_.get_stack_size(config.linked_stack) != 0;
    if (only_next_generation) score = min_score;
    return (add_priority_rank(score, config) & ~prepare_flag) |
           (only_next_generation || (!skips_refill && counts.needs_refill(config.shape)) ? prepare_flag : 0);
  }

  // The bit pattern of a positive float has the same order as its value. The lower bound ensures that a non-empty stack
  // eventually runs, whatever the policy returns.
  EVENER_INLINE unsigned get_policy_score(unsigned stack, unsigned tasks, const StackConfig& config) const {
    const float score =
        choice_of<ProgramT>::rate({stack, Stacks<ProgramT>::runnable_stack_count, last_run_,
                                   static_cast<float>(tasks) * config.item_weight, tasks >= config.min_ready_count});
    return static_cast<unsigned>(simt::max<int>(static_cast<int>(simt::to_words(score)[0]), 2 * min_score));
  }

  EVENER_INLINE static unsigned add_priority_rank(unsigned score, const StackConfig& config) {
    if (!has_priorities<ProgramT> || score == 0) return score;
    return unsigned{config.priority_rank} << (32 - priority_bits) | score >> (priority_bits - 1);
  }

  EVENER_INLINE unsigned record_selection(unsigned stack) {
    if (stack != no_stack) last_run_ = stack;
    return stack;
  }

  // Unused lanes score the last stack again, which avoids a branch and does not change the maximum.
  EVENER_INLINE static unsigned get_lane_stack(unsigned i) {
    return simt::min(i * simt::warp_size + simt::lane(), Stacks<ProgramT>::runnable_stack_count - 1);
  }

  // Returns the highest score, with its low 7 bits replaced by the index of its stack.
  template <class ComputeScore>
  EVENER_INLINE unsigned find_max_score(ComputeScore compute_score) const {
    unsigned score = 0;
    EVENER_UNROLL
    for (unsigned i = 0; i < stacks_per_lane; ++i) {
      const unsigned stack = get_lane_stack(i);
      score = simt::max(score, (compute_score(stack, queues::StackCounts(stacks_.get_state(stack)),
                                              get_device_layout<ProgramT>().stacks[stack]) &
                                ~no_stack) |
                                   stack);
    }
    return simt::warp_max(score);
  }

  EVENER_INLINE static unsigned get_stack_index(unsigned score) {
    return score > no_stack ? score & no_stack : no_stack;
  }

  Stacks<ProgramT> stacks_;
  unsigned last_run_ = Stacks<ProgramT>::runnable_stack_count - 1;
};

}  // namespace evener::detail
