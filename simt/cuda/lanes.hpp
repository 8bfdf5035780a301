// Thread indices, warp collectives, barriers, clocks and backoff, on the GPU.
#pragma once

#include <cuda_pipeline_primitives.h>

#include <evener/simt/utility.hpp>

// NOLINTBEGIN(misc-const-correctness): the check does not see what asm writes
namespace evener::simt {

EVENER_INLINE unsigned thread() { return threadIdx.x; }  // in the block
EVENER_INLINE unsigned lane() { return thread() % warp_size; }

// The reads are volatile. Otherwise the compiler hoists everything that rare paths derive from these values out of the
// worker loop, and keeps it in registers that tasks need.
#define EVENER_SPECIAL_REGISTER(name, special, shift)         \
  EVENER_INLINE unsigned name() {                             \
    unsigned value = 0;                                       \
    asm volatile("mov.u32 %0, %%" special ";" : "=r"(value)); \
    return value >> (shift);                                  \
  }
EVENER_SPECIAL_REGISTER(warp, "tid.x", 5)
EVENER_SPECIAL_REGISTER(reload_thread, "tid.x", 0)
EVENER_SPECIAL_REGISTER(get_warp_count, "ntid.x", 5)
EVENER_SPECIAL_REGISTER(block, "ctaid.x", 0)
EVENER_SPECIAL_REGISTER(get_block_count, "nctaid.x", 0)

// The functions above assume a one-dimensional block of whole warps. The following ones work for any block shape.
EVENER_INLINE unsigned get_block_thread_count() { return blockDim.x * blockDim.y * blockDim.z; }
EVENER_INLINE unsigned get_rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}
EVENER_INLINE void sync_threads() { __syncthreads(); }
EVENER_SPECIAL_REGISTER(get_lower_lane_mask, "lanemask_lt", 0)
#undef EVENER_SPECIAL_REGISTER

EVENER_INLINE std::byte* get_shared_memory() {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays,bugprone-dynamic-static-initializers)
  extern __shared__ __align__(shared_alignment) std::byte evener_shared_memory[];
  // The high bits hold the block's rank in its cluster, and clusters are not used. Without the mask, ptxas reads that
  // register again for nearly every use of the address.
  constexpr unsigned block_offset_mask = 0xffffff;
  const auto address = static_cast<unsigned>(__cvta_generic_to_shared(evener_shared_memory));
  return static_cast<std::byte*>(__cvta_shared_to_generic(address & block_offset_mask));
}

// A pointer into shared memory that stays 32 bits wide, and known to be shared, when it is passed to a function.
template <class T>
class SharedPointer {
 public:
  EVENER_INLINE explicit SharedPointer(T& target)
      : address_(static_cast<unsigned>(__cvta_generic_to_shared(&target))) {}
  EVENER_INLINE T& operator*() const { return *static_cast<T*>(__cvta_shared_to_generic(address_)); }
  EVENER_INLINE void pin() { asm("" : "+r"(address_)); }

 private:
  unsigned address_;
};

// Returns `shared`, opaque to the compiler, which must then keep the address instead of recomputing it for each use.
EVENER_INLINE std::byte* pin_shared_address(std::byte* shared) {
  SharedPointer pointer(*shared);
  pointer.pin();
  return &*pointer;
}

// Tells the compiler that a pointer is into global memory, so that stores through it cannot change shared memory.
template <class T>
EVENER_INLINE T* assume_global(T* pointer) {
  __builtin_assume(__isGlobal(pointer) != 0);
  return pointer;
}

EVENER_INLINE unsigned count_bits(std::uint32_t bits) { return __popc(bits); }

EVENER_INLINE unsigned highest_bit(std::uint32_t bits) {
  unsigned position = 0;
  asm("bfind.u32 %0, %1;" : "=r"(position) : "r"(bits));
  return position;
}

EVENER_INLINE std::uint32_t rotate_left(std::uint32_t bits, unsigned shift) {
  return __funnelshift_l(bits, bits, shift);
}

EVENER_INLINE unsigned lowest_bit(std::uint32_t bits) { return highest_bit(bits & -bits); }

// Waits for the lanes of `mask`, and orders their memory accesses. Shuffles and votes order nothing.
EVENER_INLINE void sync_warp(LaneMask mask, BarrierCaller = BarrierCaller::runtime) { __syncwarp(mask); }

// Reconverges the warp. All lanes must reach the same call site.
// Once a lane may have slept or spun, ptxas lets the branches stay diverged, even across __syncwarp, and adds a test
// and a slow path to each later vote, shuffle and sync. Only an .aligned instruction ends that. The result of this one
// is unused, so only the reconvergence remains in the generated code.
EVENER_INLINE void converge() {
  asm volatile("{ .reg .b32 r; mov.b32 r, 0; movmatrix.sync.aligned.m8n8.trans.b16 r, r; }");
}

// This and the votes below converge the warp too.
EVENER_INLINE void sync_warp() {
  converge();
  __syncwarp();
}

// Calls `function` with `id`, which is below `BarrierCount`. A kernel that names a barrier in a register is given all
// 16, which limits how many small blocks are resident. So where that matters, each `id` is passed as a constant.
template <unsigned BarrierCount, unsigned Id = 0, class Function>
EVENER_INLINE auto dispatch_barrier(unsigned id, Function function) {
#if __CUDA_ARCH__ > 1000
  constexpr unsigned max_constant_count = 8;  // a multiprocessor may have only 24 barriers
#else
  constexpr unsigned max_constant_count = 3;
#endif
  if constexpr (BarrierCount > max_constant_count) {
    return function(id);
  } else if constexpr (Id + 1 == BarrierCount) {
    return function(Id);
  } else {
    return id == Id ? function(Id) : dispatch_barrier<BarrierCount, Id + 1>(id, function);
  }
}

// Waits for `warp_count` whole warps at barrier `id`, and orders their memory accesses.
EVENER_INLINE void sync_warps(unsigned id, unsigned warp_count, BarrierCaller = BarrierCaller::runtime) {
  asm volatile("barrier.sync %0, %1;" : : "r"(id), "r"(warp_count * warp_size) : "memory");
}

// The same, and returns how many threads passed true. They may make this call from different branches.
EVENER_INLINE unsigned sync_warps_and_count(unsigned id, unsigned warp_count, bool vote) {
  unsigned count = 0;
  asm volatile("{ .reg .pred p; setp.ne.u32 p, %3, 0; barrier.red.popc.u32 %0, %1, %2, p; }"
               : "=r"(count)
               : "r"(id), "r"(warp_count * warp_size), "r"(vote ? 1U : 0U)
               : "memory");
  return count;
}

// Returns the lanes of `mask` that passed true. All of them must make this call, but may do so from different branches.
EVENER_INLINE LaneMask vote_among(LaneMask mask, bool vote) {
  return __ballot_sync(mask, static_cast<int>(vote)) & mask;
}

// `Site` is part of the instruction's text, so that the compiler cannot merge distinct calls.
template <unsigned Site>
EVENER_INLINE LaneMask get_active_mask() {
  LaneMask mask = 0;
  asm volatile("activemask.b32 %0; // site %1" : "=r"(mask) : "n"(Site));
  return mask;
}

// Whether all lanes of `mask` are executing this call together. If one of them gets true, all do. It may return false
// spuriously.
template <unsigned Site>
EVENER_INLINE bool are_converged(LaneMask mask) {
  return (get_active_mask<Site>() & mask) == mask;
}

EVENER_INLINE std::uint32_t shuffle_word(LaneMask mask, std::uint32_t word, unsigned from_lane) {
  return __shfl_sync(mask, word, static_cast<int>(from_lane));
}

EVENER_INLINE bool any(bool vote) {
  converge();
  return __any_sync(all_lanes, static_cast<int>(vote)) != 0;
}

EVENER_INLINE LaneMask ballot(bool vote) {
  converge();
  return __ballot_sync(all_lanes, static_cast<int>(vote));
}

EVENER_INLINE std::uint32_t warp_max(std::uint32_t value) {
  converge();
#if __CUDA_ARCH__ >= 800
  return __reduce_max_sync(all_lanes, value);
#else
  for (int distance = warp_size / 2; distance != 0; distance /= 2) {
    value = max(value, __shfl_xor_sync(all_lanes, value, distance));
  }
  return value;
#endif
}

// Returns the lanes of `mask` that pass the same `key` as the caller. Every lane of `mask` must call this.
EVENER_INLINE LaneMask match_lanes(LaneMask mask, std::uint64_t key) { return __match_any_sync(mask, key); }

// Returns a subset of the lanes that are executing this call with the same `key`. It includes the caller, and every
// lane in it gets the same mask.
// `key` must not be a constant. ptxas assumes that a bare activemask is the same in all lanes that later run together,
// but while one lane is delayed, the rest of its group may merge with another group and would then skip their next
// sync.
template <unsigned Site>
EVENER_INLINE LaneMask get_converged_lanes(std::uint64_t key) {
  return match_lanes(get_active_mask<Site>(), key);
}

// Starts copying 4, 8 or 16 bytes from global to shared memory. The copy is complete after wait_for_async_copies().
template <class T>
EVENER_INLINE void start_async_copy(T& shared, const T& global) {
  __pipeline_memcpy_async(&shared, &global, sizeof(T));
}

EVENER_INLINE void wait_for_async_copies() {
  __pipeline_commit();
  __pipeline_wait_prior(0);
}

// The same clock on every multiprocessor. On some GPUs its resolution is only one microsecond.
EVENER_INLINE std::uint64_t get_time_ns() {
  std::uint64_t time = 0;
  asm volatile("mov.u64 %0, %%globaltimer;" : "=l"(time));
  return time;
}

// This multiprocessor's clock. It wraps around, and the lanes of a warp may read different values.
EVENER_INLINE unsigned get_cycle_count() { return static_cast<unsigned>(clock()); }

// Converts without flushing subnormals to zero, even under -use_fast_math.
EVENER_INLINE double widen_exactly(float value) {
  double wide = 0;
  asm("cvt.f64.f32 %0, %1;" : "=d"(wide) : "f"(value));
  return wide;
}

// A pseudo-random value, for spreading concurrent callers over different choices.
EVENER_INLINE std::uint32_t get_clock_hash() { return get_cycle_count() * 0x9e3779b9; }

// Every spin loop calls one of these four. A warp's branches are not scheduled fairly: two that take turns to sleep can
// starve a third, even if their sleeps grow to a millisecond.
//
// This is for a loop that may wait for a branch of its own warp which is waiting too. The sleeps are short, except that
// for a sixteenth of the time all such loops sleep at once.
EVENER_INLINE void backoff() { __nanosleep((get_cycle_count() & 0x1e000) == 0 ? 4000 : 40); }

// The same for a wait that is usually short, and in which a sleep would be on the critical path. Branches that only
// yield can starve a third as well, so the loop backs off once `attempt` shows that the wait is long.
EVENER_INLINE void yield_then_backoff(unsigned attempt) {
  constexpr unsigned max_yields = 1024;
  if (attempt < max_yields) return __nanosleep(0);
  backoff();
}

// For a loop that waits for other warps' tasks, and must leave them the issue slots.
EVENER_INLINE void backoff_long() { __nanosleep(256); }

// For a loop that waits only for other warps, or that retries without waiting for any thread.
EVENER_INLINE void spin_once() {}

}  // namespace evener::simt
// NOLINTEND(misc-const-correctness)
