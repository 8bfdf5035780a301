// Stress tests of the multi-producer, multi-consumer queues, in which every caller both pushes and pops. The model
// checker runs them too.
#pragma once

#include <evener/queues/combined_queue.hpp>
#include <evener/queues/mpmc_ring.hpp>
#include <evener/queues/segmented_queue.hpp>
#include <evener/stl.hpp>

#include "test_item.hpp"

namespace test {

namespace queues = evener::queues;

enum class CallerScope : std::uint8_t { threads, warps, blocks };

struct MpmcStressConfig {
  unsigned blocks, warps;
  CallerScope scope;
  unsigned lanes;             // calling lanes per warp, for CallerScope::threads
  unsigned items_per_caller;  // each caller pushes this many items, and pops as many
  unsigned max_batch_size;    // the maximum items per call, for warps and blocks

  [[nodiscard]] unsigned get_caller_count() const {
    return blocks * (scope == CallerScope::blocks ? 1 : warps) * (scope == CallerScope::threads ? lanes : 1);
  }
};

using SmallStack = queues::BlockStack<TestItem, 5>;

struct MpmcSharedMemory {
  SmallStack stack;
  queues::Block::Board temp_storage;

  EVENER_INLINE void clear() { stack.clear(); }
};

// `get_queue(stack)` returns the queue under test.
template <class QueueGetter>
struct MpmcStressKernel {
  static constexpr unsigned max_threads = 256;

  QueueGetter get_queue;
  MpmcStressConfig config;
  TestItem* received;

  EVENER_INLINE void operator()() const {
    auto& memory = init_in_shared_memory<MpmcSharedMemory>();
    decltype(auto) queue = get_queue(memory.stack);
    const unsigned warp = simt::block() * simt::get_warp_count() + simt::warp();
    if (config.scope == CallerScope::blocks)
      return run_as_group(queue, queues::Block{memory.temp_storage}, simt::block());
    if (config.scope == CallerScope::warps) return run_as_group(queue, queues::Warp(), warp);
    if (simt::lane() < config.lanes) run_as_thread(queue, warp * config.lanes + simt::lane());
  }

  EVENER_INLINE void run_as_thread(auto& queue, unsigned caller) const {
    for (unsigned pushed = 0, popped = 0; pushed + popped != 2 * config.items_per_caller; simt::backoff()) {
      if (pushed != config.items_per_caller && queue.try_push(TestItem::make(caller, pushed))) ++pushed;
      if (popped != config.items_per_caller && queue.try_pop(received[caller * config.items_per_caller + popped]))
        ++popped;
    }
    flush_if_buffered(queue, queues::OneThread());
  }

  EVENER_INLINE void run_as_group(auto& queue, const auto& group, unsigned caller) const {
    for (unsigned pushed = 0, popped = 0, iteration = caller; pushed + popped != 2 * config.items_per_caller;
         ++iteration, simt::backoff_long()) {
      const unsigned count = evener::stl::min(1 + iteration % config.max_batch_size, config.items_per_caller - pushed);
      if (queue.try_push(group, count, [&](unsigned i) { return TestItem::make(caller, pushed + i); })) pushed += count;
      popped += queue.try_pop(
          group, evener::stl::min(1 + iteration / 2 % config.max_batch_size, config.items_per_caller - popped),
          [&](unsigned i, const TestItem& item) { received[caller * config.items_per_caller + popped + i] = item; });
    }
    flush_if_buffered(queue, group);
  }

  EVENER_INLINE static void flush_if_buffered([[maybe_unused]] auto& queue, [[maybe_unused]] const auto& group) {
    if constexpr (requires { queue.flush(group); }) {
      while (!queue.flush(group)) simt::backoff();
    }
  }
};

template <class QueueGetter>
std::string run_mpmc_kernel(const QueueGetter& get_queue, const MpmcStressConfig& config, bool is_fifo,
                            std::optional<std::uint64_t> seed) {
  const evener::Buffer<TestItem> received(std::size_t{config.get_caller_count()} * config.items_per_caller);
  launch_and_wait(MpmcStressKernel<QueueGetter>{get_queue, config, received.data()},
                  {config.blocks, config.warps, sizeof(MpmcSharedMemory)}, seed);
  return find_delivery_error(received.to_host(), config.items_per_caller, is_fifo);
}

template <class Ref>
struct GetGlobalQueue {
  Ref ref;

  EVENER_INLINE Ref operator()(SmallStack&) const { return ref; }
};

struct GetBlockStack {
  EVENER_INLINE SmallStack& operator()(SmallStack& stack) const { return stack; }
};

template <class Ref>
struct GetCombinedQueue {
  Ref ref;

  EVENER_INLINE auto operator()(SmallStack& stack) const { return queues::CombinedQueue(stack, ref); }
};

// Accesses a segmented queue in place: two threads write each item, and the checksum is its side data.
class InPlaceQueue : public queues::QueueBase<InPlaceQueue, TestItem> {
 public:
  using ItemId = evener::stl::array<unsigned, 2>;
  using Queue = queues::SegmentedQueue<ItemId, std::uint64_t>;
  using QueueBase::try_pop;

  explicit InPlaceQueue(const Queue& queue) : ref_(queue.ref()) {}

  [[nodiscard]] EVENER_INLINE std::uintptr_t get_aggregation_key() const { return ref_.get_aggregation_key(); }

  // A thread holds only its own item, so converged lanes push one at a time.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method)
  EVENER_INLINE bool try_push(const TestItem& item) const {
    return try_push(queues::OneThread(), 1, [&](unsigned) { return item; });
  }

  EVENER_INLINE bool try_push(const auto& group, unsigned count, auto get_item) const {
    const queues::Places slots = ref_.reserve_to_push(group, count);
    for (unsigned half = group.rank; half < 2 * slots.count; half += group.threads) {
      const TestItem item = get_item(half / 2);
      ref_.item(slots, half / 2)[half % 2] = half % 2 == 0 ? item.producer : item.sequence_number;
      if (half % 2 == 1) ref_.side(slots, half / 2) = item.checksum;
    }
    ref_.commit(group, slots);
    return slots.count == count;
  }

  EVENER_INLINE unsigned try_pop(const auto& group, unsigned max_count, auto consume) const {
    const queues::Places slots = ref_.reserve_to_pop(group, max_count);
    for (unsigned i = group.rank; i < slots.count; i += group.threads) {
      consume(i, TestItem{ref_.item(slots, i)[0], ref_.item(slots, i)[1], ref_.side(slots, i)});
    }
    ref_.release(group, slots);
    return slots.count;
  }

 private:
  queues::SegmentedQueueRef<ItemId, std::uint64_t> ref_;
};

// Each of these returns an error message, or an empty string on success. `capacity` is a power of two, and at least
// `max_batch_size`.
inline std::string stress_mpmc_ring(const MpmcStressConfig& config, unsigned capacity,
                                    std::optional<std::uint64_t> seed) {
  const queues::MpmcRing<TestItem> ring(capacity, {}, near_wraparound);
  const std::string error =
      run_mpmc_kernel(GetGlobalQueue<queues::MpmcRingRef<TestItem>>{ring.ref()}, config, true, seed);
  return error.empty() && ring.size() != 0 ? "the ring is not empty" : error;
}

// `capacity` is that of each of the pool's three segments.
inline std::string stress_segmented_queue(const MpmcStressConfig& config, unsigned capacity,
                                          std::optional<std::uint64_t> seed) {
  const queues::SegmentPool pool(3, capacity * sizeof(TestItem));
  const queues::SegmentedQueue<TestItem> queue(pool, {}, near_wraparound);
  const std::string error =
      run_mpmc_kernel(GetGlobalQueue<queues::SegmentedQueueRef<TestItem>>{queue.ref()}, config, true, seed);
  return error.empty() && queue.size() != 0 ? "the queue is not empty" : error;
}

inline std::string stress_in_place_queue(const MpmcStressConfig& config, unsigned capacity,
                                         std::optional<std::uint64_t> seed) {
  const queues::SegmentPool pool(3, capacity * sizeof(TestItem));
  const InPlaceQueue::Queue queue(pool, {}, near_wraparound);
  return run_mpmc_kernel(GetGlobalQueue<InPlaceQueue>{InPlaceQueue(queue)}, config, true, seed);
}

inline std::string stress_block_stack(const MpmcStressConfig& config, unsigned, std::optional<std::uint64_t> seed) {
  MpmcStressConfig clamped_config = config;
  clamped_config.max_batch_size = std::min(config.max_batch_size, 5U);
  return run_mpmc_kernel(GetBlockStack(), clamped_config, false, seed);
}

inline std::string stress_combined_queue(const MpmcStressConfig& config, unsigned capacity,
                                         std::optional<std::uint64_t> seed) {
  const queues::MpmcRing<TestItem> ring(capacity, {}, near_wraparound);
  return run_mpmc_kernel(GetCombinedQueue<queues::MpmcRingRef<TestItem>>{ring.ref()}, config, false, seed);
}

}  // namespace test
