// Thread indices, warp collectives and barriers, on CPU fibers. cuda/lanes.hpp states the contracts.
#pragma once

#include <bit>
#include <evener/simt/common.hpp>
#include <source_location>

namespace evener::simt {

namespace fibers {

struct LaneInfo {
  unsigned lane = 0;
  unsigned warp = 0;
  unsigned block = 0;
  Grid grid;
  std::byte* shared_memory = nullptr;
  bool is_seeded = false;
  unsigned cycles = 0;
};

// The fiber that this OS thread is running. A fiber never moves to another thread.
extern thread_local constinit LaneInfo* current_lane_info;

void switch_lane();
LaneMask gather_converged_lanes(unsigned site);

// Under a seeded schedule, lets any other lane run. Host code may call it too, with no effect.
inline void preempt() {
  if (current_lane_info != nullptr && current_lane_info->is_seeded) switch_lane();
}

void sleep_thread(unsigned microseconds);

}  // namespace fibers

inline unsigned lane() { return fibers::current_lane_info->lane; }
inline unsigned warp() { return fibers::current_lane_info->warp; }
inline unsigned thread() { return warp() * warp_size + lane(); }
inline unsigned reload_thread() { return thread(); }
inline unsigned get_warp_count() { return fibers::current_lane_info->grid.warps; }
inline unsigned block() { return fibers::current_lane_info->block; }
inline unsigned get_block_count() { return fibers::current_lane_info->grid.blocks; }
inline unsigned get_block_thread_count() { return get_warp_count() * warp_size; }
inline unsigned get_rank_in_block() { return warp() * warp_size + lane(); }
inline LaneMask get_lower_lane_mask() { return (1U << lane()) - 1; }
inline std::byte* get_shared_memory() { return fibers::current_lane_info->shared_memory; }

template <class T>
class SharedPointer {
 public:
  explicit SharedPointer(T& target) : target_(&target) {}
  T& operator*() const { return *target_; }

 private:
  T* target_;
};

inline std::byte* pin_shared_address(std::byte* shared) { return shared; }

template <class T>
T* assume_global(T* pointer) {
  return pointer;
}

inline unsigned count_bits(std::uint32_t bits) { return static_cast<unsigned>(std::popcount(bits)); }
inline unsigned highest_bit(std::uint32_t bits) { return 31 - static_cast<unsigned>(std::countl_zero(bits)); }
inline std::uint32_t rotate_left(std::uint32_t bits, unsigned shift) {
  return std::rotl(bits, static_cast<int>(shift % 32));
}
inline unsigned lowest_bit(std::uint32_t bits) { return static_cast<unsigned>(std::countr_zero(bits)); }

void sync_warp(LaneMask mask, BarrierCaller caller = BarrierCaller::runtime);
void sync_warps(unsigned id, unsigned warp_count, BarrierCaller caller = BarrierCaller::runtime);
unsigned sync_warps_and_count(unsigned id, unsigned warp_count, bool vote);
LaneMask vote_among(LaneMask mask, bool vote);
std::uint32_t shuffle_word(LaneMask mask, std::uint32_t word, unsigned from_lane);
LaneMask match_lanes(LaneMask mask, std::uint64_t key);
std::uint32_t get_clock_hash();
std::uint64_t get_time_ns();  // under a seed it counts calls, so that a schedule is reproducible
void yield_lane();
inline void spin_once() { yield_lane(); }
inline void backoff() { yield_lane(); }
inline void yield_then_backoff(unsigned) { yield_lane(); }
inline void backoff_long() { yield_lane(); }
inline double widen_exactly(float value) { return value; }

template <unsigned Site>
bool are_converged(LaneMask) {
  return false;
}

template <unsigned BarrierCount, class Function>
auto dispatch_barrier(unsigned id, Function function) {
  return function(id);
}

// All lanes must reach the same call site of these. Calls from different source lines never match each other.
void sync_warp(std::source_location location = std::source_location::current());
LaneMask ballot(bool vote, std::source_location location = std::source_location::current());
std::uint32_t warp_max(std::uint32_t value, std::source_location location = std::source_location::current());
inline bool any(bool vote, std::source_location location = std::source_location::current()) {
  return ballot(vote, location) != 0;
}

// Each call advances the lane's count by about the duration of a small batch on a GPU, so that a schedule is
// reproducible.
inline unsigned get_cycle_count() { return fibers::current_lane_info->cycles += 1025; }

template <class T>
void start_async_copy(T& shared, const T& global) {
  shared = global;
}

inline void wait_for_async_copies() {}

inline void sync_threads() { sync_warps(0, get_warp_count()); }

// The seed determines which lanes count as converged. Without a seed each lane is its own group, which needs no context
// switch.
template <unsigned Site>
LaneMask get_converged_lanes(std::uint64_t key) {
  return fibers::current_lane_info->is_seeded ? match_lanes(fibers::gather_converged_lanes(Site), key)
                                              : LaneMask{1} << lane();
}

class BinarySemaphore {
 public:
  void initialize() { *this = {}; }
  void release();

  template <class OnLongWait>
  void acquire(OnLongWait on_long_wait) {
    on_long_wait();
    wait();
  }

 private:
  void wait();

  fibers::LaneInfo* waiter_ = nullptr;
  bool is_signaled_ = false;
};

}  // namespace evener::simt
