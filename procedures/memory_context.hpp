#pragma once

#include <evener/procedures/run_context.hpp>
#include <evener/queues/heap.hpp>

namespace evener {

using queues::HeapRef;  // the device reference to an evener::Heap

// The memory available to a `ProcedureT` task besides its fields. Any thread may call any member, from any branch.
template <Program ProgramT, Procedure ProcedureT, class Spawner>
class MemoryContext : public RunContext<ProgramT, threads_of<ProcedureT>, Spawner> {
  using Run = typename Spawner::Run;

 public:
  // Uninitialized shared memory that is private to this task: a reference, or a span if its size is dynamic.
  using Scratch = std::conditional_t<detail::has_dynamic_scratch<ProcedureT>, const scratch_of<ProcedureT>,
                                     scratch_of<ProcedureT>&>;

  Scratch scratch;
  detail::thread_state_of<ProcedureT, ProgramT>& thread_state;
  detail::shared_state_of<ProcedureT, ProgramT>& shared_state;  // accessed concurrently by the block's other threads

  template <class States>
  EVENER_INLINE MemoryContext(const RunContext<ProgramT, threads_of<ProcedureT>, Spawner>& run, Scratch task_scratch,
                              States& states)
      : RunContext<ProgramT, threads_of<ProcedureT>, Spawner>(run),
        scratch(task_scratch),
        thread_state(states.template get_thread_state<ProcedureT>()),
        shared_state(states.template get_shared_state<ProcedureT>()) {}

  // Records are stored in unspecified order, and are visible in `output` once the current phase has ended.
  template <class T>
  EVENER_INLINE void append(const OutputRef<T>& output, const std::type_identity_t<T>& record) const {
    if constexpr (detail::check_output<T, ProgramT>()) {
      if (!this->get_spawner().append(this->program, output, record))
        report_error(detail::StopReason::output_not_declared);
    }
  }

  // If the heap is exhausted, returns null and ends the run with an error. The caller should then return.
  [[nodiscard]] EVENER_INLINE void* allocate(const HeapRef& heap, std::size_t bytes) const {
    // Searching a full heap is slow, so it is skipped once the run is stopping for heap exhaustion.
    void* block = Run::is_stopped_by(detail::StopReason::heap_exhausted) ? nullptr : heap.try_allocate(bytes);
    if (block == nullptr) report_error(detail::StopReason::heap_exhausted);
    return block;
  }

  // Allocates a copy of `value`. Fails like allocate().
  template <Storable T>
  [[nodiscard]] EVENER_INLINE T* create(const HeapRef& heap, const T& value) const {
    void* block = allocate(heap, sizeof(T));
    return block == nullptr ? nullptr : ::new (block) T(value);
  }

  // Any task may free `block`, provided that every access to it happens before this call. Null is ignored.
  EVENER_INLINE void free(const HeapRef& heap, const void* block) const {
    if (block != nullptr && !heap.try_free(block)) report_error(detail::StopReason::invalid_free);
  }

  // For the library's own procedures. Ends the run with an error that names this task's procedure.
  EVENER_INLINE void report_error(detail::StopReason reason, int code = 0) const {
    this->get_spawner().request_stop({reason, Run::template stack_index_of<ProcedureT>, code});
  }
};

}  // namespace evener
