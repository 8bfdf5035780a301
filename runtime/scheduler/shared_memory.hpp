// The layout of a block's shared memory:  | BlockState | scratch of each warp | stacks of each warp |
#pragma once

#include <evener/runtime/requests/warp_request_state.hpp>
#include <evener/runtime/scheduler/initial_tasks.hpp>
#include <evener/runtime/scheduler/workspace.hpp>

namespace evener::detail {

// The kernel arguments that each block copies to its shared memory.
template <Program ProgramT>
struct KernelParams {
  DeviceLayout<ProgramT> layout;      // Must be first, for get_device_layout().
  BlockControlCache control_cache{};  // Must be second, for get_control_cache().
  InitialTasks<ProgramT> initial_tasks;
  MemberIf<uses_dynamic_scratch<ProgramT>, ScratchLayout<ProgramT>> scratch;
};

// The state of BlockCoordinator, which persists when the role passes to another warp.
struct CoordinatorState {
  bool initial_tasks_exhausted;
  bool holds_credit;
  bool has_pending_request;
  bool has_idle_scheduler;
  SlotMask held_slots;                     // of the BroadcastBoard
  simt::SharedAtomic<unsigned> last_slot;  // of the last chunk that the block has claimed
  unsigned chunk_index;                    // of that chunk
};

// A block's view of the current epoch (a phase or a cost round). The non-atomic fields change only while none of its
// warps has work.
struct EpochState {
  TerminationState termination_state;                  // At the start of the last epoch that the block worked in.
  bool is_same_phase;                                  // That epoch is in the same phase as its predecessor.
  bool has_reservation;                                // The block has reserved a credit in the next epoch.
  simt::SharedAtomic<unsigned> is_sole_active_block;   // No other block has had work in this epoch.
  simt::SharedAtomic<unsigned> remaining_batches;      // At 0, only tasks of the minimum cost avoid deferral.
  simt::SharedAtomic<simt::WarpMask> next_phase_mask;  // Idle warps with tasks deferred to the next phase.
  simt::SharedAtomic<simt::WarpMask> next_round_mask;
  simt::SharedAtomic<simt::WarpMask> distant_round_mask;
  simt::SharedAtomic<simt::WarpMask> pending_release_mask;  // Warps that have yet to release their due tasks.
};

// Zero-initialized at the start of a run, except for the semaphores in `idle_warps`.
template <Program ProgramT>
struct BlockSchedulerState {  // NOLINT(clang-analyzer-optin.performance.Padding): the order delimits the checkpoint
  IdleWarpSet idle_warps;
  WarpGroupState warp_groups;
  MemberIf<has_warp_groups<ProgramT>, StagingLimits<ProgramT>> staging_limits;
  CollectiveStorage collective_storage;
  simt::SharedAtomic<simt::WarpMask> paused_mask;
  MemberIf<has_broadcasts<ProgramT> && !is_staged<range_layout_of<ProgramT>>,
           simt::Array<RunningPart<range_layout_of<ProgramT>>, simt::max_warps>>
      running_parts;
  unsigned first_partition;                                         // Of the initial tasks, if its warps must push it.
  alignas(simt::detail::Word4) CoordinatorState coordinator_state;  // A checkpoint covers shared memory from here on.
  EpochState epoch_state;
  MemberIf<has_broadcasts<ProgramT>, BlockChunk<range_layout_of<ProgramT>>> chunk;
  simt::Array<WarpProfileState, simt::max_warps> profile_states;
  MemberIf<has_costs<ProgramT>, RoundState<simt::Space::shared>> round_state;
  MemberIf<is_resident<ProgramT>, simt::Array<WarpRequestState, simt::max_warps>> request_states;
};

template <Program ProgramT>
struct alignas(simt::shared_alignment) BlockState {
  KernelParams<ProgramT> params;
  BlockSchedulerState<ProgramT> scheduler_state;
  TypeIndexedTuple<typename StateLists<ProgramT>::SharedStates> shared_states;
};

// Where the pool requests a pause. This also checks the offsets that get_device_layout() and get_control_cache()
// assume.
template <Program ProgramT>
constexpr queues::SharedFlag get_pause_flag() {
  using Params = KernelParams<ProgramT>;
  static_assert(offsetof(Params, layout) == 0 && offsetof(Params, control_cache) == sizeof(DeviceLayout<ProgramT>));
  constexpr std::size_t offset = offsetof(Params, control_cache) + offsetof(BlockControlCache, flags);
  static_assert(offset <= UINT16_MAX, "evener: the ref() of a policy's Store is too large");
  return {offset, BlockControlCache::pause_flag};
}

template <Program ProgramT>
EVENER_INLINE BlockState<ProgramT>& get_block_state() {
  return *reinterpret_cast<BlockState<ProgramT>*>(simt::get_shared_memory());
}

template <Program ProgramT>
EVENER_INLINE BlockSchedulerState<ProgramT>& get_scheduler_state() {
  return get_block_state<ProgramT>().scheduler_state;
}

// Returns the stack of ranges whose tail this block may claim from, or no_tail_stack.
template <Program ProgramT>
EVENER_INLINE unsigned get_tail_stack() {
  if constexpr (has_broadcasts<ProgramT>) return get_scheduler_state<ProgramT>().chunk.get_tail_stack();
  return no_tail_stack;
}

template <Program ProgramT>
EVENER_INLINE std::byte* get_warp_scratch(unsigned warp) {
  unsigned bytes = fixed_scratch_bytes<ProgramT>;  // NOLINT(misc-const-correctness): not in every program
  if constexpr (uses_dynamic_scratch<ProgramT>) bytes = get_block_state<ProgramT>().params.scratch.warp_bytes;
  return simt::get_shared_memory() + (unsigned{sizeof(BlockState<ProgramT>)} + warp * bytes);
}

// Returns the length of the procedure's scratch span, or 0 if its scratch is not a span.
template <Program ProgramT, class ProcedureT>
EVENER_INLINE unsigned get_scratch_element_count() {
  if constexpr (has_dynamic_scratch<ProcedureT>)
    return get_block_state<ProgramT>().params.scratch.elements[index_in<ProcedureT, typename ProgramT::Procedures>];
  return 0;
}

template <Program ProgramT>
EVENER_INLINE typename partial_result_of<ProgramT>::Value& get_warp_result(unsigned warp) {
  return *reinterpret_cast<typename partial_result_of<ProgramT>::Value*>(get_warp_scratch<ProgramT>(warp));
}

// Warp-collective. Call while the block's other warps are idle.
template <Program ProgramT>
EVENER_INLINE void publish_block_result() {
  using Result = partial_result_of<ProgramT>;
  const auto block_result = merge_lanes<Result>(
      simt::lane() < simt::get_warp_count() ? get_warp_result<ProgramT>(simt::lane()) : Result::identity());
  if (simt::is_leader()) get_run_state<ProgramT>().results.store_block_result(block_result);
}

// Block-collective. `partition` is the partition of the initial tasks that thread 0 has claimed.
template <Program ProgramT>
EVENER_INLINE void initialize_shared_memory(const KernelParams<ProgramT>& params, const Stacks<ProgramT>& stacks,
                                            unsigned partition) {
  const auto fill_zero = [](auto& first, unsigned bytes) {
    EVENER_NO_UNROLL
    for (unsigned i = simt::lane(); i < bytes / sizeof(simt::Word); i += simt::warp_size) {
      reinterpret_cast<simt::Word*>(&first)[i] = 0;
    }
  };
  fill_zero(stacks.get_state(0), Stacks<ProgramT>::state_bytes);
  EVENER_NO_UNROLL
  for (unsigned i = simt::warp(); simt::is_leader() && i < sizeof(params) / sizeof(simt::Word);
       i += simt::get_warp_count()) {
    reinterpret_cast<simt::Word*>(&get_block_state<ProgramT>().params)[i] =
        reinterpret_cast<const simt::Word*>(&params)[i];
  }
  if (simt::warp() == 0) {
    fill_zero(get_scheduler_state<ProgramT>(), sizeof(BlockSchedulerState<ProgramT>));
    simt::sync_warp();
    get_scheduler_state<ProgramT>().idle_warps.initialize();
    // NOLINTNEXTLINE(misc-const-correctness): not in every program
    unsigned unpushed_partition = simt::shuffle_word(simt::all_lanes, partition, 0);
    if constexpr (has_broadcasts<ProgramT>) {
      const InitialTasks<ProgramT>& initial_tasks = params.initial_tasks;
      if (!params.layout.slice.is_resumed && unpushed_partition < initial_tasks.get_partition_count() &&
          initial_tasks.starts_as_chunk() &&
          initial_tasks.try_open_chunk(unpushed_partition, get_scheduler_state<ProgramT>().chunk))
        unpushed_partition = ~0U;
    }
    if (simt::is_leader()) get_scheduler_state<ProgramT>().first_partition = unpushed_partition;
  }
  simt::sync_block();
}

}  // namespace evener::detail
