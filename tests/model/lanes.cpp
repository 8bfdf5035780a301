// Implements what simt/cpu/lanes.hpp and launcher.hpp declare. A warp's lanes run round-robin within one model thread,
// so races among them are left to ThreadSanitizer on the CPU back end.
#include <array>
#include <boost/context/detail/fcontext.hpp>
#include <evener/simt/host.hpp>
#include <evener/simt/warp.hpp>
#include <ranges>

namespace evener::simt {
namespace {

namespace context = boost::context::detail;

struct Lane {
  alignas(64) std::array<std::byte, 128 << 10> stack;
  fibers::LaneInfo info;
  context::fcontext_t context;
  LaneMask collective_mask;
  std::uint64_t operand, result;
  unsigned argument;
};

struct Warp {
  std::array<Lane, warp_size> lanes;
  context::fcontext_t scheduler_context;
  LaneMask unfinished_mask, waiting_mask;
};

struct Block {
  std::array<Atomic<unsigned, Space::shared>, barrier_count> barriers{};
  alignas(shared_alignment) std::array<std::byte, 48 << 10> shared_memory;
};

std::array<Warp, model::max_thread_count> all_warps;
std::array<Block, model::max_thread_count> all_blocks;
fibers::KernelCall current_call;
Grid current_grid;
std::uint64_t time_ns = 0;

Warp& get_current_warp() { return all_warps.at(block() * get_warp_count() + warp()); }

void switch_to_scheduler() {
  get_current_warp().scheduler_context = context::jump_fcontext(get_current_warp().scheduler_context, nullptr).fctx;
}

void run_fiber(context::transfer_t from) {
  get_current_warp().scheduler_context = from.fctx;
  current_call.function(current_call.argument);
  get_current_warp().unfinished_mask &= ~(1U << lane());
  switch_to_scheduler();
}

void run_warp(unsigned index) {
  Warp& current_warp = all_warps.at(index);
  const unsigned block_index = index / current_grid.warps;
  for (unsigned i = 0; i < warp_size; ++i) {
    Lane& member = current_warp.lanes.at(i);
    member.info = {i, index % current_grid.warps, block_index, current_grid,
                   all_blocks.at(block_index).shared_memory.data()};
    member.context = context::make_fcontext(std::to_address(member.stack.end()), member.stack.size(), run_fiber);
  }
  current_warp.unfinished_mask = all_lanes;
  current_warp.waiting_mask = 0;
  for (unsigned i = 0; current_warp.unfinished_mask != 0; i = (i + 1) % warp_size) {
    const LaneMask ready = current_warp.unfinished_mask & ~current_warp.waiting_mask;
    if (ready == 0) model::fail("deadlock: every unfinished lane of a warp is waiting in a collective");
    i = (i + lowest_bit(rotate_left(ready, warp_size - i))) % warp_size;
    fibers::current_lane_info = &current_warp.lanes.at(i).info;
    current_warp.lanes.at(i).context = context::jump_fcontext(current_warp.lanes.at(i).context, nullptr).fctx;
  }
  fibers::current_lane_info = nullptr;
}

// Waits for the lanes of `mask`. Returns `compute_result(lanes, caller)`, evaluated once all have stored their
// operands.
template <class ComputeResult>
std::uint32_t run_collective(LaneMask mask, std::uint64_t operand, unsigned argument, ComputeResult compute_result) {
  Warp& current_warp = get_current_warp();
  Lane& current_lane = current_warp.lanes.at(lane());
  current_lane.collective_mask = mask;
  current_lane.operand = operand;
  current_lane.argument = argument;
  current_warp.waiting_mask |= 1U << lane();
  auto members =
      current_warp.lanes | std::views::filter([&](const Lane& member) { return (mask >> member.info.lane & 1) != 0; });
  if ((current_warp.waiting_mask & mask) == mask &&
      std::ranges::all_of(members, [&](const Lane& member) { return member.collective_mask == mask; })) {
    for (Lane& member : members) member.result = compute_result(members, member);
    current_warp.waiting_mask &= ~mask;
  }
  switch_to_scheduler();
  return static_cast<std::uint32_t>(current_lane.result);
}

LaneMask find_matching_lanes(auto& members, std::uint64_t operand) {
  LaneMask lanes = 0;
  for (const Lane& member : members) lanes |= LaneMask{member.operand == operand} << member.info.lane;
  return lanes;
}

}  // namespace

void sync_warp(LaneMask mask, BarrierCaller) {
  run_collective(mask, 0, 0, [](auto&, const Lane&) { return 0U; });
}

void sync_warp(std::source_location) { sync_warp(all_lanes); }

std::uint32_t shuffle_word(LaneMask mask, std::uint32_t word, unsigned from_lane) {
  return run_collective(mask, word, from_lane,
                        [](auto&, const Lane& member) { return get_current_warp().lanes.at(member.argument).operand; });
}

LaneMask match_lanes(LaneMask mask, std::uint64_t key) {
  return run_collective(mask, key, 0,
                        [](auto& members, const Lane& member) { return find_matching_lanes(members, member.operand); });
}

LaneMask ballot(bool vote, std::source_location) {
  const LaneMask matching_lanes = match_lanes(all_lanes, vote ? 1 : 0);
  return vote ? matching_lanes : ~matching_lanes;
}

std::uint32_t warp_max(std::uint32_t value, std::source_location) {
  return run_collective(all_lanes, value, 0, [](auto& members, const Lane&) {
    return std::ranges::max(members | std::views::transform(&Lane::operand));
  });
}

// The word's low bits count the warps that have arrived, and its high bits the times that the barrier has completed.
void sync_warps(unsigned id, unsigned warp_count, BarrierCaller) {
  constexpr unsigned generation_unit = 256;
  run_on_leader([&] {
    auto& word = all_blocks.at(block()).barriers.at(id);
    const unsigned old_word = word.fetch_add<Order::release>(1);
    if (old_word % generation_unit + 1 == warp_count) word.fetch_add(generation_unit - warp_count);
    while (word.load<Order::acquire>() / generation_unit == old_word / generation_unit) yield_lane();
  });
}

// No scenario has a thread that returns early, so the votes of a task agree.
unsigned sync_warps_and_count(unsigned id, unsigned warp_count, bool vote) {
  sync_warps(id, warp_count);
  return vote ? warp_count * warp_size : 0;
}

LaneMask vote_among(LaneMask mask, bool vote) { return vote ? mask : 0; }

std::uint32_t get_clock_hash() { return model::get_random_below(1U << 16) * 0x9e3779b9; }

std::uint64_t get_time_ns() { return time_ns += 1000; }

double EventTimer::get_clock_ms() { return 0; }

void yield_lane() {
  model::yield();
  switch_to_scheduler();
}

void BinarySemaphore::release() {
  model::store(&is_signaled_, 1, {std::source_location::current(), Order::release}, 1);
}

void BinarySemaphore::wait() {
  while (model::load(&is_signaled_, 1, {std::source_location::current(), Order::acquire}) == 0) yield_lane();
  model::store(&is_signaled_, 1, {std::source_location::current(), Order::relaxed}, 0);
}

DeviceInfo get_device_info(const LaunchOptions&) {
  return {.name = "Relacy",
          .multiprocessors = 2,
          .saturating_warp_count = 2,
          .max_resident_warps = max_warps,
          .shared_bytes_per_block = sizeof(Block::shared_memory),
          .free_bytes = std::size_t{1} << 26};
}

namespace fibers {

thread_local constinit LaneInfo* current_lane_info = nullptr;

// No lane has `is_seeded` set, so nothing calls these.
void switch_lane() { yield_lane(); }
LaneMask gather_converged_lanes(unsigned) { return 1U << lane(); }

struct FiberGrid::State {
  Grid grid;
  std::uint64_t seed;
  std::uint64_t launch_count = 0;
};

FiberGrid::FiberGrid(const Grid& grid, std::optional<std::uint64_t> schedule_seed)
    : state_(std::make_unique<State>(grid, schedule_seed.value_or(0))) {}

FiberGrid::~FiberGrid() = default;

void FiberGrid::run(KernelCall kernel_call) {
  current_call = kernel_call;
  current_grid = state_->grid;
  for (Block& block_state : all_blocks) block_state.barriers = {};
  model::run_threads(current_grid.blocks * current_grid.warps, run_warp, state_->seed + (state_->launch_count++ << 20),
                     std::as_bytes(std::span(all_warps)));
}

// A launch is synchronous here, so no host could answer a lane that waits for it.
void FiberGrid::start(KernelCall kernel_call) { run(kernel_call); }
bool FiberGrid::poll() { return true; }

}  // namespace fibers

// No range is ever reserved, so pools grow only during a pause.
VirtualMemory::VirtualMemory(std::size_t max_bytes) : reserved_bytes_(max_bytes) {}
VirtualMemory::~VirtualMemory() = default;
void VirtualMemory::commit(std::size_t) { model::fail("commit() without a reserved range"); }

}  // namespace evener::simt
