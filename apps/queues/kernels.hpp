// The kernels of queue_workload.hpp, for any queue. The baselines use them too.
#pragma once

#include <evener/procedures/atomic.hpp>
#include <evener/queues/groups.hpp>
#include <evener/runtime/buffer.hpp>
#include <evener/simt/kernel_launcher.hpp>
#include <evener/stl.hpp>
#include <functional>

#include "median.hpp"
#include "queue_workload.hpp"

namespace apps {

template <unsigned Bytes>
struct alignas(std::min(Bytes, 16U)) QueueItem {
  evener::stl::array<unsigned, Bytes / 4> words;

  EVENER_INLINE static QueueItem make_filled(unsigned number) {
    QueueItem item;
    for (unsigned& word : item.words) word = number;
    return item;
  }

  [[nodiscard]] EVENER_INLINE std::uint64_t sum_words() const {
    std::uint64_t total = 0;
    for (const unsigned word : words) total += word;
    return total;
  }
};

// Block-collective. Returns an empty queue at the start of the block's shared memory.
template <class Queue>
EVENER_INLINE Queue& init_block_queue() {
  auto& queue = *reinterpret_cast<Queue*>(evener::simt::get_shared_memory());
  if (evener::simt::thread() == 0) queue.clear();
  evener::simt::sync_block();
  return queue;
}

// Every thread alternately pushes and pops. `get_queue()` may be block-collective, so all threads call it.
template <class Item, class GetQueue>
struct PushPopLoop {
  GetQueue get_queue;

  EVENER_INLINE std::uint64_t operator()(const QueueWorkload& queue_workload) const {
    namespace simt = evener::simt;
    decltype(auto) queue = get_queue();
    const unsigned thread = simt::block() * simt::get_block_thread_count() + simt::thread();
    std::uint64_t sum = 0;
    for (unsigned round = 0; thread < queue_workload.thread_count && round < queue_workload.round_count; ++round) {
      Item item = Item::make_filled(round * queue_workload.thread_count + thread);
      while (!queue.try_push(item)) simt::backoff();
      while (!queue.try_pop(item)) simt::backoff();
      sum += item.sum_words();
    }
    return sum;
  }
};

template <class Loop>
struct QueueWorkloadKernel {
  static constexpr unsigned max_threads = 1024;

  Loop loop;
  QueueWorkload queue_workload;
  std::uint64_t* total;

  EVENER_INLINE void operator()() const {
    const std::uint64_t sum = evener::simt::reduce_lanes(loop(queue_workload), evener::stl::plus<>());
    if (evener::simt::is_leader()) evener::AtomicRef(*total).fetch_add(sum);
  }
};

// Returns a grid of `threads` threads, which must fit one block or be a multiple of the block size.
inline evener::simt::Grid make_queue_grid(unsigned threads, std::size_t shared_bytes) {
  const unsigned block_threads = std::min(threads, get_queue_block_threads());
  return {threads / block_threads, evener::divide_up(block_threads, evener::simt::warp_size), shared_bytes};
}

// Each thread calls `loop(queue_workload)`. The measurement's result is the sum of the returned values.
template <class Loop>
Measurement time_queue_workload(unsigned repeat_count, const Loop& loop, const QueueWorkload& queue_workload,
                                const evener::simt::Grid& grid) {
  struct Outcome {
    std::uint64_t result;
    double ms;
  };
  using Kernel = QueueWorkloadKernel<Loop>;
  const evener::simt::DeviceInfo device = evener::simt::get_device_info();
  evener::simt::load_kernel(evener::simt::get_kernel_entry<Kernel>(), device);
  evener::simt::KernelLauncher<Kernel> launcher(grid, {});
  evener::simt::EventTimer timer;
  const evener::Buffer<std::uint64_t> total(1);
  const auto run = [&] {
    total.zero();
    timer.start();
    launcher.launch({loop, queue_workload, total.data()});
    timer.stop();
    return Outcome{total.to_host().front(), timer.get_elapsed_ms()};
  };
  const Outcome median = measure_median(repeat_count, run, [](const Outcome& outcome) { return outcome.ms; });
  Measurement measurement;
  measurement.result = median.result;
  measurement.report.ms = median.ms;
  measurement.layout.device = device.name;
  return measurement;
}

// The capacity in items of the SPSC ring and of its baseline.
inline constexpr unsigned spsc_capacity = 256;

}  // namespace apps
