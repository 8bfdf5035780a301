#pragma once

#include <evener/procedures/checks.hpp>
#include <evener/procedures/join_frame.hpp>

namespace evener::detail {

// How a task has used its JoinSlot.
struct SlotUsage {
  unsigned successor_count = 0;  // stored tasks that have inherited the slot
  unsigned writer_count = 0;     // calls to give(), plus successors that must write the result

  EVENER_HOST_DEVICE constexpr SlotUsage operator+(const SlotUsage& other) const {
    return {successor_count + other.successor_count, writer_count + other.writer_count};
  }
};

// A new join whose frame holds one reference for all children. The warp creates a LocalRefCount for them after the
// batch.
struct PendingJoin {
  queues::Chunk frame = queues::no_chunk;
  unsigned child_count = 0;
  unsigned stack = 0;  // the continuation's
};

// The pending join changes of one thread of a running task. No spawned task starts before its parent has ended, so the
// thread only records the changes in registers, and JoinCommitter applies them after the batch.
struct JoinUpdate {
  JoinSlot join_slot{};
  queues::Chunk continuation_frame = queues::no_chunk;  // a continuation's own frame
  JoinFrameInfo frame_info{};                           // of that frame
  SlotUsage slot_usage{};
  PendingJoin first_join{};  // later joins count their children in their frames
  bool has_allocated_frame = false;

  EVENER_INLINE bool has_new_references() const { return slot_usage.successor_count != 0 || has_allocated_frame; }

  // Returns the slot for `task_count` tasks of `Successor`, which are stored as `item_count` queue items.
  template <class Successor, class Parent>
  EVENER_INLINE JoinSlot transfer_slot(std::uint64_t task_count, unsigned item_count) {
    if constexpr (check_successor<Successor, Parent>()) slot_usage.successor_count += item_count;
    if (std::is_void_v<returns_of<Successor>> || std::is_void_v<returns_of<Parent>>)
      return {join_slot.frame, JoinSlot::no_slot};
    slot_usage.writer_count += task_count == 1 ? 1 : 2;
    return {join_slot.frame, task_count == 1 || !join_slot.has_own_result() ? join_slot.slot : JoinSlot::no_slot};
  }
};

}  // namespace evener::detail
