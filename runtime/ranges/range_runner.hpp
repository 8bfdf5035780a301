// Runs the tasks of a range that has been spread over the grid from a loop, without storing them.
#pragma once

#include <evener/runtime/scheduler/batch_runner.hpp>
#include <evener/runtime/scheduler/batch_slot.hpp>

namespace evener::detail {

// Where the range of a dispatch comes from. A part of the block's chunk has no join reference of its own.
enum class RangeSource : std::uint8_t { none, own_stack, assigned_part, tail_part };

// All members are warp-collective.
template <Program ProgramT, class Range>
class RangeRunner {
 public:
  EVENER_INLINE RangeRunner(WorkerContext<ProgramT>& worker, BatchLoop<ProgramT>& range_loop,
                            BatchSlot<Range>& range_slot)
      : worker_(worker), range_loop_(range_loop), range_slot_(range_slot) {}

  // Selects the warp's assigned part, or else its own stack, or else a part of the tail. Loads a part into the slot.
  EVENER_INLINE RangeSource select_source() const {
    AssignedPart& assigned_part = chunk_.assigned_parts[simt::warp()];
    const AssignedPart part = assigned_part;
    if (!part.is_empty()) {
      simt::run_on_leader([&] { assigned_part = {}; });
      load_part(chunk_.descriptor.range.begin + part.begin, chunk_.descriptor.range.begin + part.end);
      return RangeSource::assigned_part;
    }
    if (worker_.stacks.get_stack_size(stack_index) != 0) return RangeSource::own_stack;
    if (!simt::run_on_leader([&] { return chunk_.try_enter_tail(stack_index); })) return RangeSource::none;
    const auto [begin, end] = simt::run_on_leader([] { return claim_tail_part(); });
    load_part(begin, end);
    return RangeSource::tail_part;
  }

  // If the range in the slot has been spread, runs its first tasks and pushes the rest back. Returns false if
  // RangeTask::run() must handle it instead.
  EVENER_INLINE bool try_run(RangeSource source) const {
    const Range range = range_slot_.get_packed_task().get_task();
    const JoinSlot join_slot = range_slot_.get_packed_task().get_header().join_slot;
    const bool is_from_chunk = source != RangeSource::own_stack;
    const bool has_join = has_joins<ProgramT> && join_slot.frame != queues::no_chunk;
    if constexpr (!is_staged<Range>) {
      if (range.is_spread != 0 && range.needs_division == 0 &&
          runs_from_loop(range.procedure, typename ProgramT::Procedures())) {
        if (simt::is_leader())
          get_running_part() = {simt::from_words<Layout>(simt::to_words(range).data()), join_slot, is_from_chunk,
                                has_join && is_from_chunk};
        const unsigned done_count = run_first_tasks(range, join_slot, source);
        simt::run_on_leader([&] { finish_part(done_count); });
        return true;
      }
    }
    if (is_from_chunk) {
      simt::run_on_leader([&] {
        if (has_join) RunView<ProgramT>::get_frame(join_slot.frame).add_references(1);
        leave_chunk(join_slot);
      });
    }
    return false;
  }

 private:
  using Layout = range_layout_of<ProgramT>;

  static constexpr unsigned stack_index = Stacks<ProgramT>::template index_of<Range>;

  template <class ProcedureT>
  static constexpr bool is_run_from_loop =
      IndexedProcedure<ProcedureT> && priority_of<ProcedureT> == priority_of<Range> && !CostedProcedure<ProcedureT> &&
      !is_staged<ProcedureT>;

  struct IndexRange {
    std::uint64_t begin, end;
  };

  EVENER_INLINE static bool is_stopped() {
    return get_control_cache<ProgramT>().has_flag(BlockControlCache::stop_flag);
  }

  EVENER_INLINE void load_part(std::uint64_t begin, std::uint64_t end) const {
    const auto& whole = chunk_.descriptor.range;
    range_slot_.set_packed_task(
        {{begin, end, whole.source, whole.procedure, 1, 0}, {.join_slot = chunk_.descriptor.join_slot}});
  }

  // Call from a single lane of a user of the chunk. The part is empty if the tail is exhausted or the run has stopped.
  EVENER_NOINLINE static IndexRange claim_tail_part() {
    auto& chunk = get_scheduler_state<ProgramT>().chunk;
    const auto& descriptor = chunk.descriptor;
    const std::uint64_t end = descriptor.range.end;
    IndexRange part{end, end};
    if (!is_stopped()) {
      const float fair_share =
          static_cast<float>(end - descriptor.tail_begin) /
          static_cast<float>(simt::get_block_count() * simt::get_warp_count() * descriptor.batch_size);
      const unsigned task_count =
          descriptor.batch_size *
          chunk.part_sizers[simt::warp()].select_batch_count(static_cast<unsigned>(simt::min(fair_share, 0x1p31F)) + 1);
      const std::uint64_t begin = descriptor.tail_begin + get_run_state<ProgramT>().broadcast_board.claim_from_tail(
                                                              descriptor.slot, task_count);
      part = {simt::min(begin, end), simt::min(begin + task_count, end)};
    }
    if (part.end == end) chunk.close_tail();
    return part;
  }

  template <class... Members>
  EVENER_INLINE static bool runs_from_loop(unsigned procedure, TypeList<Members...>) {
    return (... || (is_run_from_loop<Members> && procedure == index_in<Members, TypeList<Members...>>));
  }

  EVENER_INLINE static RunningPart<Layout>& get_running_part() {
    return get_scheduler_state<ProgramT>().running_parts[simt::warp()];
  }

  // Call these three from a single lane.
  EVENER_INLINE static void acquire_reference() {
    RunningPart<Layout>& part = get_running_part();
    if (has_joins<ProgramT> && simt::exchange(part.needs_reference, false))
      RunView<ProgramT>::get_frame(part.join_slot.frame).add_references(1);
  }

  // The last user releases the chunk's reference, unless tasks may have failed or been dropped.
  EVENER_INLINE void leave_chunk(JoinSlot join_slot) const {
    if (!chunk_.leave() || !has_joins<ProgramT> || join_slot.frame == queues::no_chunk || is_stopped()) return;
    JoinFrame& frame = RunView<ProgramT>::get_frame(join_slot.frame);
    const unsigned continuation_stack = frame.info.get_stack_index();
    // As in FrameReleaseTask.
    if (frame.ref_count.template fetch_sub<simt::Order::acq_rel>(1) == 1)
      Spawner<ProgramT, Range>(worker_.stacks, range_loop_, worker_.spawn_state)
          .push_frame(continuation_stack, join_slot.frame);
  }

  // An empty rest is pushed only to release its join reference. After a stop, the load balancer drops it.
  EVENER_INLINE void finish_part(unsigned done_count) const {
    const RunningPart<Layout>& part = get_running_part();
    auto rest = simt::from_words<Range>(simt::to_words(part.range).data());
    rest.begin += done_count;
    const bool is_empty = rest.begin == rest.end;
    if (!is_empty || (has_joins<ProgramT> && part.join_slot.frame != queues::no_chunk && !part.needs_reference)) {
      acquire_reference();
      const queues::SpillingStack stack = worker_.stacks.template get_stack<Range>();
      // Without other ranges or a tail, idle workers could not get any of it.
      rest.needs_division = is_empty || (stack.get_counts().size() == 0 && chunk_.get_tail_stack() == no_tail_stack);
      stack.push(PackedTask<Range>(rest, {.join_slot = part.join_slot}));
    }
    if (part.is_from_chunk) leave_chunk(part.join_slot);
  }

  // Returns how many tasks have run when BatchLoop ends the loop.
  EVENER_INLINE unsigned run_first_tasks(const Range& range, JoinSlot first_slot, RangeSource source) const {
    // The rest of a range can be transferred only once the loop has ended. The first duration is that of a transfer.
    const unsigned max_cycles = source != RangeSource::tail_part ? 1 << 14 : 2 * PartSizer::part_cycles;
    unsigned done_count = 0;
    visit<typename ProgramT::Procedures>(range.procedure, [&]<class ProcedureT>(std::type_identity<ProcedureT>) {
      if constexpr (is_run_from_loop<ProcedureT>) {
        if (range.begin != range.end) done_count = run_loop<ProcedureT>(range, first_slot, max_cycles);
      }
    });
    return done_count;
  }

  template <class ProcedureT>
  EVENER_INLINE unsigned run_loop(const Range& range, JoinSlot first_slot, unsigned max_cycles) const {
    constexpr unsigned batch_size = get_batch_size(threads_of<ProcedureT>);
    BatchLoop<ProgramT> batch_loop(max_cycles);
    BatchRunner<ProgramT, ProcedureT> runner(worker_, batch_loop);
    const BatchSlot<ProcedureT> batch_slot(get_warp_scratch<ProgramT>(simt::warp()),
                                           get_scratch_element_count<ProgramT, ProcedureT>());
    const auto task_count = static_cast<unsigned>(
        simt::min<std::uint64_t>(range.end - range.begin, DispatchCounts::max_batches * batch_size));
    worker_.publish_activity(runner.stack_index);
    unsigned done_count = 0;
    EVENER_NO_UNROLL
    for (bool should_continue = true; should_continue;) {
      const unsigned offset = done_count + batch_slot.get_task_index();
      JoinUpdate join_update =
          runner.execute_batch(offset < task_count && batch_slot.get_task_index() < batch_size,
                               range.template get_item<ProcedureT>(range.begin + offset, first_slot),
                               batch_slot.get_rank(), batch_slot.get_scratch());
      done_count += batch_size;
      const bool is_exit_due = batch_loop.is_range_exit_due() || done_count >= task_count;
      simt::sync_warp();
      if (!simt::any(is_exit_due || join_update.has_new_references())) continue;
      if (has_joins<ProgramT> && simt::any(join_update.has_new_references())) {
        if (simt::is_leader()) acquire_reference();
        ++join_update.slot_usage.successor_count;  // The task has no reference of its own, and the range keeps its one.
        runner.commit_batch(join_update);
      }
      should_continue = has_joins<ProgramT> && !simt::any(is_exit_due || batch_loop.is_range_exit_due());
    }
    runner.finish_dispatch({simt::min(done_count, task_count), done_count / batch_size});
    return simt::min(done_count, task_count);
  }

  WorkerContext<ProgramT>& worker_;
  BatchLoop<ProgramT>& range_loop_;
  BatchSlot<Range>& range_slot_;
  BlockChunk<range_layout_of<ProgramT>>& chunk_ = get_scheduler_state<ProgramT>().chunk;
};

}  // namespace evener::detail
