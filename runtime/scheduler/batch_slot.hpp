#pragma once

#include <evener/runtime/scheduler/shared_memory.hpp>

namespace evener::detail {

// A lane's slot in a batch of a narrow procedure (at most one warp per task): its task, rank and scratch.
template <class ProcedureT>
class BatchSlot {
 public:
  EVENER_INLINE BatchSlot(std::byte* warp_scratch, unsigned scratch_elements)
      : workspace_(*reinterpret_cast<Workspace<ProcedureT>*>(warp_scratch +
                                                             simt::min(get_task_index(), get_batch_size(threads) - 1) *
                                                                 get_workspace_bytes<ProcedureT>(scratch_elements))) {}

  // Warp-collective. Copies a non-empty batch out of the stack, because spawns will overwrite its slots. Returns the
  // batch's task count.
  EVENER_INLINE unsigned load_batch(const queues::SpillingStack& stack, const queues::SpillingStack::Batch& batch) {
    has_task_ = threads == simt::warp_size || get_task_index() < batch.count;
    // Lanes without a task read the first one, which avoids a branch.
    stack.read(batch, has_task_ ? get_task_index() : 0, [&](const std::byte* address) { copy_item(address); });
    simt::sync_warp();
    return batch.count;
  }

  // The same, if each lane has the address of the task with its own index, or of the first.
  EVENER_INLINE void load_batch(const std::byte* lane_item, unsigned task_count) {
    has_task_ = threads == simt::warp_size || get_task_index() < task_count;
    copy_item(threads == 1 ? lane_item : simt::shuffle(simt::all_lanes, lane_item, get_task_index()));
    simt::sync_warp();
  }

  // Warp-collective, for a procedure that is a warp wide.
  EVENER_INLINE void set_packed_task(const PackedTask<ProcedureT>& item) {
    has_task_ = true;
    if constexpr (is_staged<ProcedureT>) {
      simt::run_on_leader([&] { workspace_.items[0] = item; });
    } else {
      task_ = item;
    }
  }

  EVENER_INLINE static unsigned get_task_index() { return simt::lane() / threads; }
  EVENER_INLINE bool has_task() const { return has_task_; }
  // Read anew, so that what a task derives from its rank is not kept in registers while the scheduler runs.
  EVENER_INLINE static unsigned get_rank() {
    return threads == 1 ? 0 : simt::reload_thread() % simt::warp_size % threads;
  }
  EVENER_INLINE stored_scratch_of<ProcedureT>& get_scratch() const { return workspace_.scratch; }

  EVENER_INLINE const PackedTask<ProcedureT>& get_packed_task() const {
    if constexpr (is_staged<ProcedureT>) {
      return workspace_.items[0];
    } else {
      return task_;
    }
  }

 private:
  static constexpr unsigned threads = threads_of<ProcedureT>;

  EVENER_INLINE void copy_item(const std::byte* address) {
    const PackedTask<ProcedureT>& item = *reinterpret_cast<const PackedTask<ProcedureT>*>(address);
    if constexpr (is_staged<ProcedureT>) {
      if (has_task_)
        copy_cooperatively<threads>(get_rank(), reinterpret_cast<std::byte*>(workspace_.items.data()), item);
    } else {
      task_ = item;
    }
  }

  Workspace<ProcedureT>& workspace_;
  PackedTask<ProcedureT> task_{};  // Otherwise the compiler may keep the previous dispatch's task in registers.
  bool has_task_ = false;
};

}  // namespace evener::detail
