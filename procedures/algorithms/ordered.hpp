// A range of tasks that may wait for each other's values.
//
// A task gets its index from a counter when it starts, not when it is spawned. So every earlier index belongs to a task
// that is running or has ended, and the earliest running task waits for nothing. That rules out deadlock, whichever
// blocks are resident. A pause or a stop needs no special case either: it only keeps further tasks from starting.
#pragma once

#include <evener/procedures/algorithms/cell_poller.hpp>
#include <evener/procedures/atomic.hpp>
#include <evener/procedures/features.hpp>
#include <evener/queues/groups.hpp>

namespace evener {

// `using Publishes = T` (or void), and `void run(auto& ctx, std::uint64_t index) const`
template <class Body>
concept OrderedProcedure = IndexedProcedure<Body> && JoinResult<typename Body::Publishes>;

// The context of a task in an ordered range: `Base`, with wait_for() and publish().
template <class T, class Base>
class OrderedContext : public Base {
  using Cell = detail::OrderedCell<T>;
  using Value = detail::published_value_of<T>;

 public:
  EVENER_INLINE OrderedContext(const Base& base, const OrderedRef<T>& range) : Base(base), range_(range) {}

  // Waits until the task of an earlier `index` has published, and returns its value. What that thread wrote before is
  // then visible. If the run is failing, it may return a value whose bytes are all zero.
  EVENER_INLINE T wait_for(std::uint64_t index) const {
    return static_cast<T>(wait_for_all(simt::Array<std::uint64_t, 1>{index}, 1)[0]);
  }

  // The same for the first `count` of `indices`, which are polled at the same time. The remaining values are zero.
  template <template <class, std::size_t> class Array, std::integral Index, std::size_t Size>
    requires(Size <= 32)
  EVENER_INLINE Array<Value, Size> wait_for_all(const Array<Index, Size>& indices, unsigned count) const {
    detail::CellPoller<T, Size> poller(range_, generation_);
    EVENER_UNROLL
    for (unsigned i = 0; i < Size; ++i) {
      if (i < count)
        poller.add_index(i, static_cast<std::uint64_t>(indices[i]), has_plan() ? range_.size() : position_);
    }
    poller.wait(position_, plan_batch_);
    if (const detail::WaitError error = poller.get_error(); error.reason != detail::StopReason::none) [[unlikely]]
      this->report_error(error.reason, static_cast<int>(error.index));
    return [&]<std::size_t... I>(std::index_sequence<I...>) EVENER_INLINE_LAMBDA {
      return Array<Value, Size>{poller.get_value(I)...};
    }(std::make_index_sequence<Size>());
  }

  // One thread of the task may call it, once. A task that publishes void does so when it ends, if not before. With
  // Order::relaxed, the waiters get the value sooner, but may not see this thread's other writes.
  EVENER_INLINE void publish(const Value& value, Order order = Order::release)
    requires(!std::is_void_v<T>)
  {
    store_value(value, order);
  }

  EVENER_INLINE void publish()
    requires std::is_void_v<T>
  {
    store_value({}, Order::release);
  }

  // The waiters of a task that has failed need no error of their own, which in a service would end other requests too.
  EVENER_INLINE void fail(int code) {  // NOLINT(bugprone-derived-method-shadowing-base-method)
    Base::fail(code);
    ++counts_.failure_count;
  }

  // For Ordered. Collective: draws a ticket, and runs `body` with the index that belongs to it.
  template <class Body>
  EVENER_INLINE void run_next_task(const Body& body) {
    const detail::Ticket ticket = draw_ticket();
    if (ticket.get_number() >= range_.get_ticket_count(Base::threads))
      return this->report_error(detail::StopReason::range_restarted);
    generation_ = ticket.get_generation();
    if (try_select_index(ticket.get_number())) {
      body.run(*this, std::uint64_t{index_});
      finish_task();
    }
    if (this->rank == 0) increment_aggregated(range_.dispenser->finished_count);
  }

 private:
  struct CallCounts {
    unsigned publish_count, failure_count;
  };

  EVENER_INLINE bool has_plan() const { return range_.plan.batches != nullptr; }

  // Returns the previous value. The lanes that are converged here get consecutive ones, from one atomic.
  EVENER_INLINE static std::uint64_t increment_aggregated(simt::GlobalAtomic<std::uint64_t>& counter) {
    std::uint64_t previous = 0;
    queues::call_warp_aggregated(reinterpret_cast<std::uintptr_t>(&counter), [&](const queues::Warp& warp) {
      previous = warp.broadcast(warp.rank == 0 ? counter.fetch_add(warp.threads) : 0) + warp.rank;
      return warp.threads;
    });
    return previous;
  }

  EVENER_INLINE detail::Ticket draw_ticket() const {
    const std::uint64_t bits = this->rank == 0 ? increment_aggregated(range_.dispenser->next_ticket) : 0;
    return {Base::threads == 1 ? bits : this->broadcast(bits)};
  }

  // Returns false for padding.
  EVENER_INLINE bool try_select_index(std::uint64_t ticket_number) {
    index_ = position_ = static_cast<unsigned>(ticket_number);
    if (!has_plan()) return true;
    if constexpr (Base::threads == 1) {
      plan_batch_ = range_.plan.batches + ticket_number / simt::warp_size;
      const detail::PlanBatch batch = *plan_batch_;
      if (ticket_number % simt::warp_size >= batch.size) return false;
      position_ = batch.first_position + static_cast<unsigned>(ticket_number % simt::warp_size);
      if (batch.gate != detail::PlanBatch::no_gate) wait_at_gate(batch.gate);
    }
    index_ = range_.plan.get_order()[position_];
    return true;
  }

  // A warp at a gate polls one address. Otherwise the polls of the whole grid would saturate the L2 cache.
  EVENER_INLINE void wait_at_gate(unsigned index) const {
    while (range_.get_cells()[index].load().get_generation() != generation_) simt::backoff();
  }

  EVENER_INLINE void store_cell(unsigned tag, const Value& value, Order order) const {
    if (order != Order::relaxed) simt::release_fence();  // pairs with the acquire_fence() in CellPoller::wait()
    range_.get_cells()[index_].store(tag, simt::to_words(value));
  }

  EVENER_INLINE void store_value(const Value& value, Order order) {
    store_cell(generation_, value, order);
    ++counts_.publish_count;
  }

  // Collective. Releases the waiters of a task that has not published.
  EVENER_INLINE void finish_task() {
    if constexpr (Base::threads > 1) {
      this->wait_for_other_threads([&] { this->report_error(detail::StopReason::thread_returned_early); });
      this->sync();
      counts_ = this->reduce(counts_, [](CallCounts a, CallCounts b) {
        return CallCounts{a.publish_count + b.publish_count, a.failure_count + b.failure_count};
      });
    }
    if (this->rank != 0 || counts_.publish_count == 1) return;
    if (counts_.publish_count != 0)
      return this->report_error(detail::StopReason::value_duplicated, static_cast<int>(index_));
    const bool is_missing = !std::is_void_v<T> && counts_.failure_count == 0;
    store_cell(generation_ | (is_missing ? Cell::missing_flag : 0),
               simt::from_words<Value>(simt::Words<Value>{}.data()), Order::release);
  }

  const OrderedRef<T>& range_;
  const detail::PlanBatch* plan_batch_ = nullptr;  // for a task of one thread
  unsigned generation_ = 0, position_ = 0, index_ = 0;
  CallCounts counts_{};
};

// Runs `body` once for each index of `range`, in the range's order. List Ordered<Body>::Procedures in the program. If
// `Body` has a `Returns`, so has this task, and the tasks of the range inherit its join slot.
template <OrderedProcedure Body>
struct Ordered : detail::ReturnsBase<Body> {
  using Value = typename Body::Publishes;

  // It inherits the width, the scratch and the other properties of `Body`.
  struct Task : Body {
    static constexpr bool waits_for_tasks = true;
    OrderedRef<Value> ordered_range;

    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): it wraps that one
    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const {
      OrderedContext<Value, std::remove_cvref_t<decltype(ctx)>>(ctx, ordered_range)
          .run_next_task(static_cast<const Body&>(*this));
    }
  };

  using Procedures = evener::Procedures<Ordered, Task>;

  Task task;

  EVENER_HOST_DEVICE Ordered(const OrderedRef<Value>& range, const Body& body) : task{body, range} {}

  EVENER_DEVICE void run(auto& ctx) const {
    const OrderedRef<Value>& range = task.ordered_range;
    const std::uint64_t ticket_count = range.get_ticket_count(threads_of<Body>);
    const unsigned generation = range.dispenser->try_close();
    if (generation == 0) return ctx.report_error(detail::StopReason::range_restarted);
    // The generation is about to wrap, and a range that never ran to its end may have cells of any age.
    for (unsigned index = 0; generation == detail::Ticket::max_generation && index < range.size(); ++index)
      range.get_cells()[index].clear();
    range.dispenser->open(generation, ticket_count);
    if constexpr (ReturningProcedure<Body>) {
      ctx.in_join().spawn_each(ticket_count, task);
    } else {
      ctx.spawn_each(ticket_count, task);
    }
  }
};

template <class T, class Body>
Ordered(OrderedRef<T>, Body) -> Ordered<Body>;

}  // namespace evener
