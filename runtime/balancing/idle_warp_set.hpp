// The idle warps of one block. One of them is the coordinator, which polls the other blocks. The rest are suspended
// until another warp claims them, fills one of their stacks, and releases their semaphore.
#pragma once

#include <evener/simt/warp.hpp>

namespace evener::detail {

inline constexpr unsigned no_warp = ~0U;

// Lives in shared memory. Call members from a single lane on behalf of its warp, unless noted otherwise.
class IdleWarpSet {
 public:
  EVENER_INLINE static simt::WarpMask get_own_mask() { return 1U << simt::warp(); }
  EVENER_INLINE static simt::WarpMask get_block_mask() { return simt::make_low_mask(simt::get_warp_count()); }

  // Warp-collective, in warp 0, on zeroed memory. That warp starts as the coordinator.
  EVENER_INLINE void initialize() {
    semaphores_[simt::lane()].initialize();
    if (simt::is_leader()) coordinator_mask_.get_nonatomic() = get_own_mask();
  }

  EVENER_INLINE simt::WarpMask get_idle_mask() const { return idle_mask_.load(); }

  // Suspends the warp until it is woken, unless `should_wake()` is true. Returns false if the run has terminated.
  // Whoever makes should_wake() true calls wake_warps() next. Both sides update `idle_mask_` with acq_rel, so either
  // the waker sees this warp's bit, or this warp sees should_wake() return true.
  template <class Predicate, class OnLongWait>
  EVENER_INLINE bool suspend_warp(Predicate should_wake, OnLongWait on_long_wait) {
    idle_mask_.fetch_or<simt::Order::acq_rel>(
        get_own_mask());  // also releases this warp's empty stacks to claim_idle_warp()
    if (should_wake() && (idle_mask_.fetch_and(~get_own_mask()) & get_own_mask()) != 0) return true;
    semaphores_[simt::warp()].acquire(on_long_wait);
    return !is_shut_down_;
  }

  // Claims a suspended warp in `candidates`, which stays suspended until wake_claimed_warp(). Returns no_warp if there
  // is none.
  EVENER_INLINE unsigned claim_idle_warp(simt::WarpMask candidates = ~simt::WarpMask{0}) {
    for (simt::WarpMask idle_mask = get_idle_mask(); (idle_mask & candidates) != 0;) {
      const simt::WarpMask preferred = idle_mask & candidates & get_idle_scheduler_warps(idle_mask);
      const unsigned warp = simt::lowest_bit(preferred != 0 ? preferred : idle_mask & candidates);
      idle_mask = idle_mask_.fetch_and<simt::Order::acquire>(~(1U << warp));  // pairs with suspend_warp()
      if ((idle_mask >> warp & 1) != 0) return warp;
    }
    return no_warp;
  }

  // Like claim_idle_warp(), for up to `max_count` warps. Returns those that it has claimed.
  EVENER_INLINE simt::WarpMask claim_idle_warps(unsigned max_count) {
    simt::WarpMask candidates = get_idle_mask();
    if (simt::count_bits(candidates) > max_count)
      candidates &= (1U << simt::find_nth_set_bit(candidates, max_count)) - 1;
    return idle_mask_.fetch_and<simt::Order::acquire>(~candidates) & candidates;  // pairs with suspend_warp()
  }

  EVENER_INLINE void wake_claimed_warp(unsigned warp) { semaphores_[warp].release(); }

  // Wakes the suspended warps in `warps`.
  EVENER_INLINE void wake_warps(simt::WarpMask warps) {
    EVENER_NO_UNROLL
    for (warps &= idle_mask_.fetch_and<simt::Order::acq_rel>(~warps); warps != 0; warps &= warps - 1) {
      wake_claimed_warp(simt::lowest_bit(warps));
    }
  }

  // Whether another warp could run in this block without slowing the busy ones.
  EVENER_INLINE bool has_idle_scheduler(simt::WarpMask idle_mask) const {
    return get_idle_scheduler_warps(idle_mask) != 0;
  }

  EVENER_INLINE bool try_become_coordinator() {
    return coordinator_mask_.compare_exchange<simt::Order::acquire>(0, get_own_mask()) ==
           0;  // pairs with release_coordinator_role()
  }

  EVENER_INLINE void release_coordinator_role(simt::WarpMask successors) {
    coordinator_mask_.store<simt::Order::release>(0);
    wake_coordinator_candidate(successors);
  }

  // Wakes one of `candidates`. It will find no work, and become the coordinator if the role is vacant.
  EVENER_INLINE void wake_coordinator_candidate(simt::WarpMask candidates) {
    if (const unsigned warp = claim_idle_warp(candidates); warp != no_warp) wake_claimed_warp(warp);
  }

  // For the coordinator. Once true, it stays true until the coordinator wakes a warp, because no other warp is running.
  EVENER_INLINE bool are_other_warps_idle() const {
    return (idle_mask_.load<simt::Order::acquire>() | get_own_mask()) == get_block_mask();  // pairs with suspend_warp()
  }

  // Warp-collective, in the coordinator, while all other warps are suspended. Wakes them to exit.
  EVENER_INLINE void shut_down_idle_warps() {
    simt::run_on_leader([&] { is_shut_down_ = true; });
    if (simt::lane() < simt::get_warp_count() && simt::lane() != simt::warp()) wake_claimed_warp(simt::lane());
  }

 private:
  // A multiprocessor has four warp schedulers, and assigns a block's warps to them round-robin. Only performance
  // depends on this assumption.
  EVENER_INLINE simt::WarpMask get_idle_scheduler_warps(simt::WarpMask idle_mask) const {
    simt::WarpMask busy = get_block_mask() & ~idle_mask & ~coordinator_mask_.load();
    busy |= busy >> 16;
    busy |= busy >> 8;
    busy |= busy >> 4;
    return get_block_mask() & (~busy & 0xf) * 0x11111111;
  }

  simt::SharedAtomic<simt::WarpMask> idle_mask_;
  simt::SharedAtomic<simt::WarpMask> coordinator_mask_;
  bool is_shut_down_;
  simt::Array<simt::BinarySemaphore, simt::max_warps> semaphores_;
};

}  // namespace evener::detail
