#include <chrono>
#include <evener/procedures/splitmix64.hpp>

#include "device_system.hpp"
#include "measure.hpp"

apps::Measurement apps::run_trisolve(const Settings& settings, const TriangularSystem& system,
                                     TriangularSolution& solution) {
  using Clock = std::chrono::steady_clock;
  const DeviceSystem device(system);
  if (settings.has_warmup_run) const evener::Plan warmup_plan(device.get_graph());
  const auto start = Clock::now();
  const evener::Plan plan(device.get_graph());
  solution.analysis_ms = std::chrono::duration<double, std::milli>(Clock::now() - start).count();
  solution.level_count = plan.level_count();

  const evener::OrderedRange<double> rows(plan);
  return measure_program<TriangularSolve>(settings, [&](auto& runtime) {
    evener::Outcome<std::uint64_t> outcome{
        0, runtime.run(device.get_program(), evener::Ordered(rows.ref(), TriangularSolve::Row{})).report};
    solution.x = device.take_solution();
    for (const double value : solution.x)
      outcome.result = evener::splitmix64(outcome.result + std::bit_cast<std::uint64_t>(value));
    return outcome;
  });
}
