// Turns the reason for which a run stopped into an exception.
#pragma once

#include <evener/procedures/stop_info.hpp>
#include <evener/runtime/layout.hpp>
#include <evener/runtime/report.hpp>

namespace evener::detail {

[[gnu::cold]] inline void throw_if_failed(const Failure& failure, const Layout& layout,
                                          std::optional<unsigned> waiting_counter = {}) {
  const StopInfo stop = failure.stop_info;
  const auto throw_program_error = [&](std::string_view prefix, std::string_view suffix) {
    throw_error<ProgramError>({prefix, layout.stacks[stop.stack].procedure, suffix});
  };
  const auto throw_index_error = [&](std::string_view prefix, std::string_view infix, std::string_view suffix) {
    const auto index = static_cast<unsigned>(stop.code);
    throw_error<ProgramError>(
        {prefix, index, index == UINT32_MAX ? " or higher" : "", infix, layout.stacks[stop.stack].procedure, suffix});
  };
  const auto throw_counter_error = [&](std::string_view suffix) { throw_index_error("counter ", " for ", suffix); };

  switch (stop.reason) {
    case StopReason::none:
    case StopReason::stopped:
      return;
    case StopReason::pool_exhausted:
      throw_error<PoolExhausted>(
          {"the pool of ", layout.segments * layout.segment_bytes, " bytes ran out while storing tasks of ",
           layout.stacks[stop.stack].procedure,
           ": check that the recursion ends, use spawn_each for large fan-outs, or raise ",
           layout.segments < layout.max_segments ? "pool_bytes, since it could not grow in time" : "its limit"});
    case StopReason::join_capacity_exceeded:
      return throw_program_error("a join for ", " got more children than its capacity, which is at most 2^30");
    case StopReason::join_children_missing:
      return throw_program_error("a join for ",
                                 " got fewer children from a thread than the child_count that it passed to "
                                 "open_join_together");
    case StopReason::result_missing:
      return throw_program_error("a task of ",
                                 " ended with no result for its join: it must give one, or pass its join slot on to a "
                                 "task that Returns one");
    case StopReason::result_duplicated:
      return throw_program_error("a task of ",
                                 " has several results for its join: one thread may give one, or pass its join slot on "
                                 "to one task that Returns one");
    case StopReason::result_not_representable:
      throw_error<ProgramError>({"a task of ", layout.stacks[stop.stack].procedure, " gave a value of type ",
                                 layout.stacks[stop.stack].returns_type,
                                 " outside a join, which the run's result, of type ", layout.result_type,
                                 ", cannot hold"});
    case StopReason::thread_returned_early:
      return throw_program_error("a thread of a task of ",
                                 " returned while the others called sync(), broadcast(), reduce() or a scan: every "
                                 "thread of the task must make each of those calls");
    case StopReason::counter_out_of_range:
      return throw_counter_error(" is past the end of the program's dependencies");
    case StopReason::excess_signal:
      return throw_counter_error(" got more signals than it needs");
    case StopReason::invalid_expect:
      return throw_counter_error(" was told twice how many signals it needs, or told more than 2^30");
    case StopReason::unresolved_dependencies:
      throw_error<ProgramError>({"the run ended with ", failure.count, failure.count == 1 ? " task" : " tasks",
                                 " still waiting",
                                 waiting_counter ? join_message({", the first on counter ", *waiting_counter}) : "",
                                 ": the dependencies have a cycle, or a signal or an expect is missing"});
    case StopReason::invalid_wait:
      return throw_index_error("wait_for(", ") in a task of ",
                               ": that index does not come before the task's own in the ordered range");
    case StopReason::value_missing:
      return throw_index_error("wait_for(", ") in a task of ", ": the task of that index ended without publishing");
    case StopReason::value_duplicated:
      return throw_index_error("index ", " of ", " published more than once: one thread may publish one value");
    case StopReason::range_restarted:
      return throw_program_error("the ordered range of ", " was started again before all of its tasks had ended");
    case StopReason::output_not_declared:
      return throw_program_error("a task of ", " appended to an output that is in no Outputs list");
    case StopReason::output_overflow:
      throw OutputFull(join_message({"the output ", layout.outputs[stop.stack], " holds ", failure.capacity,
                                     " records, but ", failure.count, " were appended"}),
                       failure.count);
    case StopReason::heap_exhausted:
      throw_error<HeapExhausted>({"a heap could not allocate a block for a task of ",
                                  layout.stacks[stop.stack].procedure,
                                  ": check that blocks are freed, or make the heap larger"});
    case StopReason::invalid_free:
      return throw_program_error("a task of ", " freed a block twice, or one that did not come from that heap");
    case StopReason::task_failed:
      throw TaskFailed(layout.stacks[stop.stack].procedure, stop.code);
    case StopReason::launch_failed:
      throw_error<DeviceError>(
          {"launching ", layout.stacks[stop.stack].procedure, " from the device failed with CUDA error ", stop.code});
    case StopReason::invalid_task_count:
      throw_error<InvalidArgument>(
          {"the count in device memory is negative, or more than the 2^40 tasks that a run can start from"});
  }
}

}  // namespace evener::detail
