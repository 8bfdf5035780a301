// How a runtime interacts with other CUDA work.
#include <evener/service.hpp>
#include <evener/stl.hpp>

#include "support.hpp"

namespace test {
namespace {

// Polls `cell` until it is nonzero. It has no Result, which a service must support too.
struct PollingProgram {
  unsigned* cell;

  struct Poll {
    EVENER_DEVICE void run(auto& ctx) const {
      if (evener::AtomicRef(*ctx.program.cell).load() == 0) ctx.spawn(Poll{});
    }
  };

  using Procedures = evener::Procedures<Poll>;
};

struct CellProgram {
  unsigned* cell;

  struct Read {
    EVENER_DEVICE void run(auto& ctx) const { ctx.result.add(*ctx.program.cell); }
  };

  struct Increment {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const { ctx.result.add(1); }
  };

  using Procedures = evener::Procedures<Read, Increment, PollingProgram::Poll>;
  using Result = evener::Sum<unsigned>;
};

__global__ void write_after_delay(unsigned* cell) {
  for (unsigned i = 0; i < 50; ++i) __nanosleep(1'000'000);
  *cell = 42;
}

TEST_CASE("A run is ordered after earlier work on its stream") {
  cudaStream_t stream = nullptr;
  REQUIRE(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking) == cudaSuccess);
  const evener::Buffer<unsigned> cell(1);
  evener::Runtime<CellProgram> runtime({.stream = stream});
  write_after_delay<<<1, 1, 0, stream>>>(cell.data());
  CHECK(runtime.run({cell.data()}, CellProgram::Read{}).result == 42);
  CHECK(cudaStreamDestroy(stream) == cudaSuccess);
}

__global__ void write_when_signaled(const volatile unsigned* host_signal, unsigned* cell) {
  for (unsigned i = 0; i < 10'000 && *host_signal == 0; ++i) __nanosleep(1'000'000);
  *cell = *host_signal;
}

TEST_CASE("Enqueuing a run does not wait for the kernel that writes its count") {
  const evener::Buffer<unsigned> cells(2, {get_per_thread_stream()});
  const evener::simt::MappedMemory mapped = evener::simt::allocate_mapped(sizeof(unsigned));
  volatile unsigned& host_signal = *reinterpret_cast<unsigned*>(mapped.get());
  host_signal = 0;
  evener::Runtime<CellProgram> runtime({.stream = get_per_thread_stream()});
  write_when_signaled<<<1, 1, 0, get_per_thread_stream()>>>(&host_signal, cells.data());
  runtime.enqueue_each({}, evener::Count::at(cells.data()), CellProgram::Increment{}, {.result = cells.data() + 1});
  host_signal = 12'345;
  CHECK(cells.to_host() == std::vector{12'345U, 12'345U});
}

TEST_CASE("A run captured into a CUDA graph can be replayed") {
  const evener::simt::NonBlockingStream stream;
  const evener::Buffer<unsigned> cells(2, {stream.get()});
  evener::Runtime<CellProgram> runtime({.stream = stream.get()});
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t graph_exec = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  CHECK_THROWS_WITH(runtime.run({}, CellProgram::Read{}), EVENER_CONTAINS("only enqueue"));
  runtime.enqueue_each({}, evener::Count::at(cells.data()), CellProgram::Increment{}, {.result = cells.data() + 1});
  REQUIRE(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
  REQUIRE(cudaGraphInstantiate(&graph_exec, graph) == cudaSuccess);
  for (const unsigned count : {5U, 100'000U, 0U}) {
    cells.assign(std::array{count, ~0U});
    REQUIRE(cudaGraphLaunch(graph_exec, stream.get()) == cudaSuccess);
    CHECK(runtime.wait().report.tasks == count);
    CHECK(cells.to_host() == std::vector{count, count});
  }
  CHECK(runtime.layout().segments == runtime.layout().reserve_segments);
  CHECK(cudaGraphExecDestroy(graph_exec) == cudaSuccess);
  CHECK(cudaGraphDestroy(graph) == cudaSuccess);
}

// Each task keeps `ValueCount` values in registers, if enough are available.
template <unsigned ValueCount>
struct RegisterPressureProgram {
  EVENER_HOST_DEVICE static unsigned compute_hash(unsigned seed) {
    evener::stl::array<unsigned, ValueCount> values{};
    for (unsigned remaining = seed % 4 + 2; remaining != 0; --remaining) {
      EVENER_UNROLL
      for (unsigned i = 0; i < ValueCount; ++i)
        values[i] = values[i] * 1664525U + (values[(i + 1) % ValueCount] >> 7) + seed;
    }
    return values.back();
  }

  struct Hash {
    EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
      ctx.result.add(compute_hash(static_cast<unsigned>(index)));
    }
  };

  using Procedures = evener::Procedures<Hash>;
  using Result = evener::Sum<unsigned>;
};

TEST_CASE("A program with high register pressure gets smaller blocks, unless warps_per_block is set") {
  const auto measure_registers = []<class ProgramT>(ProgramT program, const evener::Options& options, unsigned warps) {
    constexpr unsigned tasks = 100'000;
    unsigned sum = 0;
    for (unsigned i = 0; i < tasks; ++i) sum += ProgramT::compute_hash(i);
    evener::Runtime<ProgramT> runtime(options);
    const auto [result, report] = runtime.run_each(program, tasks, typename ProgramT::Hash{});
    CHECK(result == sum);
    CHECK(runtime.layout().grid.warps == warps);
    return report.registers;
  };
  CHECK(measure_registers(RegisterPressureProgram<4>(), {}, 32) <= 64);
  CHECK(measure_registers(RegisterPressureProgram<96>(), {}, 16) > 96);
  CHECK(measure_registers(RegisterPressureProgram<96>(), {.warps_per_block = 32}, 32) <= 64);
}

__global__ void write_immediately(unsigned* cell) { evener::AtomicRef(*cell).store(1); }

TEST_CASE("Another kernel runs concurrently with a run that has few blocks") {
  const evener::simt::NonBlockingStream stream, other_stream;
  const evener::Buffer<unsigned> cell(1);
  write_immediately<<<1, 1>>>(cell.data());  // loading this kernel later would block until the run ends
  cell.zero();
  evener::Runtime<CellProgram> runtime({.stream = stream.get(), .blocks = 2});
  const auto run = runtime.start({cell.data()}, PollingProgram::Poll{});
  CHECK(run.wait_for(std::chrono::milliseconds(5)) == evener::RunStatus::running);
  write_immediately<<<1, 1, 0, other_stream.get()>>>(cell.data());
  CHECK(run.result().report.tasks > 1);
}

__global__ void write_from_unloaded_kernel(unsigned* cell) { evener::AtomicRef(*cell).store(2); }

TEST_CASE("A busy service does not block other CUDA calls") {
  const evener::Buffer<unsigned> cell(1);
  evener::Service<PollingProgram> service({cell.data()});
  const auto future = service.submit(PollingProgram::Poll{});
  CHECK_FALSE(future.wait_for(std::chrono::milliseconds(5)));
  CHECK(cudaDeviceSynchronize() == cudaSuccess);
  CHECK(evener::Buffer<unsigned>(1 << 20).to_host(1)[0] == 0);  // also calls cudaFree
  write_from_unloaded_kernel<<<1, 1>>>(cell.data());
  CHECK_NOTHROW(future.get());
}

TEST_CASE("Buffers, other runtimes and kernels work beside a started run that never ends") {
  const evener::Buffer<unsigned> cell(1);
  evener::Runtime<CellProgram> runtime;
  const auto run = runtime.start({cell.data()}, PollingProgram::Poll{});
  CHECK(evener::Buffer<unsigned>(1 << 20).to_host(1)[0] == 0);
  CHECK(evener::Runtime<CellProgram>().run_each({}, 1000, CellProgram::Increment{}).result == 1000);
  CHECK(run.status() == evener::RunStatus::running);
  write_immediately<<<1, 1>>>(cell.data());
  CHECK(run.wait() == evener::RunStatus::finished);
}

TEST_CASE("A graph capture does not disturb a service or a started run") {
  const evener::Buffer<unsigned> cell(1);
  const evener::simt::NonBlockingStream stream;
  write_immediately<<<1, 1>>>(cell.data());  // loads the kernel
  cell.zero();
  evener::Service<PollingProgram> service({cell.data()});
  evener::Runtime<CellProgram> runtime({.slice = std::chrono::milliseconds(1)});
  const auto future = service.submit(PollingProgram::Poll{});
  const auto run = runtime.start({cell.data()}, PollingProgram::Poll{});

  cudaGraph_t graph = nullptr;
  REQUIRE(cudaStreamBeginCapture(stream.get(), cudaStreamCaptureModeGlobal) == cudaSuccess);
  write_immediately<<<1, 1, 0, stream.get()>>>(cell.data());
  CHECK_FALSE(future.wait_for(std::chrono::milliseconds(50)));
  CHECK(cudaStreamEndCapture(stream.get(), &graph) == cudaSuccess);
  cudaGraphDestroy(graph);

  write_immediately<<<1, 1>>>(cell.data());
  CHECK_NOTHROW(future.get());
  CHECK_NOTHROW(run.result());
}

// Returns `depth`. Each level keeps an array on the stack.
__device__ __noinline__ unsigned count_levels(unsigned depth) {
  evener::stl::array<volatile unsigned, 8> frame{};
  frame[depth % frame.size()] = 1;
  return depth == 0 ? 0 : count_levels(depth - 1) + frame[depth % frame.size()];
}

__global__ void count_levels_in_kernel(unsigned* depth) { *depth = count_levels(*depth); }

struct RecursiveProgram {
  struct CountLevels {
    unsigned depth;

    EVENER_DEVICE void run(auto& ctx, std::uint64_t) const { ctx.result.add(count_levels(depth)); }
  };

  using Procedures = evener::Procedures<CountLevels>;
  using Result = evener::Sum<std::uint64_t>;
};

TEST_CASE("A task can recurse as deeply as a plain kernel") {
  constexpr unsigned depth = 12, task_count = 100'000;  // the frames take most of the default stack of 1 KiB
  const evener::Buffer<unsigned> cell(std::vector{depth});
  count_levels_in_kernel<<<1, 1>>>(cell.data());
  REQUIRE(cell.to_host().front() == depth);
  CHECK(evener::Runtime<RecursiveProgram>().run_each({}, task_count, RecursiveProgram::CountLevels{depth}).result ==
        std::uint64_t{depth} * task_count);
}

TEST_CASE("A device fault in a service throws from the request's future", "[.service-fault]") {
  evener::Service<CellProgram> service({nullptr});
  CHECK_THROWS_WITH(service.submit(CellProgram::Read{}).get(), EVENER_CONTAINS("illegal memory access"));
}

// CTest runs this in a separate process, since the fault invalidates the CUDA context.
TEST_CASE("A device fault in a task throws an exception that names the fault", "[.fault]") {
  CHECK_THROWS_WITH(evener::Runtime<CellProgram>().run({nullptr}, CellProgram::Read{}),
                    EVENER_CONTAINS("illegal memory access"));
}

}  // namespace
}  // namespace test
