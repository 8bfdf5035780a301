// The threads of one task and their collective operations. Every thread of the task must make each call.
//
// Each collective starts with a vote, in which a thread that has returned from run() votes false. So a thread that
// returns early is detected, and the others never wait for it indefinitely.
#pragma once

#include <evener/simt/warp.hpp>

namespace evener {

template <class T>
concept TriviallyCopyable = std::is_trivially_copyable_v<T>;

template <class Operator, class T>
concept Combiner = requires(Operator combine, const T& value) {
  { combine(value, value) } -> std::convertible_to<T>;
};

struct Plus {
  template <class T>
  EVENER_HOST_DEVICE constexpr T operator()(const T& a, const T& b) const {
    return static_cast<T>(a + b);
  }
};

namespace detail {

// Shared memory through which the warps of a multi-warp task exchange values: a few words per warp of the block.
struct CollectiveStorage {
  static constexpr unsigned words_per_warp = 4;
  simt::Array<simt::Word, words_per_warp * simt::max_warps> warp_values;  // word 0 of each warp, then word 1, ...
};

// The hardware barriers of a block's warp groups. Disjoint groups of at least `MinWarps` adjacent warps get distinct
// IDs below `Count`.
template <unsigned MinWarps, unsigned Count>
struct GroupBarriers {
  static_assert(Count >= 1 && Count <= simt::barrier_count);

  EVENER_INLINE static void sync(unsigned first_warp, unsigned warp_count,
                                 simt::BarrierCaller caller = simt::BarrierCaller::runtime) {
    simt::dispatch_barrier<Count>(first_warp / MinWarps,
                                  [&](unsigned id) { simt::sync_warps(id, warp_count, caller); });
  }

  EVENER_INLINE static unsigned count_votes(unsigned first_warp, unsigned warp_count, bool vote) {
    return simt::dispatch_barrier<Count>(first_warp / MinWarps,
                                         [&](unsigned id) { return simt::sync_warps_and_count(id, warp_count, vote); });
  }
};

}  // namespace detail

template <unsigned Threads, class Barriers>
class TaskThreadGroup {
 public:
  static constexpr unsigned threads = Threads;
  const unsigned rank;  // this thread's zero-based index in the task

  EVENER_INLINE TaskThreadGroup(unsigned thread_rank, detail::CollectiveStorage& storage)
      : rank(thread_rank), storage_(storage) {}

  // A barrier. Writes by the task's threads before it are visible to all of them after it.
  EVENER_INLINE void sync() const {
    if (are_all_present() && Threads > 1 && !is_multi_warp) simt::sync_warp(get_lane_mask(), simt::BarrierCaller::task);
  }

  // Returns the `value` of thread 0.
  template <TriviallyCopyable T>
  EVENER_INLINE T broadcast(const T& value) const {
    if (!are_all_present()) return value;
    if constexpr (is_multi_warp) {
      return exchange(value, rank == 0, get_first_warp());
    } else {
      return read_rank_in_warp(value, 0);
    }
  }

  // Returns the `value` of thread `from_rank`, which may differ from thread to thread.
  template <TriviallyCopyable T>
  EVENER_INLINE T broadcast(const T& value, unsigned from_rank) const {
    if (!are_all_present()) return value;
    if constexpr (is_multi_warp) {
      return simt::from_words<T>(read_any_rank(simt::to_words(value), from_rank).data());
    } else {
      return read_rank_in_warp(value, from_rank);
    }
  }

  // The values of all threads, combined in the order of their ranks. `combine` must be associative.
  template <TriviallyCopyable T, Combiner<T> Operator = Plus>
  EVENER_INLINE T reduce(const T& value, Operator combine = {}) const {
    if (!are_all_present()) return value;
    const T warp_scan = scan_in_warp(value, combine);
    if constexpr (is_multi_warp) {
      return simt::shuffle(get_lane_mask(), scan_warp_totals(warp_scan, combine), warp_count - 1);
    } else {
      return read_rank_in_warp(warp_scan, Threads - 1);
    }
  }

  // The values of threads 0 to `rank`, combined.
  template <TriviallyCopyable T, Combiner<T> Operator = Plus>
  EVENER_INLINE T inclusive_scan(const T& value, Operator combine = {}) const {
    if (!are_all_present()) return value;
    const T warp_scan = scan_in_warp(value, combine);
    if constexpr (is_multi_warp) {
      const T warp_prefix = get_warp_prefix(warp_scan, combine);
      if (rank >= lane_count) return combine(warp_prefix, warp_scan);
    }
    return warp_scan;
  }

  // `initial` and the values of the threads before this one, combined.
  template <TriviallyCopyable T, Combiner<T> Operator = Plus>
  EVENER_INLINE T exclusive_scan(const T& value, std::type_identity_t<T> initial = {}, Operator combine = {}) const {
    if (!are_all_present()) return initial;
    const T warp_scan = scan_in_warp(value, combine);
    if constexpr (is_multi_warp) {
      const T warp_prefix = get_warp_prefix(warp_scan, combine);
      if (rank >= lane_count) initial = combine(initial, warp_prefix);
    }
    const bool is_first_lane = rank % lane_count == 0;
    const T previous = simt::shuffle(get_lane_mask(), warp_scan, is_first_lane ? simt::lane() : simt::lane() - 1);
    return is_first_lane ? initial : combine(initial, previous);
  }

  // For the runtime, after this thread has returned from run(). Waits until the task's other threads have returned too,
  // and calls `report_early_return()` if they call a collective first.
  template <class Report>
  EVENER_INLINE void wait_for_other_threads([[maybe_unused]] Report report_early_return) const {
    if constexpr (Threads > 1) {
      if (!is_multi_warp && simt::are_converged<return_site>(get_lane_mask())) [[likely]]
        return;
      while (count_votes(false) != 0) report_early_return();
    }
  }

 private:
  static constexpr bool is_multi_warp = Threads > simt::warp_size;
  static constexpr unsigned lane_count = is_multi_warp ? simt::warp_size : Threads;  // per warp of the task
  static constexpr unsigned warp_count = Threads / lane_count;
  static constexpr unsigned collective_site = 1U << 31, return_site = collective_site + 1;

  EVENER_INLINE simt::LaneMask get_lane_mask() const {
    return lane_count == simt::warp_size ? simt::all_lanes : simt::make_low_mask(lane_count) << (simt::lane() - rank);
  }

  EVENER_INLINE unsigned get_first_warp() const { return (simt::thread() - rank) / lane_count; }

  // In a multi-warp task this is also a barrier.
  EVENER_INLINE unsigned count_votes(bool vote) const {
    if constexpr (is_multi_warp) {
      return Barriers::count_votes(get_first_warp(), warp_count, vote);
    } else {
      return simt::count_bits(simt::vote_among(get_lane_mask(), vote));
    }
  }

  EVENER_INLINE bool are_all_present() const {
    if constexpr (Threads == 1) return true;
    if (!is_multi_warp && simt::are_converged<collective_site>(get_lane_mask())) [[likely]]
      return true;
    return count_votes(true) == Threads;
  }

  EVENER_INLINE void sync_all_warps() const { Barriers::sync(get_first_warp(), warp_count, simt::BarrierCaller::task); }

  template <class T>
  EVENER_INLINE T read_rank_in_warp(const T& value, unsigned from_rank) const {
    return simt::shuffle(get_lane_mask(), value, simt::lane() - rank + from_rank);
  }

  // An exchange passes one lane's value from each warp. One is enough if all threads read from the same lane.
  template <class T>
  EVENER_INLINE T read_any_rank(const T& value, unsigned from_rank) const {
    struct Offer {
      T value;
      unsigned lane;  // that the whole warp reads from, or lane_count if there is none
    };
    const unsigned from_lane = from_rank % lane_count, from_warp = from_rank / lane_count;
    const unsigned first_lane = simt::shuffle_word(simt::all_lanes, from_lane, 0);
    const bool is_warp_uniform = !simt::any(from_lane != first_lane);
    const Offer offer = gather_from_warps(Offer{value, is_warp_uniform ? first_lane : lane_count}, first_lane);
    T result = simt::shuffle(simt::all_lanes, offer.value, from_warp);
    if (!simt::any(offer.lane != first_lane)) return result;
    EVENER_NO_UNROLL
    for (unsigned lane = 0; lane < lane_count; ++lane) {
      sync_all_warps();
      const T candidate = simt::shuffle(simt::all_lanes, gather_from_warps(value, lane), from_warp);
      if (lane == from_lane) result = candidate;
    }
    return result;
  }

  template <class T, class Operator>
  EVENER_INLINE T scan_in_warp(const T& value, Operator combine) const {
    return simt::scan_lanes<lane_count>(get_lane_mask(), rank % lane_count, value, combine);
  }

  // Lane i of every warp receives the inclusive scan of the totals of the task's warps 0 to i.
  template <class T, class Operator>
  EVENER_INLINE T scan_warp_totals(const T& warp_scan, Operator combine) const {
    const unsigned position = simt::lane() < warp_count ? simt::lane() : 0;  // unused lanes combine nothing
    return simt::scan_lanes<warp_count>(get_lane_mask(), position, gather_from_warps(warp_scan, lane_count - 1),
                                        combine);
  }

  // Combines the totals of the task's warps before this one. The result is unspecified in the first warp.
  template <class T, class Operator>
  EVENER_INLINE T get_warp_prefix(const T& warp_scan, Operator combine) const {
    return simt::shuffle(get_lane_mask(), scan_warp_totals(warp_scan, combine),
                         rank < lane_count ? 0 : rank / lane_count - 1);
  }

  // Lane i of every warp receives the `value` of lane `from_lane` in the task's warp i.
  template <class T>
  EVENER_INLINE T gather_from_warps(const T& value, unsigned from_lane) const {
    return exchange(value, simt::lane() == from_lane, get_first_warp() + simt::min(simt::lane(), warp_count - 1));
  }

  // Returns the `value` of the writer in warp `from_warp` of the block. A barrier must precede the call.
  template <class T>
  EVENER_INLINE T exchange(const T& value, bool is_writer, unsigned from_warp) const {
    simt::Word* values = storage_.warp_values.data();
    return simt::exchange_through_shared<detail::CollectiveStorage::words_per_warp, simt::max_warps>(
        value, is_writer, values + simt::warp(), values + from_warp, [&] { sync_all_warps(); });
  }

  detail::CollectiveStorage& storage_;
};

template <unsigned Threads, class Spawner>
using thread_group_of = TaskThreadGroup<Threads, typename Spawner::Barriers>;

}  // namespace evener
