#pragma once

#include <evener/procedures/dependencies.hpp>
#include <evener/procedures/traits.hpp>

namespace evener {

// Spawns `task` if counter `index` of the program's dependencies needs no signals. Run it for each counter. An indexed
// task receives the counter's number, as it does from signal().
template <Procedure Task>
struct StartReady {
  Task task;

  EVENER_DEVICE void run(auto& ctx, std::uint64_t index) const {
    const DependenciesRef& dependencies = ctx.program.dependencies;
    if (index >= dependencies.size || dependencies.initial_values[index] != detail::undeclared_counter_value) return;
    if constexpr (IndexedProcedure<Task>) {
      ctx.spawn_at(index, task);
    } else {
      ctx.spawn(task);
    }
  }
};

template <class Task>
StartReady(Task) -> StartReady<Task>;

}  // namespace evener
