// Safe to include from any C++ file.
#pragma once

#include <cstdint>

namespace evener {

// What a stack holds. Each procedure has a stack of one of the first two roles. The runtime adds the others as a
// program needs them.
enum class StackRole : std::uint8_t {
  tasks,
  continuations,
  ranges,           // RangeTask
  frame_releases,   // FrameReleaseTask
  readmissions,     // ReadmitTask
  next_generation,  // deferred until the older tasks of an oldest-first program have run
  next_phase,
  next_round,
  distant_round,  // with a cost so high that rounds do not examine them yet
  suspended       // while a warp of a service runs other requests
};

}  // namespace evener
