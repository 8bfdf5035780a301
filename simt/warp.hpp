// Warp-level operations, common to both back ends.
#pragma once

#include <cstring>
#include <evener/simt/simt.hpp>
#include <new>
#include <type_traits>

namespace evener::simt {

using Word = std::uint32_t;

template <std::unsigned_integral T>
using SharedAtomic = Atomic<T, Space::shared>;

template <std::unsigned_integral T>
using GlobalAtomic = Atomic<T, Space::global>;

// The leader is the lane that performs single-lane work on behalf of its warp.
EVENER_INLINE bool is_leader() { return lane() == 0; }

// The number of lanes in `lanes` whose index is lower than the caller's.
EVENER_INLINE unsigned get_rank_in_mask(LaneMask lanes) { return count_bits(lanes & ((1U << lane()) - 1)); }

// The position of the set bit that has `n` set bits below it. `bits` must have more than `n` set bits.
EVENER_INLINE unsigned find_nth_set_bit(std::uint32_t bits, unsigned n) {
  unsigned position = 0;
  EVENER_UNROLL
  for (unsigned step = 16; step != 0; step /= 2)
    position += count_bits(bits & make_low_mask(position + step)) <= n ? step : 0;
  return position;
}

EVENER_INLINE void sync_block(BarrierCaller caller = BarrierCaller::runtime) {
  sync_warps(0, get_warp_count(), caller);
}

template <class T>
using Words = simt::Array<Word, divide_up(sizeof(T), sizeof(Word))>;

// Type punning between a value and its words. Every supported compiler defines reading either member after writing the
// other. With memcpy instead, nvcc moves the value byte by byte.
template <class T>
union WordUnion {
  Words<T> words;
  T value;
};

template <class T>
EVENER_HOST_DEVICE Words<T> to_words(const T& value) {
  WordUnion<T> word_union{.words = {}};
#ifdef __CUDA_ARCH__
  ::new (static_cast<void*>(&word_union.value)) T(value);
#else
  // A constructor would leave the padding undefined.
  std::memcpy(word_union.words.data(), static_cast<const void*>(&value), sizeof(T));
#endif
  return word_union.words;
}

template <class T>
EVENER_HOST_DEVICE void store_words(Word* to, const T& value) {
  const Words<T> words = to_words(value);
  EVENER_UNROLL
  for (unsigned i = 0; i < words.size(); ++i) to[i] = words[i];
}

template <class T>
EVENER_HOST_DEVICE T from_words(const Word* words) {
  WordUnion<T> word_union{.words = {}};
  EVENER_UNROLL
  for (unsigned i = 0; i < word_union.words.size(); ++i) word_union.words[i] = words[i];
  return word_union.value;
}

// A single-lane copy. `bytes` must be a multiple of the word size.
EVENER_INLINE void copy_words(void* to, const void* from, unsigned bytes) {
  EVENER_NO_UNROLL
  for (unsigned i = 0; i < bytes / sizeof(Word); ++i) static_cast<Word*>(to)[i] = static_cast<const Word*>(from)[i];
}

// Returns the `value` of lane `from_lane`. Every lane of `mask` must call this.
template <class T>
  requires std::is_trivially_copyable_v<T>
EVENER_INLINE T shuffle(LaneMask mask, const T& value, unsigned from_lane) {
  auto words = to_words(value);
  EVENER_UNROLL
  for (Word& word : words) word = shuffle_word(mask, word, from_lane);
  return from_words<T>(words.data());
}

// Passes a value between the warps of a group through shared memory, `WordCount` words at a time. Each writer stores
// word i to `destination[i * Stride]`, and each thread returns what it finds at `source`. `sync` is the group's
// barrier, which the caller must also call between one exchange and the next.
template <unsigned WordCount, unsigned Stride, class T, class Sync>
EVENER_INLINE T exchange_through_shared(const T& value, bool is_writer, Word* destination, const Word* source,
                                        Sync sync) {
  constexpr unsigned value_words = divide_up(sizeof(T), sizeof(Word));
  Words<T> words = to_words(value);
  EVENER_UNROLL
  for (unsigned begin = 0; begin < value_words; begin += WordCount) {
    const unsigned count = value_words - begin < WordCount ? value_words - begin : WordCount;
    if (begin != 0) sync();
    if (is_writer) {
      for (unsigned i = 0; i < count; ++i) destination[i * Stride] = words[begin + i];
    }
    sync();
    for (unsigned i = 0; i < count; ++i) words[begin + i] = source[i * Stride];
  }
  return from_words<T>(words.data());
}

// Warp-collective. Calls `function` on the leader only, and broadcasts its result. Earlier writes of every lane are
// visible to `function`, and its writes are visible to every lane afterwards.
template <class Function>
EVENER_INLINE auto run_on_leader(Function function) {
  sync_warp();
  if constexpr (std::is_void_v<decltype(function())>) {
    if (is_leader()) function();
    sync_warp();
  } else {
    decltype(function()) result{};
    if (is_leader()) result = function();
    sync_warp();
    return shuffle(all_lanes, result, 0);
  }
}

// The inclusive scan of `value` over `Width` adjacent lanes, among which the caller has index `rank`.
template <unsigned Width, class T, class Operator>
EVENER_INLINE T scan_lanes(LaneMask mask, unsigned rank, T value, Operator combine) {
  EVENER_UNROLL
  for (unsigned distance = 1; distance < Width; distance *= 2) {
    const bool has_partner = rank >= distance;
    const T partner_value = shuffle(mask, value, has_partner ? lane() - distance : lane());
    if (has_partner) value = combine(partner_value, value);
  }
  return value;
}

// Warp-collective. Returns the reduction of `value` over all lanes.
template <class T, class Operator>
EVENER_INLINE T reduce_lanes(const T& value, Operator combine) {
  return shuffle(all_lanes, scan_lanes<warp_size>(all_lanes, lane(), value, combine), warp_size - 1);
}

// Warp-collective. Returns the sum of `value` over all lanes.
EVENER_INLINE std::uint32_t warp_sum(std::uint32_t value) {
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800
  converge();
  return __reduce_add_sync(all_lanes, value);
#else
  return reduce_lanes(value, [](std::uint32_t a, std::uint32_t b) { return a + b; });
#endif
}

// Warp-collective. The lanes form disjoint groups, and each passes the mask of its own. The lowest lane of each group
// receives the reduction of the group's values. In each step the lanes of even rank absorb their successors.
template <class T, class Operator>
EVENER_INLINE T reduce_lane_groups(LaneMask group, const T& value, Operator combine) {
  Words<T> words = to_words(value);
  unsigned rank = get_rank_in_mask(group);
  for (LaneMask successors = group & ~make_low_mask(lane() + 1); any(successors != 0); rank /= 2) {
    const T own = from_words<T>(words.data());
    const T next = shuffle(all_lanes, own, successors != 0 ? lowest_bit(successors) : lane());
    if (successors != 0) words = to_words<T>(combine(own, next));
    const bool is_absorbed = rank % 2 != 0;
    successors &= ballot(!is_absorbed);
    if (is_absorbed) successors = 0;
  }
  return from_words<T>(words.data());
}

namespace detail {

struct alignas(16) Word4 {
  Word a, b, c, d;
};

template <class Unit, class CopyUnit>
EVENER_INLINE void copy_units(std::byte* to, const std::byte* from, unsigned bytes, CopyUnit copy_unit) {
  EVENER_NO_UNROLL
  for (unsigned offset = lane() * unsigned{sizeof(Unit)}; offset < bytes;
       offset += warp_size * unsigned{sizeof(Unit)}) {
    copy_unit(*reinterpret_cast<Unit*>(to + offset), *reinterpret_cast<const Unit*>(from + offset));
  }
}

template <class CopyUnit>
EVENER_INLINE void copy_vectorized(std::byte* to, const std::byte* from, unsigned bytes, CopyUnit copy_unit) {
  if ((reinterpret_cast<std::uintptr_t>(to) | reinterpret_cast<std::uintptr_t>(from) | bytes) % sizeof(Word4) == 0) {
    copy_units<Word4>(to, from, bytes, copy_unit);
  } else {
    copy_units<Word>(to, from, bytes, copy_unit);
  }
}

}  // namespace detail

// Warp-collective. Copies whole words between two ranges that do not overlap, and then syncs the warp.
EVENER_INLINE void warp_copy(std::byte* to, const std::byte* from, unsigned bytes) {
  detail::copy_vectorized(to, from, bytes, [](auto& target, const auto& source) { target = source; });
  sync_warp();
}

// Like warp_copy(), from global to shared memory, with all the loads in flight at once.
EVENER_INLINE void warp_copy_async(std::byte* to, const std::byte* from, unsigned bytes) {
  detail::copy_vectorized(to, from, bytes, [](auto& target, const auto& source) { start_async_copy(target, source); });
  wait_for_async_copies();
  sync_warp();
}

}  // namespace evener::simt
