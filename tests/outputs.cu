// Appended records are stored contiguously, each exactly once.
#include <evener/stl.hpp>

#include "support.hpp"

namespace test {

struct AppendProgram {
  using Bytes = evener::stl::array<std::uint8_t, 3>;
  struct alignas(64) LargeRecord {
    evener::stl::array<unsigned, 272> numbers;  // larger than a staging buffer
  };

  evener::OutputRef<unsigned> even, odd;
  evener::OutputRef<Bytes> bytes;
  evener::OutputRef<LargeRecord> large;

  // Lanes append from different branches, and different numbers of times.
  struct Row {
    unsigned length;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t row) const {
      const unsigned first = static_cast<unsigned>(row) * length;
      for (unsigned n = first; n != first + length; ++n) {
        if (n % 2 == 0) {
          ctx.append(ctx.program.even, n);
        } else if (splitmix64(n) % 3 == 0) {
          ctx.append(ctx.program.odd, n);
        } else {
          const evener::OutputRef<unsigned> copy = ctx.program.odd;
          ctx.append(copy, n);
        }
      }
    }
  };

  struct Wide {
    static constexpr int threads = 64;
    using Outputs = evener::Outputs<&AppendProgram::bytes, &AppendProgram::large>;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.append(ctx.program.bytes, {static_cast<std::uint8_t>(index), static_cast<std::uint8_t>(ctx.rank), 7});
      if (ctx.rank % 32 != 5) return;
      LargeRecord record{};
      record.numbers.front() = record.numbers.back() = static_cast<unsigned>(index);
      ctx.append(ctx.program.large, record);
    }
  };

  struct AppendUnlisted {
    evener::OutputRef<unsigned> unlisted;

    EVENER_DEVICE void run(auto& ctx) const { ctx.append(unlisted, 1); }
  };

  using Procedures = evener::Procedures<Row, Wide, AppendUnlisted>;
  using Outputs = evener::Outputs<&AppendProgram::even, &AppendProgram::odd>;
};

namespace {

// Whether `numbers` has `first + i * step` exactly once for each i below `count`, and nothing else.
bool is_shuffled_sequence(const std::vector<unsigned>& numbers, unsigned count, unsigned first, unsigned step) {
  std::vector<char> is_seen(count);
  for (const unsigned number : numbers) {
    const unsigned index = (number - first) / step;
    if ((number - first) % step != 0 || index >= count || is_seen[index]++ != 0) return false;
  }
  return numbers.size() == count;
}

TEST_CASE("Outputs of exactly the required capacity hold every record once, after each run") {
  constexpr unsigned half_count = select_for_backend(3000U, 3'000'000U);
  const evener::Output<unsigned> even(half_count), odd(half_count);
  for_each_runtime<AppendProgram>([&](auto& runtime) {
    for (const unsigned length : {1U, 30U, 3000U}) {
      runtime.run_each({even.ref(), odd.ref(), {}, {}}, 2 * half_count / length, AppendProgram::Row{length});
      CHECK(is_shuffled_sequence(even.to_host(), half_count, 0, 2));
      CHECK(is_shuffled_sequence(odd.to_host(), half_count, 1, 2));
    }
    runtime.run_each({even.ref(), odd.ref(), {}, {}}, 1, AppendProgram::Row{1});
    CHECK(even.size() == 1);
    CHECK(odd.size() == 0);
  });
}

TEST_CASE("Wide tasks append records of any size") {
  constexpr unsigned tasks = 40;
  const evener::Output<AppendProgram::Bytes> bytes(tasks * 64);
  const evener::Output<AppendProgram::LargeRecord> large(tasks * 2);
  evener::Runtime<AppendProgram>({.schedule_seed = 1})
      .run_each({{}, {}, bytes.ref(), large.ref()}, tasks, AppendProgram::Wide{});
  std::vector<unsigned> decoded;
  for (const auto& [index, rank, tag] : bytes.to_host()) decoded.push_back(index * 64U + rank + tag);
  CHECK(is_shuffled_sequence(decoded, tasks * 64, 7, 1));
  unsigned sum = 0;
  for (const AppendProgram::LargeRecord& record : large.to_host())
    sum += record.numbers.front() + record.numbers.back();
  CHECK(sum == 4 * sum_below(tasks));
}

TEST_CASE("Output overflow reports the required capacity, and writes nothing out of bounds") {
  constexpr unsigned capacity = 1000;
  const evener::Output<unsigned> even(5000);
  const evener::Buffer<unsigned> storage(5000);
  const evener::Buffer<std::uint64_t> size(1);
  evener::Runtime<AppendProgram> runtime;
  try {
    runtime.run_each({even.ref(), {storage.data(), capacity, size.data()}, {}, {}}, 100, AppendProgram::Row{100});
    FAIL("nothing was thrown");
  } catch (const evener::OutputFull& error) {
    CHECK(error.needed() == 5000);
    CHECK_THAT(error.what(), EVENER_CONTAINS("output test::AppendProgram::odd holds 1000 records, but 5000"));
  }
  CHECK(size.to_host().front() == capacity);
  CHECK(std::ranges::count(storage.to_host(), 0) == 4000);
  CHECK(std::ranges::count(storage.to_host(capacity), 0) == 0);

  CHECK_THROWS_WITH(runtime.run({even.ref(), {}, {}, {}}, AppendProgram::AppendUnlisted{{storage.data(), 1, nullptr}}),
                    EVENER_CONTAINS("AppendProgram::AppendUnlisted") && EVENER_CONTAINS("no Outputs list"));

  runtime.run_each({even.ref(), even.ref(), {}, {}}, 50, AppendProgram::Row{100});
  CHECK(is_shuffled_sequence(even.to_host(), 5000, 0, 1));
}

// Each phase reads the records of the previous one, and appends the next level of a binary tree.
struct TreeLevelsProgram {
  evener::OutputRef<unsigned> nodes;
  unsigned depth;

  struct Expand {
    std::uint64_t first;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      const unsigned node = ctx.phase() == 0 ? 0 : ctx.program.nodes.data[first + index];
      ctx.append(ctx.program.nodes, 2 * node + 1);
      ctx.append(ctx.program.nodes, 2 * node + 2);
    }
  };

  EVENER_DEVICE void between_phases(auto& ctx) const {
    const std::uint64_t size = ctx.appended(nodes), first = size / 2 - 1;
    if (ctx.phase() + 1 < depth) ctx.spawn_each(size - first, Expand{first});
  }

  using Procedures = evener::Procedures<Expand>;
  using Outputs = evener::Outputs<&TreeLevelsProgram::nodes>;
};

TEST_CASE("The next phase sees all appended records") {
  constexpr unsigned depth = select_for_backend(11U, 22U), count = (2U << depth) - 2;
  const evener::Output<unsigned> nodes(count);
  for_each_runtime<TreeLevelsProgram>([&](auto& runtime) {
    runtime.run_each({nodes.ref(), depth}, 1, TreeLevelsProgram::Expand{0});
    CHECK(is_shuffled_sequence(nodes.to_host(), count, 1, 1));
  });
}

}  // namespace
}  // namespace test
