#pragma once

#include <evener/runtime/buffer.hpp>
#include <evener/runtime/runtime.hpp>
#include <evener/runtime/service/future.hpp>
#include <evener/runtime/service/service_program.hpp>
#include <thread>

namespace evener {

struct ServiceOptions {
  Options runtime{};
  std::size_t capacity = 65'536;  // open requests of each priority; a power of two
};

// Any thread may call any member. Destroying it waits for the requests that are open.
template <Program ProgramT>
class Service {
  static constexpr bool is_valid =
      detail::check_program<ProgramT>(typename ProgramT::Procedures()) && detail::check_service<ProgramT>();

 public:
  explicit Service(const ProgramT& program, const ServiceOptions& options = {})
      : engine_(make_engine_options(options.runtime)),
        request_table_(
            std::make_shared<detail::RequestTable<ProgramT>>(options.capacity, engine_.get_options().stream)),
        consumers_(request_table_->make_consumers(), get_placement(engine_.get_options())),
        request_states_(request_table_->get_slot_count(), get_placement(engine_.get_options())),
        open_count_(1, get_placement(engine_.get_options())) {
    const ServiceProgram service_program{program,
                                         {{request_states_.data(), request_table_->get_completion_records(),
                                           open_count_.data(), static_cast<unsigned>(options.capacity)},
                                          consumers_.data()}};
    engine_.size_scratch(service_program);
    engine_.set_argument(service_program, {});
    engine_.begin(detail::RunKind::service);
    relaunch_thread_ = std::thread([this] { relaunch_slices(); });
  }

  Service(const Service&) = delete;
  Service& operator=(const Service&) = delete;

  ~Service() {
    request_table_->close();
    relaunch_thread_.join();
  }

  // Returns nothing if there are as many open requests of this urgency as the capacity.
  template <Procedure ProcedureT>
  [[nodiscard]] std::optional<Future<ProgramT>> try_submit(const ProcedureT& task,
                                                           Urgency urgency = Urgency::background) {
    std::optional<Future<ProgramT>> future;
    submit_available(std::span(&task, 1), urgency,
                     [&](auto state) { future.emplace(request_table_, std::move(state)); });
    return future;
  }

  // These two wait for a free slot instead.
  template <Procedure ProcedureT>
  Future<ProgramT> submit(const ProcedureT& task, Urgency urgency = Urgency::background) {
    std::optional<Future<ProgramT>> future;
    detail::poll_until([&] { return (future = try_submit(task, urgency)).has_value(); });
    return std::move(future).value();  // NOLINT(bugprone-unchecked-optional-access)
  }

  template <HostTasks Tasks>
  std::vector<Future<ProgramT>> submit(const Tasks& tasks, Urgency urgency = Urgency::background) {
    const std::span<const typename decltype(std::span(tasks))::value_type> all(tasks);
    std::vector<Future<ProgramT>> futures;
    futures.reserve(all.size());
    while (futures.size() != all.size()) {
      detail::poll_until([&] {
        const auto batch = all.subspan(futures.size(), std::min(all.size() - futures.size(), max_batch_size));
        return submit_available(batch, urgency,
                                [&](auto state) { futures.emplace_back(request_table_, std::move(state)); }) != 0;
      });
    }
    return futures;
  }

 private:
  using ServiceProgram = detail::ServiceProgram<ProgramT>;

  static constexpr std::size_t max_batch_size = 256;  // submitted under one lock, so that other threads are not starved

  Options make_engine_options(Options options) const {
    // The longest that another kernel waits for the GPU. If it were shorter, more requests would meet a relaunch.
    constexpr std::chrono::microseconds default_slice{simt::on_gpu ? 1500 : 50'000};
    if (options.stream == nullptr) options.stream = stream_.get();
    if (!options.slice) options.slice = default_slice;
    for (NamedStackSize& named : options.stacks) rename_stack(named, typename ProgramT::Procedures());
    if (!detail::has_indexed_procedure(typename ProgramT::Procedures()))
      options.stacks.push_back({detail::range_stack_name, StackSize::items(0)});
    return options;
  }

  // Makes `named` refer to the wrapper of its procedure. The planner rejects a name that is left unchanged.
  template <class... Members>
  static void rename_stack(NamedStackSize& named, TypeList<Members...>) {
    const std::string_view name = named.procedure;
    ((named = name == get_type_name<Members>() ? stack_of<detail::RequestTask<ProgramT, Members>>(named.size) : named),
     ...);
  }

  template <class ProcedureT, class Accept>
  std::size_t submit_available(std::span<const ProcedureT> tasks, Urgency urgency, Accept accept) {
    if constexpr (is_valid && detail::check_spawn<ProcedureT, ProgramT, false>())
      return request_table_->submit(tasks, urgency, accept);
    return 0;
  }

  // One run, which pauses at the end of each slice. Submitted requests then wait for the next slice.
  void relaunch_slices() noexcept {
    constexpr std::chrono::milliseconds idle_timeout{50};  // after which the kernel is not relaunched until a request
    const simt::RelaxedCaptureMode capture_mode;
    try {
      while (request_table_->wait_for_requests(idle_timeout)) {
        engine_.relaunch_slice(engine_.get_options().slice);
        if (engine_.await_slice() == detail::PauseReason::none)
          engine_.finish();  // only a failure ends it, so this throws
      }
    } catch (...) {
      request_table_->fail_all_requests(std::current_exception());
    }
  }

  simt::NonBlockingStream stream_;
  detail::TypedEngine<ServiceProgram> engine_;
  std::shared_ptr<detail::RequestTable<ProgramT>> request_table_;
  Buffer<detail::RequestConsumer<ProgramT>> consumers_;
  Buffer<detail::RequestState<detail::partial_result_of<ProgramT>>> request_states_;
  Buffer<simt::GlobalAtomic<unsigned>> open_count_;
  std::thread relaunch_thread_;
};

}  // namespace evener
