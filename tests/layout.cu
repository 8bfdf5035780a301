// How options determine the layout, and which options are rejected.
#include <evener/runtime/host/layout_planner.hpp>
#include <evener/stl.hpp>
#include <sstream>

#include "support.hpp"

namespace test {

struct TaskSizesProgram {
  template <unsigned Words>
  struct Task {
    evener::stl::array<std::uint32_t, Words> words;

    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(words.back()); }
  };

  using Procedures = evener::Procedures<Task<1>, Task<2>, Task<4>, Task<8>>;
  using Result = evener::Sum<unsigned>;
};

template <unsigned Bytes>
struct LargeScratchProgram {
  struct Task {
    static constexpr int threads = 32;

    struct Scratch {
      evener::stl::array<std::uint8_t, Bytes> bytes;
    };

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      for (unsigned i = ctx.rank; i < Bytes; i += threads) ctx.scratch.bytes[i] = static_cast<std::uint8_t>(index);
      ctx.sync();
      ctx.result.add(ctx.scratch.bytes[Bytes - 1 - ctx.rank]);
    }
  };

  using Procedures = evener::Procedures<Task>;
  using Result = evener::Sum<unsigned>;
};

// Each task adds its last word.
template <unsigned Bytes, unsigned Threads = 1>
struct LargeTaskProgram {
  struct Task {
    static constexpr unsigned threads = Threads;
    evener::stl::array<unsigned, Bytes / 4> words;

    [[nodiscard]] EVENER_DEVICE unsigned cost() const { return words.front(); }

    EVENER_DEVICE void run(auto& ctx) const {
      if (ctx.rank == 0) ctx.result.add(words.back());
    }
  };

  struct Root {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      Task task{};
      task.words.front() = task.words.back() = static_cast<unsigned>(index);
      ctx.spawn(task);
    }
  };

  using Procedures = evener::Procedures<Task, Root>;
  using Result = evener::Sum<std::uint64_t>;
};

// Task I spawns two of task I + 1, and the last adds its words.
struct UncachedProgram {
  template <unsigned Stage>
  struct Task {
    evener::stl::array<unsigned, 20> words;

    EVENER_DEVICE void run(auto& ctx) const {
      if constexpr (Stage == 2) {
        ctx.result.add(words.front() + words.back());
      } else {
        for (unsigned i = 0; i < 2; ++i) ctx.spawn(Task<Stage + 1>{words});
      }
    }
  };

  struct Root {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      Task<0> task{};
      task.words.front() = task.words.back() = static_cast<unsigned>(index);
      ctx.spawn(task);
    }
  };

  using Procedures = evener::Procedures<Root, Task<0>, Task<1>, Task<2>>;
  using Result = evener::Sum<std::uint64_t>;
};

static_assert(evener::block_threads_of<LargeTaskProgram<128>> == 1024 &&
              evener::block_threads_of<LargeTaskProgram<132>> == 512 &&
              evener::block_threads_of<LargeTaskProgram<1024, 16>> == 1024);
static_assert(evener::detail::low_occupancy_threads_of<LargeTaskProgram<4, 512>> == 512 &&
              evener::detail::low_occupancy_threads_of<LargeTaskProgram<4, 544>> == 1024);

namespace {

using evener::stack_of;

TEST_CASE("Stacks are sized in items, in bytes or as a share of the remaining shared memory") {
  evener::Runtime<TaskSizesProgram> runtime({.stacks = {stack_of<TaskSizesProgram::Task<1>>(StackSize::items(0)),
                                                        stack_of<TaskSizesProgram::Task<2>>(StackSize::bytes(100)),
                                                        stack_of<TaskSizesProgram::Task<4>>(StackSize::share(0.25)),
                                                        stack_of<TaskSizesProgram::Task<8>>(StackSize::share(0.5))}});
  const std::vector<evener::StackLayout>& stacks = runtime.layout().stacks;
  CHECK(stacks[1].items == 0);
  CHECK(stacks[2].items == 12);
  CHECK(stacks[3].items > 12);
  CHECK(stacks[3].items - stacks[4].items <= 1);  // twice the share, for items twice the size
  CHECK(runtime.run({}, TaskSizesProgram::Task<1>{{7}}).result == 7);

  std::ostringstream text;
  text << runtime.layout();
  CHECK_THAT(text.str(), EVENER_CONTAINS("TaskSizesProgram::Task<2> (width 1): 12 items of 8 bytes"));
}

// Returns the smallest capacity, in items, among automatically sized stacks.
std::size_t get_min_stack_capacity(std::initializer_list<std::size_t> item_bytes, std::size_t spare_bytes,
                                   std::size_t cache_bytes) {
  std::vector<evener::StackLayout> stacks;
  for (const std::size_t bytes : item_bytes)
    stacks.push_back({.procedure = "any", .role = evener::StackRole::tasks, .threads = 1, .item_bytes = bytes});
  evener::detail::StackBudget::divide(stacks, std::vector<StackSize>(stacks.size()), spare_bytes, cache_bytes);
  return std::ranges::min(stacks, {}, &evener::StackLayout::items).items;
}

TEST_CASE("A stack of large tasks holds a batch if a batch fits on every stack") {
  CHECK(get_min_stack_capacity({20, 272}, 12'000, 0) >= 32);
  CHECK(get_min_stack_capacity({20, 272}, 8'000, 0) == 4'000 / 272);
}

TEST_CASE("The last L1 cache step is kept unless it adds 32 tasks to a stack or lets every stack hold a batch") {
  CHECK(get_min_stack_capacity({16, 16, 16, 16}, 4096, 1024) == 48);
  CHECK(get_min_stack_capacity({16, 16}, 4096, 1024) == 128);
  CHECK(get_min_stack_capacity({32, 32, 32, 32}, 4096, 1024) == 32);
}

TEST_CASE("Procedures whose batches cannot all fit have no cache by default, and run with any stack size") {
  const evener::Layout layout = evener::Runtime<UncachedProgram>({.warps_per_block = 32}).layout();
  CHECK(layout.stacks[1].items >= 32);
  CHECK(layout.stacks[2].items + layout.stacks[3].items + layout.stacks[4].items == 0);
  CHECK(layout.grid.shared_bytes < 64 << 10);
  for_each_runtime<UncachedProgram>([](auto& runtime) {
    constexpr unsigned count = select_for_backend(700U, 300'000U);
    CHECK(runtime.run_each({}, count, UncachedProgram::Root{}).result == 8 * sum_below(count));
  });
}

TEMPLATE_TEST_CASE("Padded tasks are preserved across rounds", "", (LargeTaskProgram<256>),
                   (LargeTaskProgram<256, 16>)) {
  constexpr unsigned tasks = select_for_backend(300U, 100'000U);
  const auto [sum, report] =
      evener::Runtime<TestType>({.round_tasks = 8}).run_each({}, tasks, typename TestType::Root{});
  CHECK(sum == sum_below(tasks));
  CHECK(report.rounds > 1);
}

TEST_CASE("Unsatisfiable options are rejected with a message that names them") {
  const auto check_rejected = [](const Options& options, const std::string& message) {
    CHECK_THROWS_AS(evener::Runtime<TaskSizesProgram>(options), evener::InvalidArgument);
    CHECK_THROWS_WITH(evener::Runtime<TaskSizesProgram>(options), EVENER_CONTAINS(message));
  };
  check_rejected({.pool_bytes = 100}, "pool_bytes is 100");
  check_rejected({.segment_bytes = 16}, "segment_bytes is 16");
  check_rejected({.blocks = 0}, "blocks is 0");
  check_rejected({.warps_per_block = 33}, "warps_per_block is 33");
  check_rejected({.default_stack = StackSize::share(0.3)}, "add up to at most 1");
  check_rejected({.default_stack = StackSize::share(-1)}, "from 0 to 1");
  check_rejected({.stacks = {stack_of<TaskSizesProgram::Task<8>>(StackSize::items(SIZE_MAX))}},
                 "the stack of test::TaskSizesProgram::Task<8>");
  check_rejected({.stacks = {stack_of<TaskSizesProgram::Task<3>>(StackSize::items(1))}},
                 "Task<3>, which is not in the program");
}

TEST_CASE("Large scratch reduces the warp count, and oversized scratch is rejected") {
  CHECK(evener::Runtime<LargeScratchProgram<30'000>>().run_each({}, 100, LargeScratchProgram<30'000>::Task{}).result ==
        32 * sum_below(100));
  CHECK_THROWS_WITH(evener::Runtime<LargeScratchProgram<300'000>>(),
                    EVENER_CONTAINS("the scratch of test::LargeScratchProgram<300000>::Task"));
}

}  // namespace
}  // namespace test
