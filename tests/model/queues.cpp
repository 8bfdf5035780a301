#include <evener/queues/segment_chain.hpp>
#include <evener/runtime/ranges/block_chunk.hpp>

#include "queues/mpmc_stress.hpp"
#include "queues/spsc_stress.hpp"
#include "scenarios.hpp"

namespace {

using namespace test;

template <auto Trial, unsigned Blocks>
std::string run_mpmc_stress(std::uint64_t seed) {
  const unsigned capacity = 1U << seed % 3;
  const CallerScope callers = seed % 16 != 0 ? CallerScope::threads : static_cast<CallerScope>(1 + seed / 16 % 2);
  return Trial({Blocks, model::max_thread_count / Blocks, callers, 1, 6, capacity}, capacity, seed);
}

std::string run_spsc_stress(std::uint64_t seed) {
  return stress_spsc_ring(seed % 2 == 0 ? EndpointScope::warps : EndpointScope::blocks, {24, seed % 5 == 0 ? 3U : 1U},
                          seed);
}

// In the runtime, the lanes of one warp grow a chain concurrently. Here each caller is a separate warp, so that the
// model treats them as separate threads.
struct ChainGrowthKernel {
  static constexpr unsigned max_threads = model::max_thread_count * simt::warp_size;

  struct Chain : queues::SegmentChain {
    void clear() { static_cast<SegmentChain&>(*this) = {}; }
  };

  queues::SegmentPoolRef pool;

  void operator()() const {
    auto& chain = init_in_shared_memory<Chain>();
    for (unsigned position = simt::warp() % 2; simt::is_leader() && position < 4; position += 2) {
      reinterpret_cast<unsigned*>(pool.data(chain.grow_to(pool, position, 1, true).segment))[simt::warp()] = position;
    }
  }
};

std::string run_chain_growth(std::uint64_t seed) {
  const queues::SegmentPool pool(4, 16);
  launch_and_wait(ChainGrowthKernel{pool.ref()}, {1, model::max_thread_count, sizeof(ChainGrowthKernel::Chain)}, seed);
  return pool.get_allocated_count() == 4 ? "" : "the chain has too few segments";
}

// Warp 0 opens several chunks in turn, and other warps enter their tails. In a whole run, other synchronization
// usually orders these accesses to the descriptor too.
struct ChunkReuseKernel {
  static constexpr unsigned max_threads = model::max_thread_count * simt::warp_size;
  static constexpr unsigned chunk_count = 3;

  struct Range {
    std::uint64_t end;
  };

  struct State {
    evener::detail::BlockChunk<Range> chunk;
    simt::SharedAtomic<unsigned> closed_count;

    void clear() { *this = {}; }
  };

  void operator()() const {
    auto& [chunk, closed_count] = init_in_shared_memory<State>();
    if (!simt::is_leader()) return;
    for (unsigned number = 1; simt::warp() == 0 && number <= chunk_count; ++number) {
      while (!chunk.is_free()) simt::spin_once();
      chunk.descriptor.range.end = number;
      chunk.open(0);
    }
    for (; simt::warp() != 0 && closed_count.load() < chunk_count; simt::spin_once()) {
      if (!chunk.try_enter_tail(0)) continue;
      closed_count.raise_to(static_cast<unsigned>(chunk.descriptor.range.end));
      chunk.close_tail();
      chunk.leave();
    }
  }
};

std::string run_chunk_reuse(std::uint64_t seed) {
  launch_and_wait(ChunkReuseKernel{}, {1, model::max_thread_count, sizeof(ChunkReuseKernel::State)}, seed);
  return "";
}

struct LockKernel {
  static constexpr unsigned max_threads = simt::warp_size;

  struct Guarded {
    simt::Lock<simt::Space::global> lock;
    unsigned entry_count;
  }* guarded;

  void operator()() const {
    if (simt::is_leader()) guarded->lock.hold([&] { ++guarded->entry_count; });
  }
};

std::string run_lock_contention(std::uint64_t seed) {
  const evener::Buffer<LockKernel::Guarded> guarded(1);
  launch_and_wait(LockKernel{guarded.data()}, {model::max_thread_count, 1, 0}, seed);
  return guarded.data()->entry_count == model::max_thread_count ? "" : "an increment of entry_count was lost";
}

}  // namespace

std::vector<model::Scenario> model::get_queue_scenarios() {
  return {{"SPSC ring", 1000, run_spsc_stress},
          {"MPMC ring", 1000, run_mpmc_stress<stress_mpmc_ring, 2>},
          {"segmented queue", 1000, run_mpmc_stress<stress_segmented_queue, 2>},
          {"segmented queue in place", 500, run_mpmc_stress<stress_in_place_queue, 2>},
          {"block stack", 500, run_mpmc_stress<stress_block_stack, 1>},
          {"combined queue", 500, run_mpmc_stress<stress_combined_queue, 2>},
          {"segment chain", 500, run_chain_growth},
          {"a block's chunk", 100, run_chunk_reuse},
          {"lock", 100, run_lock_contention}};
}
