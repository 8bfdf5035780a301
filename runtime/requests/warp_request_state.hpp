#pragma once

#include <evener/procedures/traits.hpp>

namespace evener::detail {

inline constexpr unsigned no_request = ~0U;

// What one warp of a service knows about the requests that it works on. Lives in shared memory, zero-initialized.
struct WarpRequestState {
  static constexpr std::uint8_t background_flag = 1, urgent_flag = 2;

  unsigned last_slot;          // The request that RequestAccumulator flushed last,
  unsigned last_warp_count;    // and how many warps had cached it then.
  unsigned sampled_slot;       // `last_slot` at the previous control poll.
  unsigned consecutive_polls;  // For how many further polls it has been the same.
  unsigned quantum_polls;      // Once there are more, that request is suspended.
  // The flags of the requests that may have tasks on the runnable stacks, and on the suspended ones.
  std::uint8_t runnable_flags, suspended_flags;
};

// The request to which a running task belongs.
struct RequestView {
  unsigned slot;
  bool is_dropped;  // it has failed, or was cancelled
};

// What one thread of a task has done to its request.
struct RequestUpdate {
  std::uint64_t reference_count = 0;  // that it has created
  bool has_failed = false;
};

}  // namespace evener::detail
