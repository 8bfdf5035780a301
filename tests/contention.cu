// Stresses every queue under contention, with tiny capacities and counters close to wraparound.
#include <chrono>
#include <thread>

#include "queues/mpmc_stress.hpp"
#include "queues/spsc_stress.hpp"
#include "support.hpp"

namespace test {
namespace {

// Runs 15 rounds with schedule seeds and 3 without, which use real threads on the CPU. On the GPU it continues for two
// seconds.
template <class Trial>
void repeat_trial(Trial trial) {
  constexpr unsigned min_round_count = 18;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(select_for_backend(0, 2));
  for (unsigned round = 0; round < min_round_count || std::chrono::steady_clock::now() < deadline; ++round) {
    INFO("round " << round);
    REQUIRE(trial(round, round + 3 < min_round_count ? std::optional<std::uint64_t>(round) : std::nullopt) == "");
  }
}

void run_mpmc_stress(std::string (*trial)(const MpmcStressConfig&, unsigned, std::optional<std::uint64_t>)) {
  const unsigned blocks = select_for_backend(2U, simt::get_device_info().multiprocessors);
  repeat_trial([&](unsigned round, std::optional<std::uint64_t> seed) {
    const auto callers = static_cast<CallerScope>(round % 3);
    const unsigned capacity = std::array{2U, 8U, 64U}.at(round / 3 % 3);
    const unsigned lanes = round % 2 == 0 ? select_for_backend(9U, 32U) : 3;
    return trial(
        {blocks, select_for_backend(2U, 4U), callers, lanes, callers == CallerScope::threads ? 4U : 70U, capacity},
        capacity, seed);
  });
}

using MappedRing = queues::SpscRingRef<TestItem, simt::Space::mapped>;

struct EchoKernel {
  [[maybe_unused]] static constexpr unsigned max_threads = 32;

  MappedRing input, output;
  unsigned count;

  EVENER_INLINE void operator()() const {
    if (!simt::is_leader()) return;
    for (unsigned i = 0; i < count; ++i) {
      TestItem item{};
      while (!input.try_pop(item)) simt::backoff();
      while (!output.try_push(item)) simt::backoff();
    }
  }
};

}  // namespace

TEST_CASE("An MPMC ring never loses, duplicates, tears or reorders items") { run_mpmc_stress(stress_mpmc_ring); }

TEST_CASE("A segmented queue never loses, duplicates, tears or reorders items") {
  run_mpmc_stress(stress_segmented_queue);
}

TEST_CASE("A segmented queue accessed in place never loses, duplicates, tears or reorders items") {
  run_mpmc_stress(stress_in_place_queue);
}

TEST_CASE("A block stack never loses, duplicates or tears items") { run_mpmc_stress(stress_block_stack); }

TEST_CASE("A combined queue never loses, duplicates or tears items") { run_mpmc_stress(stress_combined_queue); }

TEST_CASE("An SPSC ring preserves order between two lanes, two warps and two blocks") {
  repeat_trial([](unsigned round, std::optional<std::uint64_t> seed) {
    return stress_spsc_ring(static_cast<EndpointScope>(round % 3),
                            {select_for_backend(200U, 20'000U), 1 + round % SpscStressKernel::capacity}, seed);
  });
}

TEST_CASE("An SPSC ring preserves order from the host to the device and back") {
  repeat_trial([](unsigned round, std::optional<std::uint64_t>) {
    const queues::SpscRing<TestItem, simt::Space::mapped> to_device(4, {}, near_wraparound),
        to_host(4, {}, near_wraparound);
    const SpscStress workload{select_for_backend(40U, 2000U), 1 + round % 4};
    std::vector<TestItem> received(workload.count);
    const std::jthread sender([&] { workload.send(to_device.ref(), queues::OneThread()); });
    std::jthread receiver([&] { workload.receive(to_host.ref(), queues::OneThread(), received.data()); });
    launch_and_wait(EchoKernel{to_device.ref(), to_host.ref(), workload.count}, {1, 1, 0});
    receiver.join();
    return find_delivery_error(received, workload.count, true);
  });
}

}  // namespace test
