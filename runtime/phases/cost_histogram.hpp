// Tasks with a cost run in rounds, and each round admits a range of costs. The next range is selected from a histogram
// of the tasks deferred in this round, whose bins widen with their distance from the current range.
//
// A round examines every deferred task, which is wasteful if it can admit only a few. So if most of them have far
// higher costs than the rest, they become *distant*: rounds neither examine nor count them until the range reaches the
// limit that separates the two groups.
#pragma once

#include <evener/procedures/ordered_bits.hpp>
#include <evener/procedures/task_thread_group.hpp>

namespace evener::detail {

// The zero-initialized state is the empty range with which a run starts.
struct CostRange {
  CostKey min_key;
  CostKey width;
  CostKey distant_key;  // No distant task has a lower key, and the range ends at or below it. 0 if none is distant.
  unsigned round;       // The number of rounds so far.

  EVENER_INLINE bool is_distant(CostKey key) const { return distant_key != 0 && key >= distant_key; }
};

// A round admits up to `min_tasks` tasks, or `backlog_fraction` of the deferred tasks if that is more.
struct AdmissionLimit {
  unsigned min_tasks;
  float backlog_fraction;
  unsigned batch_count;  // The number of batches that `min_tasks` tasks fill.
};

// Each block has one in shared memory, and the run has one in global memory. The zero-initialized state is empty.
template <simt::Space MemorySpace>
class CostHistogram {
 public:
  // Any lane may call it.
  EVENER_INLINE void add_task(CostKey key, CostKey min_key) {
    bins_[key < min_key ? 0 : 1 + get_bin_index(key - min_key)].fetch_add(1);
    if (~key > inverted_min_key_.load()) inverted_min_key_.fetch_max(~key);
    if (key > max_key_.load()) max_key_.fetch_max(key);
  }

  // Counts an executed batch of tasks with a cost.
  EVENER_INLINE void add_batch() { batch_count_.fetch_add(1); }

  // Warp-collective. No other warp may update this histogram meanwhile. Like select_next_range(), it leaves the
  // histogram empty.
  EVENER_INLINE void merge_into(CostHistogram<simt::Space::global>& global_histogram) {
    const auto* lane_bins = &bins_[simt::lane()];
    auto* global_lane_bins = &global_histogram.bins_[simt::lane()];
    EVENER_UNROLL
    for (unsigned i = 0; i < bins_.size(); i += simt::warp_size) {
      if (const unsigned count = lane_bins[i].get_nonatomic(); count != 0) global_lane_bins[i].add(count);
    }
    if (simt::is_leader()) global_histogram.batch_count_.add(batch_count_.get_nonatomic());
    if (simt::is_leader() && max_key_.get_nonatomic() != 0) {
      global_histogram.inverted_min_key_.raise_to(inverted_min_key_.get_nonatomic());
      global_histogram.max_key_.raise_to(max_key_.get_nonatomic());
    }
    clear();
  }

  // Returns the range after `previous`. It starts at the minimum deferred cost, and is empty if no task is deferred.
  EVENER_INLINE CostRange select_next_range(const CostRange& previous, AdmissionLimit admission_limit) {
    const CostKey min_key = ~inverted_min_key_.load();
    const CostKey max_key = max_key_.load();
    const unsigned executed_batches = batch_count_.load();
    const BinLimits limits = find_bin_limits(admission_limit);
    clear();
    // This round readmits the distant tasks, so that the histogram counts them again.
    if (previous.is_distant(min_key)) return {previous.distant_key, 1, 0, previous.round + 1};
    if (max_key == 0) return {0, 0, 0, previous.round};

    CostKey end = get_first_key(limits.admitted_bin_count, previous);
    if (limits.admitted_bin_count == bins_.size())
      end = simt::max(max_key + 1, extrapolate_range_end(previous, min_key, executed_batches, admission_limit));
    const CostKey split_key = get_first_key(limits.near_bin_count, previous);
    const CostKey distant_key = split_key == 0 || previous.is_distant(split_key) ? previous.distant_key : split_key;
    if (distant_key != 0) end = simt::min(end, distant_key);
    return {min_key, simt::max(end, min_key + 1) - min_key, distant_key, previous.round + 1};
  }

  EVENER_INLINE void clear() {
    simt::sync_warp();
    auto* lane_bins = &bins_[simt::lane()];
    EVENER_UNROLL
    for (unsigned i = 0; i < bins_.size(); i += simt::warp_size) lane_bins[i].get_nonatomic() = 0;
    if (simt::is_leader())
      inverted_min_key_.get_nonatomic() = max_key_.get_nonatomic() = batch_count_.get_nonatomic() = 0;
  }

 private:
  friend CostHistogram<simt::Space::shared>;

  static constexpr unsigned bins_per_lane = 8;

  // Tasks become distant only if that leaves the rounds this many times fewer to examine, and saves them at least
  // `min_distant_count`. Making them near again costs a round that examines them all.
  static constexpr unsigned min_backlog_divisor = 16, min_distant_count = 256;

  struct BinLimits {
    unsigned admitted_bin_count;  // all bins, if every task fits the AdmissionLimit
    unsigned near_bin_count;      // or 0 if no more tasks should become distant
  };

  struct BinPrefix {
    unsigned bin_count, task_count;
  };

  // Each lane has the inclusive prefix sums at its own bins.
  struct CumulativeCounts {
    simt::Array<unsigned, bins_per_lane> sums;
    unsigned total;

    // Warp-collective. Returns the longest prefix of the bins that holds at most `max_task_count` tasks.
    EVENER_INLINE BinPrefix find_prefix(unsigned max_task_count) const {
      BinPrefix prefix{};
      EVENER_UNROLL
      for (unsigned i = 0; i < bins_per_lane; ++i) {
        if (sums[i] <= max_task_count) prefix = {i + 1, sums[i]};
      }
      return {simt::warp_sum(prefix.bin_count), simt::warp_max(prefix.task_count)};
    }
  };

  // Four bins per power of two.
  EVENER_INLINE static unsigned get_bin_index(CostKey distance) {
    const auto high = static_cast<std::uint32_t>(distance >> 32);
    const unsigned shift =
        (high != 0 ? 32 + simt::highest_bit(high) : simt::highest_bit(static_cast<std::uint32_t>(distance) | 4)) - 2;
    return 4 * shift + static_cast<unsigned>(distance >> shift);
  }

  EVENER_INLINE static CostKey get_bin_start(unsigned bin) {
    return bin < 8 ? bin : CostKey{4 + bin % 4} << (bin / 4 - 1);
  }

  // When few tasks are deferred, the range also covers costs that their children may have; otherwise a search would
  // need a round per step. It scales the previous round's advance by the factor that would have filled that round,
  // which ran `executed_batches`, up to a factor of 2.
  EVENER_INLINE static CostKey extrapolate_range_end(const CostRange& previous, CostKey min_key,
                                                     unsigned executed_batches, AdmissionLimit admission_limit) {
    if (previous.width == 0) return 0;
    const double start = OrderedBits<double>::decode(min_key),
                 advance = start - OrderedBits<double>::decode(previous.min_key);
    const double end = start + advance * simt::min(static_cast<float>(admission_limit.batch_count) /
                                                       static_cast<float>(executed_batches + 1),
                                                   2.0F);
    return end > start ? to_cost_key(end) : 0;
  }

  // The lowest key that `bin` counts during the round with `range`.
  EVENER_INLINE static CostKey get_first_key(unsigned bin, const CostRange& range) {
    return bin == 0 ? 0 : range.min_key + get_bin_start(bin - 1);
  }

  EVENER_INLINE CumulativeCounts load_cumulative_counts() {
    CumulativeCounts counts{};
    unsigned lane_sum = 0;
    const auto* lane_bins = &bins_[std::size_t{simt::lane()} * bins_per_lane];
    EVENER_UNROLL
    for (unsigned i = 0; i < bins_per_lane; ++i) counts.sums[i] = lane_sum += lane_bins[i].load();
    const unsigned inclusive_sum = simt::scan_lanes<simt::warp_size>(simt::all_lanes, simt::lane(), lane_sum, Plus());
    EVENER_UNROLL
    for (unsigned& sum : counts.sums) sum += inclusive_sum - lane_sum;
    counts.total = simt::shuffle_word(simt::all_lanes, inclusive_sum, simt::warp_size - 1);
    return counts;
  }

  // The near tasks number up to about the geometric mean of a round and the backlog, which minimizes the work of both
  // kinds of round together.
  EVENER_INLINE BinLimits find_bin_limits(AdmissionLimit admission_limit) {
    const CumulativeCounts counts = load_cumulative_counts();
    const unsigned max_task_count = simt::max(
        admission_limit.min_tasks,
        static_cast<unsigned>(simt::min(static_cast<float>(counts.total) * admission_limit.backlog_fraction, 0x1p31F)));
    if (counts.total <= max_task_count) return {bins_per_lane * simt::warp_size, 0};
    const BinPrefix near =
        counts.find_prefix(max_task_count << (simt::highest_bit(counts.total) - simt::highest_bit(max_task_count)) / 2);
    const bool is_split = near.task_count != 0 && near.task_count <= counts.total / min_backlog_divisor &&
                          counts.total - near.task_count >= min_distant_count;
    return {counts.find_prefix(max_task_count).bin_count, is_split ? near.bin_count : 0};
  }

  simt::Array<simt::Atomic<unsigned, MemorySpace>, bins_per_lane * simt::warp_size>
      bins_;                                             // bin 0 counts all keys below the range
  simt::Atomic<CostKey, MemorySpace> inverted_min_key_;  // Inverted, so that it starts at zero.
  simt::Atomic<CostKey, MemorySpace> max_key_;
  simt::Atomic<unsigned, MemorySpace> batch_count_;
};

// The cost round state of a block, or of the run.
template <simt::Space MemorySpace>
struct RoundState {
  CostRange cost_range;
  CostHistogram<MemorySpace> histogram;
};

}  // namespace evener::detail
