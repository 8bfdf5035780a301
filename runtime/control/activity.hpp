// Tells a host that monitors the run which stack's tasks each warp is running.
//
// The store costs a few percent of a short dispatch. So a warp repeats it only when the stack changes, after a wait and
// with each poll of the control flags, and reports that it is idle only once a wait is long.
#pragma once

#include <evener/runtime/scheduler/device_layout.hpp>

namespace evener::detail {

// Any lane may call this. `layout` is the DeviceLayout or a faster copy, and `stack` is no_stack for an idle warp.
template <Program ProgramT>
EVENER_INLINE void store_activity(const DeviceLayout<ProgramT>& layout, unsigned stack) {
  if (is_resident<ProgramT> || layout.slice.activities == nullptr || !simt::is_leader()) return;
  layout.slice.activities[simt::block() * simt::max_warps + simt::warp()].store(
      stack != no_stack ? WorkerActivity::from_dispatch(stack).word : 0);
}

template <Program ProgramT>
EVENER_INLINE void publish_idle() {
  store_activity(get_device_layout<ProgramT>(), no_stack);
}

}  // namespace evener::detail
