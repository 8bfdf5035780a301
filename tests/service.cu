#include <evener/algorithms.hpp>
#include <evener/service.hpp>
#include <evener/stl.hpp>
#include <thread>

#include "fib/program.hpp"
#include "support.hpp"

namespace test {
namespace {

using namespace std::chrono_literals;
using evener::Urgency;

struct RequestProgram {
  unsigned* release_flag;

  struct Leaf {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const { ctx.result.add(index); }
  };

  // Two of its threads each spawn the range below `count`, and all 64 add 1.
  struct SumRange {
    static constexpr int threads = 64;
    unsigned count;

    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.rank % 40 == 1) ctx.spawn_each(count, Leaf{});
      ctx.result.add(1);
    }

    [[nodiscard]] std::uint64_t get_expected_result() const { return 2 * sum_below(count) + 64; }
  };

  struct Fail {
    EVENER_DEVICE void run(auto& ctx) const { ctx.fail(5); }
  };

  // Keeps every warp busy until `release_flag` is set.
  struct Spin {
    unsigned remaining_depth;

    EVENER_DEVICE void run(auto& ctx) const {
      if (evener::AtomicRef(*ctx.program.release_flag).load() != 0) return;
      ctx.spawn(Spin{remaining_depth == 0 ? 0 : remaining_depth - 1});
      if (remaining_depth != 0) ctx.spawn(Spin{remaining_depth - 1});
    }
  };

  struct Release {
    EVENER_DEVICE void run(auto& ctx) const { evener::AtomicRef(*ctx.program.release_flag).store(1); }
  };

  struct SpinAndFail {
    EVENER_DEVICE void run(auto& ctx) const {
      ctx.spawn(Spin{6});
      ctx.fail(6);
    }
  };

  using Procedures = evener::Procedures<SumRange, Leaf, Fail, Spin, Release, SpinAndFail>;
  using Result = evener::Sum<std::uint64_t>;
};

// Has a result that is merged under a lock, and uses the forms of join that Fib does not.
struct CustomResultProgram {
  struct Result {
    struct Value {
      unsigned tasks, max_index, total;
    };

    EVENER_HOST_DEVICE static Value identity() { return {}; }
    EVENER_HOST_DEVICE static Value merge(Value a, Value b) {
      return {a.tasks + b.tasks, evener::stl::max(a.max_index, b.max_index), a.total + b.total};
    }
  };

  struct Visit {
    using Returns = void;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.result.add({1, static_cast<unsigned>(index), 0});
      if (index == 3) ctx.in_join().spawn_at(1000, Visit{});
    }
  };

  struct Done {
    using Joins = void;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add({0, 0, 7}); }
  };

  struct Begin {
    EVENER_DEVICE void run(auto& ctx) const {
      ctx.join_each(Done{}, 50, Visit{});
      auto join = ctx.open_join(Done{}, 1);
      join.spawn_at(0, Visit{});
    }
  };

  struct Term {
    using Returns = Result::Value;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.give(Result::Value{1, static_cast<unsigned>(index), 2});
    }
  };

  struct Total {
    using Joins = evener::Reduction<Result>;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(ctx.reduced()); }
  };

  struct ReduceTogether {
    static constexpr unsigned threads = 4;

    EVENER_DEVICE void run(auto& ctx) const { ctx.open_join_together(Total{}, 0).spawn_each(30 * ctx.rank, Term{}); }
  };

  // Each link adds 1 to the previous one's value.
  struct Link {
    using Publishes = unsigned;
    unsigned failing_index;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      if (index == failing_index) return ctx.fail(8);
      const unsigned value = index == 0 ? 1 : ctx.wait_for(index - 1) + 1;
      ctx.publish(value);
      ctx.result.add({1, value, 0});
    }
  };

  struct Unbounded {
    evener::stl::array<unsigned, 32> padding;

    EVENER_DEVICE void run(auto& ctx) const {
      ctx.spawn(*this);
      ctx.spawn_together(*this);
    }
  };

  using Procedures =
      evener::Procedures<Begin, Visit, Done, Term, Total, ReduceTogether, evener::Ordered<Link>::Procedures, Unbounded>;
};

}  // namespace

TEST_CASE("Requests from many threads each get their own result, with a small capacity and short time slices") {
  constexpr unsigned client_count = 3, request_count = select_for_backend(60U, 5000U);
  for (const Options& options : {Options{.slice = 300us}, Options{.schedule_seed = 1, .slice = 100us}}) {
    evener::Service<RequestProgram> service({}, {.runtime = options, .capacity = 8});
    std::atomic<unsigned> correct_count = 0;
    std::vector<std::jthread> threads;
    for (unsigned client = 0; client < client_count; ++client) {
      threads.emplace_back([&, client] {
        std::vector<RequestProgram::SumRange> request_tasks;
        for (unsigned i = 0; i < request_count; ++i)
          request_tasks.push_back({static_cast<unsigned>(splitmix64(i + client * request_count) % 80)});
        std::vector<evener::Future<RequestProgram>> futures;
        if (client == 0) futures = service.submit(request_tasks);
        for (unsigned i = 0; client != 0 && i < request_count; ++i)
          futures.push_back(service.submit(request_tasks[i], static_cast<Urgency>(i % 2)));
        for (unsigned i = 0; i < request_count; ++i)
          correct_count += futures[i].get() == request_tasks[i].get_expected_result() ? 1 : 0;
      });
    }
    threads.clear();
    CHECK(correct_count == client_count * request_count);
  }
}

TEST_CASE("A request can use joins and any result type") {
  evener::Service<Fib> fib({});
  const auto futures = fib.submit(std::array<Fib::Call, 3>{{{15}, {1}, {10}}});
  CHECK((futures[0].get() == 610 && futures[1].get() == 1 && futures[2].get() == 55));
  evener::Service<CustomResultProgram> service({});
  const auto joined = service.submit(CustomResultProgram::Begin{}).get();
  CHECK((joined.tasks == 52 && joined.max_index == 1000 && joined.total == 14));
  const auto reduced = service.submit(CustomResultProgram::ReduceTogether{}).get();
  CHECK((reduced.tasks == 180 && reduced.max_index == 89 && reduced.total == 360));
}

TEST_CASE("A request can be an ordered range, whose failure ends no other request") {
  using Link = CustomResultProgram::Link;
  const evener::OrderedRange<unsigned> range(200);
  evener::Service<CustomResultProgram> service({});
  CHECK_THROWS_AS(service.submit(evener::Ordered(range.ref(), Link{20})).get(), evener::TaskFailed);
  CHECK(service.submit(evener::Ordered(range.ref(), Link{200})).get().max_index == 200);
}

TEST_CASE("A full service applies backpressure, and an urgent request overtakes pending ones") {
  const evener::Buffer<unsigned> release_flag(1);
  evener::Service<RequestProgram> service({release_flag.data()}, {.capacity = 2});
  const auto first = service.submit(RequestProgram::Spin{select_for_backend(9U, 20U)}),
             second = service.submit(RequestProgram::Spin{0});
  CHECK_FALSE(first.wait_for(100ms));
  CHECK_FALSE(service.try_submit(RequestProgram::Release{}).has_value());
  CHECK(service.submit(RequestProgram::SumRange{10}, Urgency::urgent).get() ==
        RequestProgram::SumRange{10}.get_expected_result());
  CHECK_FALSE(second.is_ready());
  service.submit(RequestProgram::Release{}, Urgency::urgent);
  CHECK(service.submit(RequestProgram::SumRange{3}).get() == RequestProgram::SumRange{3}.get_expected_result());
  CHECK(first.get() + second.get() == 0);
}

TEST_CASE("An idle service resumes, and completes its requests before it is destroyed") {
  std::optional<evener::Service<RequestProgram>> service(std::in_place, RequestProgram{},
                                                         evener::ServiceOptions{{.slice = 1ms}});
  for (unsigned count = 0; count < 10; ++count) {
    CHECK(service->submit(RequestProgram::SumRange{count}).get() ==
          RequestProgram::SumRange{count}.get_expected_result());
    std::this_thread::sleep_for(count * 500us);
  }
  const auto last = service->submit(RequestProgram::SumRange{5000});
  service.reset();
  CHECK(last.is_ready());
  CHECK(last.get() == RequestProgram::SumRange{5000}.get_expected_result());
}

TEST_CASE("A failed task fails only its own request") {
  evener::Service<RequestProgram> service({}, {.capacity = 1});
  CHECK_THROWS_WITH(service.submit(RequestProgram::Fail{}).get(),
                    EVENER_CONTAINS("RequestProgram::Fail failed with code 5"));
  CHECK(service.submit(RequestProgram::SumRange{4}).get() == RequestProgram::SumRange{4}.get_expected_result());
}

TEST_CASE("A request that fails or is cancelled drops its remaining tasks") {
  const evener::Buffer<unsigned> flag(1);
  evener::Service<RequestProgram> service({flag.data()}, {.capacity = 2});
  for (unsigned round = 0; round < 3; ++round) {
    CHECK_THROWS_AS(service.submit(RequestProgram::SpinAndFail{}).get(), evener::TaskFailed);
    const auto endless = service.submit(RequestProgram::Spin{6});
    CHECK_FALSE(endless.wait_for(round * 1ms));
    endless.cancel();
    CHECK_THROWS_AS(endless.get(), evener::Cancelled);

    const auto completed = service.submit(RequestProgram::SumRange{10});
    CHECK(completed.get() == RequestProgram::SumRange{10}.get_expected_result());
    completed.cancel();
    CHECK_NOTHROW(completed.get());
  }
}

TEST_CASE("A cancelled request with joins leaves the service usable") {
  evener::Service<Fib> service({});
  const auto endless = service.submit(Fib::Call{60});
  CHECK_FALSE(endless.wait_for(5ms));
  endless.cancel();
  CHECK_THROWS_AS(endless.get(), evener::Cancelled);
  CHECK(service.submit(Fib::Call{12}).get() == 144);
}

TEST_CASE("A request that occupies every warp lets later requests through") {
  const evener::Buffer<unsigned> flag(1);
  evener::Service<RequestProgram> service({flag.data()});
  const auto endless = service.submit(RequestProgram::Spin{select_for_backend(10U, 20U)});
  for (const unsigned count : {100U, 1U, 20'000U}) {  // the first starts while `endless` is still spreading
    CHECK(service.submit(RequestProgram::SumRange{count}).get() ==
          RequestProgram::SumRange{count}.get_expected_result());
    CHECK_FALSE(endless.wait_for(10ms));
  }
  CHECK_THROWS_AS(service.submit(RequestProgram::Fail{}).get(), evener::TaskFailed);
  service.submit(RequestProgram::Release{});
  CHECK(endless.get() == 0);
}

TEST_CASE("Requests that start on the same warp as endless ones complete") {
  evener::Service<Fib> service({}, {.runtime = {.blocks = select_for_backend(1U, 3U)}});
  const auto urgency = GENERATE(Urgency::background, Urgency::urgent);
  const auto futures = service.submit(std::array<Fib::Call, 5>{{{12}, {70}, {18}, {71}, {2}}}, urgency);
  CHECK((futures[0].get() == 144 && futures[2].get() == 2584 && futures[4].get() == 1));
  for (const unsigned endless : {1U, 3U}) {
    futures[endless].cancel();
    CHECK_THROWS_AS(futures[endless].get(), evener::Cancelled);
  }
}

TEST_CASE("A long urgent request completes on warps that an endless background request occupies") {
  const evener::Buffer<unsigned> flag(1);
  evener::Service<RequestProgram> service({flag.data()}, {.runtime = {.blocks = 1, .warps_per_block = 2}});
  const auto background = service.submit(RequestProgram::Spin{10});
  CHECK_FALSE(background.wait_for(10ms));
  constexpr unsigned count = select_for_backend(20'000U, 2'000'000U);  // several quanta
  CHECK(service.submit(RequestProgram::SumRange{count}, Urgency::urgent).get() ==
        RequestProgram::SumRange{count}.get_expected_result());
  service.submit(RequestProgram::Release{}, Urgency::urgent);
  CHECK(background.get() == 0);
}

TEST_CASE("After a fatal error, every pending future and every later call throws it") {
  evener::Service<CustomResultProgram> service({}, {.runtime = {.pool_bytes = 1 << 20}});
  const auto futures = service.submit(std::array<CustomResultProgram::Unbounded, 3>{});
  for (const auto& future : futures) CHECK_THROWS_AS(future.get(), evener::PoolExhausted);
  CHECK_THROWS_WITH(service.submit(CustomResultProgram::Begin{}), EVENER_CONTAINS("CustomResultProgram::Unbounded"));
}

}  // namespace test
