// The wrapper program that a service runs in place of the user's. Each task carries its request's slot.
#pragma once

#include <evener/procedures/checks.hpp>
#include <evener/runtime/scheduler/invoke_task.hpp>
#include <evener/runtime/service/service_device_ref.hpp>

namespace evener::detail {

template <Program ProgramT, class ProcedureT>
struct RequestTask;

template <class ProcedureT>
struct RequestTaskFields {
  ProcedureT task;
  unsigned slot;

  EVENER_INLINE static RequestTaskFields create(const ProcedureT& task, unsigned slot) { return {task, slot}; }
  EVENER_INLINE const ProcedureT& get_task() const { return task; }
};

// A continuation's slot is in its stack item, so its frame is no larger than outside a service.
template <Continuation ProcedureT>
struct RequestTaskFields<ProcedureT> {
  ProcedureT task;

  EVENER_INLINE static RequestTaskFields create(const ProcedureT& task, unsigned) { return {task}; }
  EVENER_INLINE const ProcedureT& get_task() const { return task; }
};

template <Continuation ProcedureT>
  requires std::is_empty_v<ProcedureT>
struct RequestTaskFields<ProcedureT> {
  EVENER_INLINE static RequestTaskFields create(const ProcedureT&, unsigned) { return {}; }
  EVENER_INLINE static ProcedureT get_task() { return simt::from_words<ProcedureT>(simt::Words<ProcedureT>{}.data()); }
};

template <Program ProgramT, Continuation ProcedureT>
class alignas(8) PackedTask<RequestTask<ProgramT, ProcedureT>> {
 public:
  static constexpr std::size_t word_count = 2;

  queues::Chunk frame;
  unsigned slot;
};

// Tags the tasks that one thread spawns with their request's slot, and counts their references to it.
template <Program ProgramT>
struct SpawnTracker {
  unsigned slot;
  RequestUpdate update{};

  template <class Child>
  EVENER_INLINE RequestTask<ProgramT, Child> wrap_child(const Child& task, std::uint64_t task_count = 1) {
    update.reference_count += task_count * get_warp_group_size(threads_of<Child>);
    return {{}, {}, RequestTaskFields<Child>::create(task, slot)};
  }
};

// Forwards spawns to `Inner` (a context, its in_join() or an open join), tagged with the same request.
template <Program ProgramT, class Inner>
struct SpawnAdapter {
  SpawnTracker<ProgramT>& spawn_tracker;
  Inner inner;

  template <class Child>
  EVENER_INLINE void spawn(const Child& task) const {
    get_target().spawn(spawn_tracker.wrap_child(task));
  }

  template <class Child>
  EVENER_INLINE void spawn_at(std::uint64_t index, const Child& task) const {
    get_target().spawn_at(index, spawn_tracker.wrap_child(task));
  }

  template <std::integral Count, class Child>
  EVENER_INLINE void spawn_each(Count count, const Child& task) const {
    if (count > 0) get_target().spawn_each(count, spawn_tracker.wrap_child(task, static_cast<std::uint64_t>(count)));
  }

  template <class Child>
  EVENER_INLINE void spawn_together(const Child& task) const {
    inner.sync();
    if (inner.rank == 0) spawn(task);
    inner.sync();
  }

  EVENER_INLINE Inner& get_target() const { return const_cast<Inner&>(inner); }
};

// The context of a `ProcedureT` task in a service. It is `Base`, except for the calls whose effect would escape the
// request.
template <Program ProgramT, class ProcedureT, class Base>
class RequestContext : public Base, private SpawnAdapter<ProgramT, const Base&> {
  using Adapter = SpawnAdapter<ProgramT, const Base&>;

 public:
  EVENER_INLINE RequestContext(const Base& base, SpawnTracker<ProgramT>& tracker)
      : Base(base), Adapter{tracker, base} {}

  using Adapter::spawn;
  using Adapter::spawn_at;
  using Adapter::spawn_each;
  using Adapter::spawn_together;

  // NOLINTBEGIN(bugprone-derived-method-shadowing-base-method): that is what this class is for
  EVENER_INLINE auto in_join() const {
    return SpawnAdapter<ProgramT, decltype(Base::in_join())>{this->spawn_tracker, Base::in_join()};
  }

  template <class Next>
  [[nodiscard]] EVENER_INLINE auto open_join(const Next& next, std::uint64_t capacity) const {
    const auto continuation = this->spawn_tracker.wrap_child(next);
    return SpawnAdapter<ProgramT, decltype(Base::open_join(continuation, capacity))>{
        this->spawn_tracker, Base::open_join(continuation, capacity)};
  }

  template <class Next>
  [[nodiscard]] EVENER_INLINE auto open_join_together(const Next& next, std::uint64_t child_count) const {
    const auto continuation = this->spawn_tracker.wrap_child(next, this->rank == 0 ? 1 : 0);
    return SpawnAdapter<ProgramT, decltype(Base::open_join_together(continuation, child_count))>{
        this->spawn_tracker, Base::open_join_together(continuation, child_count)};
  }

  template <class Next, class... Children>
  EVENER_INLINE void join(const Next& next, const Children&... children) const {
    Base::join(this->spawn_tracker.wrap_child(next), this->spawn_tracker.wrap_child(children)...);
  }

  template <class Next, std::integral Count, class Child>
  EVENER_INLINE void join_each(const Next& next, Count count, const Child& child) const {
    Base::join_each(this->spawn_tracker.wrap_child(next), count,
                    this->spawn_tracker.wrap_child(child, count > 0 ? static_cast<std::uint64_t>(count) : 0));
  }

  // Only this request fails.
  EVENER_INLINE void fail(int code) const {
    this->program.service_ref.request_states[this->spawn_tracker.slot].record_failure(
        index_in<ProcedureT, typename ProgramT::Procedures>, code);
    this->spawn_tracker.update.has_failed = true;
  }

  void stop() const = delete;
  // NOLINTEND(bugprone-derived-method-shadowing-base-method)
};

template <class ProcedureT>
struct JoinsBase {};

template <Continuation ProcedureT>
struct JoinsBase<ProcedureT> {
  using Joins = typename ProcedureT::Joins;
};

// A `ProcedureT` task tagged with its request's slot.
template <Program ProgramT, class ProcedureT>
struct RequestTask : ReturnsBase<ProcedureT>, JoinsBase<ProcedureT>, RequestTaskFields<ProcedureT> {
  static constexpr unsigned threads = threads_of<ProcedureT>;
  static constexpr bool whole_block = takes_whole_block<ProcedureT>;
  static constexpr int priority = priority_of<ProcedureT>;
  using Scratch = scratch_of<ProcedureT>;
  using ThreadState = thread_state_of<ProcedureT, ProgramT>;
  using SharedState = shared_state_of<ProcedureT, ProgramT>;

  static auto scratch_size(const ProgramT& program)
    requires has_dynamic_scratch<ProcedureT>
  {
    return ProcedureT::scratch_size(program);
  }

  // These two only declare the kind of the procedure. invoke_task() calls run_for_request() instead.
  EVENER_INLINE void run(auto&) const
    requires PlainProcedure<ProcedureT>
  {}

  EVENER_INLINE void run(auto&, std::uint64_t) const
    requires IndexedProcedure<ProcedureT>
  {}

  template <class Base>
  EVENER_INLINE RequestUpdate run_for_request(Base& base, [[maybe_unused]] std::uint64_t index,
                                              RequestView request) const {
    if constexpr (threads > 1) request.is_dropped = base.broadcast(request.is_dropped);
    SpawnTracker<ProgramT> spawn_tracker{request.slot};
    if (!request.is_dropped) [[likely]] {
      RequestContext<ProgramT, ProcedureT, Base> context(base, spawn_tracker);
      if constexpr (IndexedProcedure<ProcedureT>) {
        this->get_task().run(context, index);
      } else {
        this->get_task().run(context);
      }
    }
    return spawn_tracker.update;
  }
};

template <Program ProgramT, class List = typename ProgramT::Procedures>
struct ServiceProgram;

template <Program ProgramT, class... Members>
struct ServiceProgram<ProgramT, TypeList<Members...>> : ProgramT {
  using Procedures = TypeList<RequestTask<ProgramT, Members>...>;

  ServiceDeviceRef<ProgramT> service_ref;

  // A busy warp takes only urgent requests, so that background requests start in order. A monopolized warp takes both,
  // since otherwise one request could delay all later ones.
  EVENER_INLINE bool try_acquire_requests(WarpLoad load) const {
    // No warp polls a ring while its lock changes owner. More polls make that rarer, but delay the block coordinator's
    // check of its mailbox.
    const unsigned poll_count = load == WarpLoad::idle ? 4 : 1;
    return service_ref.get_consumer(Urgency::urgent).try_acquire_requests(poll_count) ||
           (load != WarpLoad::busy && service_ref.get_consumer(Urgency::background).try_acquire_requests(poll_count));
  }

  EVENER_INLINE void admit_requests(const auto& ctx) const {
    const Urgency urgency =
        simt::any(service_ref.get_consumer(Urgency::urgent).is_owned_by_warp()) ? Urgency::urgent : Urgency::background;
    service_ref.get_consumer(urgency).admit_requests([&](const Request<ProgramT>& request) {
      auto& state = service_ref.request_states[request.id.slot];
      if (request.procedure == Request<ProgramT>::cancellation) return state.cancel(request.id.sequence_number);
      visit<TypeList<Members...>>(request.procedure, [&]<class ProcedureT>(std::type_identity<ProcedureT>) {
        if constexpr (PlainProcedure<ProcedureT> && !Continuation<ProcedureT>) {
          state.initialize(request.id.sequence_number, get_warp_group_size(threads_of<ProcedureT>));
          service_ref.open_count->fetch_add(1);
          ctx.spawn(
              SpawnTracker<ProgramT>{request.id.slot}.wrap_child(simt::from_words<ProcedureT>(request.task.data())));
        }
      });
    });
  }
};

template <Program ProgramT, class List>
inline constexpr bool is_resident<ServiceProgram<ProgramT, List>> = true;

template <Program ProgramT>
constexpr bool check_service() {
  constexpr bool has_no_run_wide_features = !HasPhases<ProgramT> && !has_costs<ProgramT> &&
                                            !HasDependencies<ProgramT> && !HasBest<ProgramT> &&
                                            outputs_of<ProgramT>::size == 0;
  static_assert(
      has_no_run_wide_features,
      "evener: a service has no phases, costs, dependencies, best value or outputs, which belong to a whole run");
  return has_no_run_wide_features;
}

}  // namespace evener::detail
