#pragma once

#include <evener/runtime/requests/warp_request_state.hpp>
#include <evener/runtime/scheduler/internal_tasks.hpp>

namespace evener::detail {

// Returns the slot of the request to which a stored task of a service belongs.
template <Program ProgramT, class ProcedureT>
EVENER_INLINE unsigned get_request_slot(const PackedTask<ProcedureT>& item) {
  if constexpr (is_range_task<ProcedureT>) {
    const ProcedureT range = item.get_task();
    unsigned slot = no_request;  // NOLINT(misc-const-correctness): not in every program
    visit<typename ProgramT::Procedures>(range.procedure, [&]<class Member>(std::type_identity<Member>) {
      if constexpr (IndexedProcedure<Member>) slot = simt::from_words<Member>(range.source.data()).slot;
    });
    return slot;
  } else if constexpr (Continuation<ProcedureT>) {
    return item.slot;
  } else if constexpr (runs_in_place<ProcedureT>) {
    return reinterpret_cast<const ProcedureT&>(item).slot;
  } else {
    return item.get_task().slot;
  }
}

}  // namespace evener::detail
