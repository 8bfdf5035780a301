// Synchronization between lanes: warp collectives, block barriers and binary semaphores.
#include <algorithm>
#include <thread>

#include "scheduler.hpp"

namespace evener::simt {

namespace fibers {
namespace {

template <class Function>
void for_each_bit(std::uint32_t bits, Function function) {
  for (; bits != 0; bits &= bits - 1) function(lowest_bit(bits));
}

std::string describe_warp(const Lane& lane) {
  return "block " + std::to_string(lane.block) + ", warp " + std::to_string(lane.warp);
}

// The lane's stack is not unwound, so the error is built and moved to the scheduler first, and nothing leaks.
template <class MakeError>
[[noreturn]] void stop_with_error(MakeError make_error) {
  std::exception_ptr error = std::make_exception_ptr(make_error());
  get_current_lane().scheduler->stop(std::move(error));
}

[[noreturn]] void stop_at_mismatch() {
  stop_with_error([] {
    return Deadlock("deadlock in " + describe_warp(get_current_lane()) +
                    ": lanes are stuck at mismatched barriers. Every thread of a task must make the same calls to "
                    "sync, broadcast, reduce, the scans and spawn_together");
  });
}

bool have_all_arrived(const Warp& warp, const WarpCollective& collective) {
  if ((warp.collective_mask & collective.mask) != collective.mask) return false;
  bool all_match = true;
  for_each_bit(collective.mask, [&](unsigned i) { all_match &= warp.lanes[i].collective == collective; });
  return all_match;
}

// The last lane to arrive computes every lane's result, and makes the others ready.
void complete_collective(Warp& warp, const WarpCollective& collective, const Lane& last_lane) {
  std::uint32_t reduced = 0;
  if (collective.kind == CollectiveKind::max) {
    for (const Lane& lane : warp.lanes) reduced = std::max(reduced, lane.operand);
  } else if (collective.kind == CollectiveKind::ballot) {
    for_each_bit(collective.mask, [&](unsigned i) { reduced |= warp.lanes[i].operand << i; });
  }
  for_each_bit(collective.mask, [&](unsigned i) {
    Lane& lane = warp.lanes[i];
    lane.result = collective.kind == CollectiveKind::shuffle ? warp.lanes[lane.from_lane].operand : reduced;
    if (collective.kind == CollectiveKind::match) {
      for_each_bit(collective.mask,
                   [&](unsigned j) { lane.result |= (warp.lanes[j].operand == lane.operand ? 1U : 0U) << j; });
    }
    if (&lane != &last_lane) lane.scheduler->make_ready(lane);
  });
  warp.collective_mask &= ~collective.mask;
}

[[gnu::always_inline]] inline std::uint32_t run_collective(WarpCollective collective, std::uint32_t operand = 0) {
  Lane& lane = get_current_lane();
  Warp& warp = *lane.parent_warp;
  lane.collective = collective;
  lane.operand = operand;
  warp.collective_mask |= LaneMask{1} << lane.lane;
  if (have_all_arrived(warp, collective)) {
    complete_collective(warp, collective, lane);
    preempt();
  } else {
    check_for_deadlock(warp);
    lane.scheduler->suspend();
  }
  return lane.result;
}

[[gnu::always_inline]] inline void run_sync_collective(WarpCollective collective) {
  void* address = &get_current_lane().parent_warp->lanes[lowest_bit(collective.mask)].collective;
  release(address);
  run_collective(collective);
  acquire(address);
}

// Returns how many lanes voted true.
unsigned wait_at_barrier(unsigned id, BarrierKind kind, bool vote) {
  Lane& lane = get_current_lane();
  Block& block = *lane.parent_warp->block;
  Barrier& barrier = block.barriers.at(id);
  if (barrier.lanes != 0 && barrier.kind != kind) stop_at_mismatch();
  barrier = {barrier.warps | WarpMask{1} << lane.warp, barrier.lanes + 1, barrier.vote_count + (vote ? 1 : 0), kind};
  lane.parent_warp->barrier_mask |= LaneMask{1} << lane.lane;

  release(&barrier);
  if (barrier.lanes == kind.warp_count * warp_size) {
    for_each_bit(barrier.warps, [&](unsigned i) {
      Warp& warp = block.warps[i];
      for_each_bit(warp.barrier_mask, [&](unsigned j) {
        warp.lanes[j].result = barrier.vote_count;
        lane.scheduler->make_ready(warp.lanes[j]);
      });
      warp.barrier_mask = 0;
    });
    barrier = {};
  } else {
    check_for_deadlock(*lane.parent_warp);
  }
  lane.scheduler->suspend();
  acquire(&barrier);
  return lane.result;
}

WarpCollective make_full_warp_collective(CollectiveKind kind, std::source_location location) {
  return {all_lanes, kind, BarrierCaller::runtime, static_cast<std::uint16_t>(location.line())};
}

}  // namespace

void check_for_deadlock(const Warp& warp) {
  // A barrier counts whole warps, so it cannot release its lanes while other lanes of their warp are blocked elsewhere.
  if ((warp.collective_mask | warp.barrier_mask | warp.finished_mask) == all_lanes && warp.barrier_mask != all_lanes)
    stop_at_mismatch();
}

void switch_lane() { get_current_lane().scheduler->yield(); }

// The lane yields a random number of times. The first lane to finish forms a group of all that wait at the same `site`.
LaneMask gather_converged_lanes(unsigned site) {
  constexpr std::array<unsigned, 4> yield_counts{0, 1, 4, 16};
  Lane& lane = get_current_lane();
  Warp& warp = *lane.parent_warp;
  lane.operand = site;
  lane.result = 0;
  warp.gathering_mask |= LaneMask{1} << lane.lane;
  for (unsigned remaining_yields = yield_counts[lane.scheduler->get_random_below(yield_counts.size())];
       remaining_yields != 0 && lane.result == 0; --remaining_yields) {
    switch_lane();
  }
  if (lane.result == 0) {
    LaneMask group = 0;
    for_each_bit(warp.gathering_mask, [&](unsigned i) { group |= (warp.lanes[i].operand == site ? 1U : 0U) << i; });
    for_each_bit(group, [&](unsigned i) { warp.lanes[i].result = group; });
    warp.gathering_mask &= ~group;
  }
  return lane.result;
}

}  // namespace fibers

using fibers::CollectiveKind;
using fibers::get_current_lane;
using fibers::Lane;

void sync_warp(LaneMask mask, BarrierCaller caller) {
  fibers::run_sync_collective({mask, CollectiveKind::sync, caller});
}

void sync_warp(std::source_location location) {
  fibers::run_sync_collective(fibers::make_full_warp_collective(CollectiveKind::sync, location));
}

std::uint32_t shuffle_word(LaneMask mask, std::uint32_t word, unsigned from_lane) {
  Lane& lane = get_current_lane();
  if (from_lane >= warp_size || (mask >> from_lane & 1) == 0) {
    fibers::stop_with_error([&] {
      return Error("in " + fibers::describe_warp(lane) + ", a broadcast names a thread outside its task: from_lane (" +
                   std::to_string(from_lane) + ") is not in the lane mask");
    });
  }
  if (mask == LaneMask{1} << lane.lane) return word;
  lane.from_lane = from_lane;
  return fibers::run_collective({mask, CollectiveKind::shuffle}, word);
}

LaneMask match_lanes(LaneMask mask, std::uint64_t key) {
  const LaneMask low_matches = fibers::run_collective({mask, CollectiveKind::match}, static_cast<std::uint32_t>(key));
  return low_matches & fibers::run_collective({mask, CollectiveKind::match}, static_cast<std::uint32_t>(key >> 32));
}

LaneMask ballot(bool vote, std::source_location location) {
  return fibers::run_collective(fibers::make_full_warp_collective(CollectiveKind::ballot, location), vote ? 1 : 0);
}

std::uint32_t warp_max(std::uint32_t value, std::source_location location) {
  return fibers::run_collective(fibers::make_full_warp_collective(CollectiveKind::max, location), value);
}

LaneMask vote_among(LaneMask mask, bool vote) {
  return fibers::run_collective({mask, CollectiveKind::ballot, BarrierCaller::task}, vote ? 1 : 0);
}

void sync_warps(unsigned id, unsigned warp_count, BarrierCaller caller) {
  fibers::wait_at_barrier(id, {.warp_count = warp_count, .caller = caller}, false);
}

unsigned sync_warps_and_count(unsigned id, unsigned warp_count, bool vote) {
  return fibers::wait_at_barrier(id, {.warp_count = warp_count, .caller = BarrierCaller::task, .is_reduction = true},
                                 vote);
}

std::uint32_t get_clock_hash() { return get_current_lane().scheduler->get_random_below(std::size_t{1} << 32); }

std::uint64_t get_time_ns() { return get_current_lane().scheduler->get_time_ns(); }

void yield_lane() {
  if (!get_current_lane().scheduler->yield()) std::this_thread::yield();
}

void BinarySemaphore::release() {
  fibers::preempt();
  fibers::release(this);
  is_signaled_ = true;
  if (waiter_ != nullptr) get_current_lane().scheduler->make_ready(static_cast<Lane&>(*waiter_));
}

void BinarySemaphore::wait() {
  if (!is_signaled_) {
    waiter_ = fibers::current_lane_info;
    get_current_lane().scheduler->suspend();
  }
  waiter_ = nullptr;
  is_signaled_ = false;
  fibers::acquire(this);
}

}  // namespace evener::simt
