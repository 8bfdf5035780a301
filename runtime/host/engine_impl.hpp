// The definitions for engine.hpp. linkage.hpp says when they are included.
#pragma once

#include <evener/runtime/dependencies.hpp>
#include <evener/runtime/host/activity_monitor.hpp>
#include <evener/runtime/host/engine.hpp>  // NOLINT(misc-header-include-cycle)
#include <evener/runtime/host/error_translation.hpp>
#include <evener/runtime/host/launch_resources.hpp>
#include <evener/runtime/host/watcher_caller.hpp>
#include <evener/simt/device_guard.hpp>
#include <evener/simt/yield.hpp>

namespace evener::detail {

struct SnapshotData {
  RunStorage storage;
  simt::DeviceMemory dependency_counters;
  Report partial_report;
};

struct Engine::State {
  State(ProgramDescriptor program, const Options& options) : resources(std::move(program), options) {}

  simt::Stream get_stream() const { return resources.get_options().stream; }

  void* get_argument() {
    void* aligned = argument_storage.data();
    std::size_t bytes = argument_storage.size();
    return std::align(resources.get_program().argument_alignment, resources.get_program().argument_bytes, aligned,
                      bytes);
  }

  void clear_storage() {
    needs_reset = true;  // in case this throws
    resources.get_storage().clear();
    needs_reset = false;
  }

  // A started run stays off the default stream, where it would block every copy and every kernel of the program.
  bool uses_private_stream() const { return kind == RunKind::started && get_stream() == nullptr; }

  void start_slice(std::optional<Duration> budget, HostControlBlock& host_control) {
    const simt::TraceRange range("evener: launch");
    const TimeSlice slice{
        .is_resumed = report.slices != 0,
        .budget_ns = budget ? static_cast<std::uint64_t>(std::max<Duration::rep>(budget->count(), 1)) : 0,
        .host_control = kind != RunKind::foreground ? &host_control : nullptr,
        .checkpoint_buffer = resources.get_storage().get_checkpoint_buffer(),
        .activities = is_monitored() ? activity_monitor->get_device_words() : nullptr};
    simt::Stream stream = uses_private_stream() ? private_stream->get() : get_stream();
    void* argument = get_argument();
    resources.bind_parameters(argument, slice);
    needs_reset = true;
    if (kind != RunKind::foreground) {
      host_control.yield_requested.store(0);
      background_kernel.emplace();
      launch_time = std::chrono::steady_clock::now();
    }
    timer.start(stream);
    if (!slice.is_resumed) reset_counters(dependencies, stream);
    resources.get_launcher().start(argument, stream, timer);
  }

  void serve_kernel(HostControlBlock& host_control) {
    resources.serve_growth_request();
    if (background_kernel && background_kernel->is_yield_requested()) host_control.yield_requested.store(1);
    if (kind == RunKind::service) sleep_unless_slice_ends();
    if (!is_monitored()) return;
    const auto now = ActivityMonitor::Clock::now();
    activity_monitor->sample_if_due(now);
    if (!watcher_caller || !watcher_caller->is_overdue(now)) return;
    Report progress = report;
    activity_monitor->write_to(progress, resources.get_program().first_procedure_stack);
    watcher_caller->call_during_slice(progress, [this] {
      const simt::DeviceGuard guard(device);
      resources.serve_growth_request();
    });
  }

  // A service's kernel exits at a known time. Spinning until then would slow down the threads that submit requests.
  void sleep_unless_slice_ends() const {
    constexpr std::chrono::microseconds sleep_duration{100}, wake_latency{100};
    if (std::chrono::steady_clock::now() - launch_time + sleep_duration + wake_latency < resources.get_options().slice)
      std::this_thread::sleep_for(sleep_duration);
  }

  bool is_monitored() const {
    return kind == RunKind::started || (kind == RunKind::foreground && resources.get_options().watcher);
  }

  void prepare_monitor() {
    if (!is_monitored()) return;
    const std::size_t worker_count = std::size_t{resources.get_layout().grid.blocks} * simt::max_warps;
    if (!activity_monitor || activity_monitor->get_worker_count() != worker_count)
      activity_monitor = std::make_unique<ActivityMonitor>(worker_count, get_placement(resources.get_options()));
    activity_monitor->begin_run();
  }

  // `counts` has one for each stack, or is null if no task has run.
  void set_task_counts(const std::uint64_t* counts) {
    const std::vector<StackLayout>& stacks = resources.get_layout().stacks;
    report.tasks = report.entry_count = 0;
    for (std::size_t stack = 0; stack < stacks.size(); ++stack) {
      if (!stacks[stack].is_procedure()) continue;
      const std::uint64_t count = counts != nullptr ? counts[stack] : 0;
      report.entries[report.entry_count++] = {stacks[stack].procedure, count};
      report.tasks += count;
    }
  }

  int device = simt::get_current_device();
  LaunchResources resources;
  simt::EventTimer timer;
  std::size_t host_control_offset = round_up(resources.get_program().run_output_bytes, alignof(HostControlBlock));
  simt::MappedMemory mapped_memory = simt::allocate_mapped(host_control_offset + sizeof(HostControlBlock));
  std::vector<std::byte> argument_storage{resources.get_program().argument_bytes +
                                          resources.get_program().argument_alignment};
  DependenciesRef dependencies;
  Report report;
  simt::DeviceMemory upload_buffer;
  std::size_t upload_capacity = 0;
  RunKind kind = RunKind::foreground;
  std::unique_ptr<simt::NonBlockingStream> private_stream;
  std::optional<simt::BackgroundKernel> background_kernel;
  std::unique_ptr<ActivityMonitor> activity_monitor;
  std::optional<WatcherCaller> watcher_caller;        // of a foreground run
  std::chrono::steady_clock::time_point launch_time;  // of a background slice
  bool needs_reset = false;       // the last run is paused, or an exception has left device state behind
  bool has_enqueued_run = false;  // since the last wait
  bool has_graph = false;
};

EVENER_HOST_API Engine::Engine(ProgramDescriptor program, const Options& options)
    : state_(std::make_unique<State>(std::move(program), options)) {
  get_summary() = {};
  get_host_control() = {};
}

// Waits, since the caller's allocator could otherwise hand out memory that a run still uses.
EVENER_HOST_API Engine::~Engine() {
  if (state_->has_enqueued_run) state_->timer.wait_ignoring_errors();
}

EVENER_HOST_API const Layout& Engine::get_layout() const { return state_->resources.get_layout(); }
EVENER_HOST_API const Options& Engine::get_options() const { return state_->resources.get_options(); }
EVENER_HOST_API const ProgramDescriptor& Engine::get_program() const { return state_->resources.get_program(); }
EVENER_HOST_API const Report& Engine::get_partial_report() const { return state_->report; }

EVENER_HOST_API RunSummary& Engine::get_summary() const {
  return *reinterpret_cast<RunSummary*>(state_->mapped_memory.get());
}

EVENER_HOST_API HostControlBlock& Engine::get_host_control() const {
  return *reinterpret_cast<HostControlBlock*>(state_->mapped_memory.get() + state_->host_control_offset);
}

EVENER_HOST_API void Engine::write_activities(Report& report) const {
  state_->activity_monitor->write_to(report, get_program().first_procedure_stack);
}

EVENER_HOST_API void Engine::set_scratch_sizes(std::span<const unsigned> sizes) {
  const simt::DeviceGuard guard(state_->device);
  state_->resources.set_scratch_sizes(sizes);
}

EVENER_HOST_API const std::byte* Engine::upload(const void* host_data, std::size_t bytes) {
  const simt::DeviceGuard guard(state_->device);
  if (bytes > state_->upload_capacity) {
    state_->upload_buffer = simt::allocate(bytes, get_options().allocator);
    state_->upload_capacity = bytes;
  }
  simt::copy(state_->upload_buffer.get(), host_data, bytes, state_->get_stream());
  return state_->upload_buffer.get();
}

EVENER_HOST_API void* Engine::prepare_run(const DependenciesRef& dependencies) {
  state_->dependencies = dependencies;
  return state_->get_argument();
}

EVENER_HOST_API void Engine::enqueue() {
  const simt::TraceRange range("evener: enqueue");
  const simt::DeviceGuard guard(state_->device);
  const bool is_captured = simt::is_capturing(state_->get_stream());
  state_->resources.prepare_fixed_pool(is_captured);
  if (state_->needs_reset) state_->clear_storage();
  state_->resources.bind_parameters(state_->get_argument(), {});
  state_->needs_reset = true;  // in case this throws
  if (!is_captured) state_->timer.start(state_->get_stream());
  reset_counters(state_->dependencies, state_->get_stream());
  state_->resources.get_launcher().launch(state_->get_argument());
  if (!is_captured) state_->timer.stop(state_->get_stream());
  state_->needs_reset = false;
  state_->dependencies = {};  // the caller may destroy them before wait()
  (is_captured ? state_->has_graph : state_->has_enqueued_run) = true;
}

EVENER_HOST_API Report Engine::wait() {
  const simt::TraceRange range("evener: wait");
  const simt::DeviceGuard guard(state_->device);
  if (!state_->has_enqueued_run && !state_->has_graph) throw_error<InvalidArgument>({"there is no run to wait for"});
  if (state_->has_graph) simt::synchronize_stream(state_->get_stream());
  state_->report.ms = std::exchange(state_->has_enqueued_run, false) ? state_->timer.get_elapsed_ms() : 0;
  state_->report.slices = 1;
  state_->set_task_counts(get_summary().task_counts.data());
  return finish();
}

EVENER_HOST_API void Engine::begin(RunKind kind) {
  const simt::DeviceGuard guard(state_->device);
  if (simt::is_capturing(state_->get_stream()))
    throw_error<InvalidArgument>({"only enqueue and enqueue_each can be captured into a graph"});
  if (const Profiler* profiler = state_->resources.get_profiler()) profiler->clear();  // after an unfinished run
  if (state_->needs_reset) state_->clear_storage();
  state_->kind = kind;
  state_->watcher_caller.reset();
  if (state_->uses_private_stream() && !state_->private_stream)
    state_->private_stream = std::make_unique<simt::NonBlockingStream>();
  state_->prepare_monitor();
  state_->report.ms = 0;
  state_->report.slices = 0;
  state_->set_task_counts(nullptr);
}

EVENER_HOST_API void Engine::launch_slice(std::optional<Duration> budget) {
  const simt::DeviceGuard guard(state_->device);
  std::optional<simt::YieldRequest> request;
  if (simt::on_gpu) request.emplace();
  if (state_->uses_private_stream()) state_->private_stream->order_after(state_->get_stream());
  state_->start_slice(budget, get_host_control());
}

EVENER_HOST_API void Engine::relaunch_slice(std::optional<Duration> budget) {
  constexpr std::chrono::milliseconds max_delay{2};  // since the requester may be waiting for this run
  const simt::DeviceGuard guard(state_->device);
  const auto deadline = std::chrono::steady_clock::now() + max_delay;
  while (simt::YieldRequest::is_any_active() && std::chrono::steady_clock::now() < deadline) std::this_thread::yield();
  state_->start_slice(budget, get_host_control());
}

EVENER_HOST_API PauseReason Engine::await_slice() {
  const simt::TraceRange range("evener: wait");
  const simt::DeviceGuard guard(state_->device);
  try {
    while (!state_->resources.get_launcher().poll(state_->timer)) state_->serve_kernel(get_host_control());
  } catch (...) {
    state_->background_kernel.reset();
    throw;
  }
  state_->background_kernel.reset();
  state_->report.ms += state_->timer.get_elapsed_ms();
  ++state_->report.slices;
  const RunSummary& summary = get_summary();
  state_->has_enqueued_run = false;
  state_->needs_reset = summary.pause != PauseReason::none;
  state_->set_task_counts(summary.task_counts.data());
  if (summary.pause != PauseReason::none) state_->resources.grow_pool_if_needed(summary.peak_segments);
  return summary.pause;
}

EVENER_HOST_API Report Engine::finish() {
  const LaunchResources& resources = state_->resources;
  RunSummary& summary = get_summary();
  Report report = state_->report;
  if (const Profiler* profiler = resources.get_profiler()) {
    const simt::DeviceGuard guard(state_->device);
    const auto profile = std::make_shared<Profile>();
    profiler->read_into(*profile);
    profiler->clear();
    report.profile = profile;
  }
  if (summary.failure) {
    const simt::DeviceGuard guard(state_->device);
    const Failure failure = std::exchange(summary.failure, {});
    throw_if_failed(failure, get_layout(), find_waiting_counter(failure, state_->dependencies, state_->get_stream()));
  }

  report.stopped = summary.stopped;
  report.phases = resources.get_program().has_phases ? std::uint64_t{summary.last_phase} + 1 : 1;
  report.rounds = summary.rounds;
  report.peak_bytes = summary.peak_segments * get_layout().segment_bytes;
  report.registers = resources.get_kernel().registers;
  report.spill_bytes = resources.get_kernel().local_bytes;
  report.occupancy = get_layout().occupancy;
  return report;
}

EVENER_HOST_API void Engine::cancel() {
  const simt::DeviceGuard guard(state_->device);
  state_->clear_storage();
  simt::synchronize_stream(state_->get_stream());
}

EVENER_HOST_API Report Engine::run() {
  const simt::TraceRange range("evener: run");
  const Options& options = get_options();
  const std::optional<Duration> budget =
      options.watcher ? std::min(options.slice.value_or(Duration::max()), WatcherCaller::interval) : options.slice;

  begin(RunKind::foreground);
  WatcherCaller& watcher_caller = state_->watcher_caller.emplace(options.watcher);
  PauseReason pause = PauseReason::requested;
  while (pause != PauseReason::none && watcher_caller.call_between_slices(state_->report)) {
    launch_slice(budget);
    pause = await_slice();
  }
  if (watcher_caller.get_error()) {
    get_summary().failure = {};
    cancel();
    std::rethrow_exception(watcher_caller.get_error());
  }
  return finish();
}

EVENER_HOST_API std::shared_ptr<const SnapshotData> Engine::take_snapshot() {
  const ProgramDescriptor& program = state_->resources.get_program();
  if (program.make_policy_store != nullptr)
    throw_error<Unsupported>({"a run cannot be recorded under a policy with a Store of its own"});

  const simt::TraceRange range("evener: record");
  const simt::DeviceGuard guard(state_->device);
  const DependenciesRef& dependencies = state_->dependencies;
  const std::size_t segments = get_layout().segments;
  auto snapshot =
      std::make_shared<SnapshotData>(SnapshotData{{program,
                                                   get_layout().grid,
                                                   {segments, segments, segments, get_layout().segment_bytes},
                                                   get_placement(get_options())},
                                                  simt::allocate(dependencies.bytes(), get_options().allocator),
                                                  state_->report});
  simt::start_copy(snapshot->dependency_counters.get(), dependencies.counters, dependencies.bytes(),
                   state_->get_stream());
  snapshot->storage.copy_from(state_->resources.get_storage());
  return snapshot;
}

EVENER_HOST_API void Engine::restore_snapshot(const SnapshotData& snapshot) {
  const simt::DeviceGuard guard(state_->device);
  const DependenciesRef& dependencies = state_->dependencies;
  simt::start_copy(dependencies.counters, snapshot.dependency_counters.get(), dependencies.bytes(),
                   state_->get_stream());
  state_->resources.get_storage().copy_from(snapshot.storage);
  state_->report = snapshot.partial_report;
  state_->needs_reset = true;
}

}  // namespace evener::detail
