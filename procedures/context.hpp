// The `ctx` argument of a task. Except for open_join_together(), any thread may call any member in this file, from any
// branch or loop.
#pragma once

#include <evener/procedures/dependency_signaler.hpp>
#include <evener/procedures/join.hpp>
#include <evener/procedures/memory_context.hpp>

namespace evener {

// The context of a `ProcedureT` task. It adds joins and dependencies to RunContext and MemoryContext.
template <Program ProgramT, Procedure ProcedureT, class Spawner>
class Context : public MemoryContext<ProgramT, ProcedureT, Spawner> {
  using Run = typename Spawner::Run;
  using PendingReduction = detail::PendingReduction<ProgramT, detail::returns_of<ProcedureT>>;

 public:
  Accumulator<result_of<ProgramT>>& result;

  EVENER_INLINE Context(const MemoryContext<ProgramT, ProcedureT, Spawner>& memory,
                        Accumulator<result_of<ProgramT>>& accumulator, detail::JoinUpdate& join_update,
                        PendingReduction& pending_reduction)
      : MemoryContext<ProgramT, ProcedureT, Spawner>(memory),
        result(accumulator),
        join_update_(join_update),
        pending_reduction_(pending_reduction) {}

  // Requests that the run end with a TaskFailed that carries `code`. The calling task still runs to completion.
  EVENER_INLINE void fail(int code) const { this->report_error(detail::StopReason::task_failed, code); }

  // Runs `children`, and then `next`, which inherits this task's join slot.
  template <class Next, class... Children>
  EVENER_INLINE void join(const Next& next, const Children&... children) const {
    if constexpr (detail::check_continuation<Next, ProgramT>()) {
      [[maybe_unused]] auto join_scope = open_join(next, sizeof...(Children));
      (join_scope.spawn(children), ...);
    }
  }

  // Like join(), with one `child` task for each index below `count`.
  template <class Next, std::integral Count, class Child>
  EVENER_INLINE void join_each(const Next& next, Count count, const Child& child) const {
    if constexpr (detail::check_continuation<Next, ProgramT>()) {
      open_join(next, count > 0 ? static_cast<std::uint64_t>(count) : 0).spawn_each(count, child);
    }
  }

  // Like join(), for up to `capacity` children of any procedures. Spawn them on the returned Join.
  template <class Next>
  [[nodiscard]] EVENER_INLINE Join<ProgramT, Next, Spawner> open_join(const Next& next, std::uint64_t capacity) const {
    detail::JoinSlot inherited_slot;
    if constexpr (detail::check_continuation<Next, ProgramT>())
      inherited_slot = join_update_.transfer_slot<Next, ProcedureT>(1, 1);
    return {this->get_spawner(), join_update_, next, inherited_slot, capacity};
  }

  // Collective: opens one join for the whole task, with the `next` of thread 0. Each thread spawns its children on the
  // returned JoinPart. If the join stores results, it must spawn exactly `child_count`, and they are ordered by rank.
  template <class Next>
  [[nodiscard]] EVENER_INLINE JoinPart<ProgramT, Next, Spawner> open_join_together(const Next& next,
                                                                                   std::uint64_t child_count) const {
    std::uint64_t end = 0, capacity = 0;
    if constexpr (detail::stores_results<Next>) {
      child_count = simt::min<std::uint64_t>(child_count, max_join_results + 1);  // so that the sum cannot overflow
      end = this->inclusive_scan(child_count);
      capacity = this->broadcast(end, threads_of<ProcedureT> - 1);
    }
    const detail::JoinSlot first = this->rank == 0 ? open_join(next, capacity).share_slots() : detail::JoinSlot{};
    this->sync();  // Thread 0 has written the frame.
    return {this->get_spawner(), this->broadcast(first) + (end - child_count), child_count};
  }

  // Tasks spawned on the returned context share this task's join slot, so its join also waits for them.
  EVENER_INLINE SpawnContext<ProgramT, threads_of<ProcedureT>, Spawner, ProcedureT> in_join() const {
    static_assert(detail::has_join_slot<ProcedureT>,
                  "evener: in_join needs `using Returns` in the procedure, which may be void");
    return {*this, this->get_spawner(), &join_update_};
  }

  // Sets this task's join result, or merges it into a Reduction. Outside a join, a number, or a value of the result's
  // type, is added to the run's result.
  template <class T>
  EVENER_INLINE void give(const T& value) const {
    using Value = detail::returns_of<ProcedureT>;
    static_assert(!std::is_void_v<Value>,
                  "evener: give needs `using Returns` in the procedure, with the type that it gives");
    if constexpr (!std::is_void_v<Value>) {
      const detail::JoinSlot join_slot = join_update_.join_slot;
      ++join_update_.slot_usage.writer_count;
      if (join_slot.has_own_result()) {
        auto& slot = Run::get_frame(join_slot.frame).template get_result<Value>(Run::get_pool(), join_slot.slot);
        ::new (static_cast<void*>(&slot)) Value(static_cast<Value>(value));
      } else if (join_slot.frame == queues::no_chunk) {
        add_to_run_result(static_cast<Value>(value));
      } else if constexpr (PendingReduction::is_used) {
        if (join_slot.is_reduction()) pending_reduction_.add(join_slot, static_cast<Value>(value));
      }
    }
  }

  // In a continuation, returns the results of its children.
  EVENER_INLINE auto results() const {
    static_assert(detail::stores_results<ProcedureT>,
                  "evener: results() needs `using Joins` in the procedure, with their type");
    if constexpr (detail::stores_results<ProcedureT>)
      return Results<detail::joins_of<ProcedureT>>(Run::get_pool(), Run::get_frame(join_update_.continuation_frame),
                                                   join_update_.frame_info, detail::JoinFrame::first_slot<ProcedureT>);
  }

  // In a continuation that Joins a Reduction, returns all that its children have given, merged.
  EVENER_INLINE auto reduced() const {
    static_assert(detail::ReducingContinuation<ProcedureT>,
                  "evener: reduced() needs `using Joins = evener::Reduction<Kind>` in the procedure");
    if constexpr (detail::ReducingContinuation<ProcedureT>)
      return detail::read_reduction<ProcedureT>(Run::get_pool(), Run::get_frame(join_update_.continuation_frame));
  }

  // The last signal of `counter` spawns `task`, which sees what every signalling thread wrote before its signal. An
  // indexed task receives `counter` as its index.
  template <class Child>
  EVENER_INLINE void signal(std::uint64_t counter, const Child& task) const {
    signal_each(1, [&](unsigned) { return counter; }, task);
  }

  // Signals `counter_of(i)` for each i below `count`. This is faster than separate calls to signal().
  template <std::invocable<unsigned> CounterOf, class Child>
  EVENER_INLINE void signal_each(unsigned count, CounterOf counter_of, const Child& task) const {
    if constexpr (detail::check_dependencies<ProgramT>()) make_signaler(task).send_signals(count, counter_of);
  }

  // Sets how many signals `counter` needs, if the host has not set it. Signals may arrive before this call.
  template <class Child>
  EVENER_INLINE void expect(std::uint64_t counter, std::uint64_t count, const Child& task) const {
    if constexpr (detail::check_dependencies<ProgramT>()) make_signaler(task).set_dependency_count(counter, count);
  }

 private:
  template <class T>
  EVENER_INLINE void add_to_run_result([[maybe_unused]] const T& value) const {
    using RunValue = typename result_of<ProgramT>::Value;
    if constexpr (std::is_same_v<T, RunValue>) {
      result.add(value);
    } else if constexpr (Number<T> && !std::is_same_v<T, bool> && !std::is_empty_v<RunValue>) {
      if constexpr (Number<RunValue>) {
        if (detail::is_representable<RunValue>(value)) return result.add(static_cast<RunValue>(value));
      }
      this->report_error(detail::StopReason::result_not_representable);
    }
  }

  template <class Child>
  EVENER_INLINE detail::DependencySignaler<ProgramT, Child, Spawner> make_signaler(const Child& task) const {
    return {this->program.dependencies, this->get_spawner(), task};
  }

  detail::JoinUpdate& join_update_;
  PendingReduction& pending_reduction_;
};

}  // namespace evener
