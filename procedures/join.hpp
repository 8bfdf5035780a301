#pragma once

#include <evener/procedures/join_update.hpp>
#include <evener/procedures/range_task.hpp>
#include <evener/procedures/reduction.hpp>
#include <evener/procedures/stop_info.hpp>

namespace evener {
namespace detail {

// The children that one thread adds to a join whose continuation is a `Next`.
template <Program ProgramT, class Next, class Spawner>
class ChildSpawner {
 public:
  ChildSpawner(const ChildSpawner&) = delete;
  ChildSpawner& operator=(const ChildSpawner&) = delete;

  template <class Child>
  EVENER_INLINE void spawn(const Child& task) {
    if constexpr (check_child<Child, joins_of<Next>, ProgramT, false>()) {
      if (const JoinSlot join_slot = get_next_slot(); try_add_children(1, 1))
        spawner.push(task, {.join_slot = join_slot});
    }
  }

  template <class Child>
  EVENER_INLINE void spawn_at(std::uint64_t index, const Child& task) {
    if constexpr (check_child<Child, joins_of<Next>, ProgramT, true>()) {
      if (const JoinSlot join_slot = get_next_slot(); try_add_children(1, 1)) spawner.push(task, {index, join_slot});
    }
  }

  template <std::integral Count, class Child>
  EVENER_INLINE void spawn_each(Count count, const Child& task) {
    if constexpr (check_child<Child, joins_of<Next>, ProgramT, true>()) {
      const auto task_count = static_cast<std::uint64_t>(count);
      const JoinSlot first = get_next_slot();
      if (count > 0 && try_add_children(task_count, get_range_item_count<Child>(task_count)))
        push_range<ProgramT>(spawner, task_count, task, first);
    }
  }

 protected:
  using Run = typename Spawner::Run;
  static constexpr unsigned stack_index = Run::template stack_index_of<Next>;

  EVENER_INLINE ChildSpawner(const Spawner& task_spawner, JoinSlot first, std::uint64_t capacity)
      : spawner(task_spawner), free_capacity(capacity), first_slot(first) {}

  EVENER_INLINE JoinFrame& get_frame() const { return Run::get_frame(first_slot.frame); }

  // The reference is never released, so the continuation does not run.
  EVENER_INLINE void fail_with_reference(StopReason reason) {
    ++ref_count;
    spawner.request_stop({reason, stack_index});
  }

  Spawner spawner;
  std::uint64_t free_capacity;  // in results
  JoinSlot first_slot;          // without a frame if the join could not be opened
  unsigned result_count = 0;
  unsigned ref_count = 0;

 private:
  EVENER_INLINE JoinSlot get_next_slot() const { return {first_slot.frame, first_slot.slot + result_count}; }

  EVENER_INLINE bool try_add_children(std::uint64_t task_count, unsigned item_count) {
    if constexpr (stores_results<Next>) {
      if (task_count > free_capacity) {
        fail_with_reference(StopReason::join_capacity_exceeded);
        return false;
      }
      free_capacity -= task_count;
      result_count += static_cast<unsigned>(task_count);
    }
    ref_count += item_count;
    return first_slot.frame != queues::no_chunk;
  }
};

}  // namespace detail

// An open join, to which one thread adds children. The destructor closes it, and `Next` runs after the children.
template <Program ProgramT, class Next, class Spawner>
class Join : public detail::ChildSpawner<ProgramT, Next, Spawner> {
  using Base = detail::ChildSpawner<ProgramT, Next, Spawner>;
  using JoinFrame = detail::JoinFrame;
  using Run = typename Spawner::Run;

 public:
  // `next` inherits `join_slot`. Unless the join stores results, `capacity` is ignored.
  EVENER_INLINE Join(const Spawner& task_spawner, detail::JoinUpdate& join_update, const Next& next,
                     detail::JoinSlot join_slot, std::uint64_t capacity)
      : Base(task_spawner, {}, capacity), join_update_(join_update), inherited_slot_(join_slot) {
    if (detail::stores_results<Next> && capacity > max_join_results) {
      fail(detail::StopReason::join_capacity_exceeded);
      return;
    }
    choose_layout(capacity);
    join_update.has_allocated_frame = true;
    this->first_slot.frame = task_spawner.allocate_frame(size_class_);
    if (this->first_slot.frame == queues::no_chunk || !try_initialize_results()) {
      fail(detail::StopReason::pool_exhausted);
    } else if constexpr (!std::is_empty_v<Next>) {
      ::new (static_cast<void*>(&this->get_frame().template get_continuation<Next>())) Next(next);
    }
  }

  Join(const Join&) = delete;
  Join& operator=(const Join&) = delete;

  EVENER_INLINE ~Join() {
    if (this->first_slot.frame != queues::no_chunk) close();
  }

  // For the runtime. Leaves all result slots to JoinParts, and returns the first. A FrameReleaseTask keeps the
  // continuation from running before the parts have added their references.
  EVENER_INLINE detail::JoinSlot share_slots() {
    if (this->first_slot.frame == queues::no_chunk) return {};
    if constexpr (detail::stores_results<Next>) this->result_count = static_cast<unsigned>(this->free_capacity);
    this->ref_count = 1;
    is_shared_ = true;
    this->spawner.push_frame_release(this->first_slot.frame);
    return this->first_slot;
  }

 private:
  EVENER_INLINE void choose_layout([[maybe_unused]] std::uint64_t capacity) {
    std::uint64_t bytes = JoinFrame::continuation_end<Next>;
    if constexpr (!std::is_void_v<detail::joins_of<Next>>)
      bytes = (JoinFrame::first_slot<Next> + (detail::ReducingContinuation<Next> ? 1 : capacity)) *
              sizeof(detail::stored_result_of<Next>);
    size_class_ = detail::get_frame_sizes<ProgramT>().get_size_class(bytes);
    if constexpr (detail::ReducingContinuation<Next>) {
      this->first_slot.slot = detail::JoinSlot::first_reduction +
                              detail::index_in<Next, detail::reductions_of<ProgramT, detail::joins_of<Next>>>;
    } else if constexpr (detail::stores_results<Next>) {
      uses_result_array_ = size_class_ == detail::JoinFrameInfo::whole_segment &&
                           (bytes > Run::get_pool().get_segment_bytes() || capacity >= detail::JoinFrameInfo::in_array);
      this->first_slot.slot = uses_result_array_ ? detail::JoinSlot::in_array : JoinFrame::first_slot<Next>;
    }
  }

  EVENER_INLINE bool try_initialize_results() const {
    if constexpr (detail::ReducingContinuation<Next>) {
      this->get_frame().template initialize_reduction<Next>();
    } else if constexpr (detail::stores_results<Next>) {
      if (uses_result_array_) {
        queues::SegmentArray& elements = this->get_frame().get_result_array(Run::get_pool()).elements;
        elements = {Run::get_pool(), static_cast<unsigned>(this->free_capacity), sizeof(detail::joins_of<Next>)};
        return elements.is_valid();
      }
    }
    return true;
  }

  EVENER_INLINE void close() const {
    const bool uses_local_ref_count =
        this->ref_count != 0 && !is_shared_ && join_update_.first_join.frame == queues::no_chunk;
    JoinFrame header{
        {},
        detail::JoinFrameInfo::create(Base::stack_index, size_class_,
                                      uses_result_array_ ? detail::JoinFrameInfo::in_array : this->result_count),
        inherited_slot_};
    header.ref_count.get_nonatomic() = uses_local_ref_count ? 1 : this->ref_count;
    this->get_frame() = header;
    if (uses_result_array_) this->get_frame().get_result_array(Run::get_pool()).size = this->result_count;
    if (uses_local_ref_count) join_update_.first_join = {this->first_slot.frame, this->ref_count, Base::stack_index};
    if (this->ref_count == 0) this->spawner.push_frame(Base::stack_index, this->first_slot.frame);
  }

  EVENER_INLINE void fail(detail::StopReason reason) {
    this->spawner.request_stop({reason, Base::stack_index});
    this->first_slot.frame = queues::no_chunk;
  }

  detail::JoinUpdate& join_update_;
  detail::JoinSlot inherited_slot_;
  unsigned size_class_ = 0;
  bool uses_result_array_ = false;
  bool is_shared_ = false;
};

// One thread's part of a join that all threads of a task have opened together. The destructor closes the part, and is
// not a collective.
template <Program ProgramT, class Next, class Spawner>
class JoinPart : public detail::ChildSpawner<ProgramT, Next, Spawner> {
 public:
  // If the join stores results, the part owns `child_count` slots from `first` on.
  EVENER_INLINE JoinPart(const Spawner& task_spawner, detail::JoinSlot first, std::uint64_t child_count)
      : detail::ChildSpawner<ProgramT, Next, Spawner>(task_spawner, first, child_count) {}

  JoinPart(const JoinPart&) = delete;
  JoinPart& operator=(const JoinPart&) = delete;

  EVENER_INLINE ~JoinPart() {
    if (this->first_slot.frame == queues::no_chunk) return;
    if (detail::stores_results<Next> && this->free_capacity != 0)
      this->fail_with_reference(detail::StopReason::join_children_missing);
    if (this->ref_count != 0) this->get_frame().add_references(this->ref_count);
  }
};

}  // namespace evener
