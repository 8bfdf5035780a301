#include "cusparse_solver.cuh"
#include "gpu/timing.cuh"
#include "workloads.hpp"

namespace bench {
namespace {

constexpr unsigned no_row = ~0U;

// Every bit of x is set before the launch, so a value is its own flag. The grid must be resident.
__global__ void solve_by_spinning(const TriangularSolve system, const unsigned* padded_rows, unsigned position_count) {
  for (unsigned position = blockIdx.x * blockDim.x + threadIdx.x; position < position_count;
       position += gridDim.x * blockDim.x) {
    if (const unsigned row = padded_rows[position]; row != no_row) {
      const double diagonal = system.diagonal[row];
      double sum = system.rhs[row];
      for (unsigned entry = system.offsets[row], end = system.offsets[row + 1]; entry < end; ++entry) {
        const double coefficient = system.values[entry];
        const evener::AtomicRef operand(system.x[system.columns[entry]]);
        double value = operand.load();
        while (__double_as_longlong(value) == -1) value = operand.load();
        sum -= coefficient * value;
      }
      evener::AtomicRef(system.x[row]).store(sum / diagonal);
    }
    __syncwarp();
  }
}

// Returns the rows by level, with each level padded to whole warps.
std::vector<unsigned> order_rows_by_level(const apps::TriangularSystem& system) {
  std::vector<unsigned> levels(system.get_row_count()), padded_rows;
  std::vector<std::vector<unsigned>> level_rows;
  for (unsigned row = 0; row < levels.size(); ++row) {
    for (unsigned entry = system.offsets[row]; entry < system.offsets[row + 1]; ++entry)
      levels[row] = std::max(levels[row], levels[system.columns[entry]] + 1);
    if (levels[row] == level_rows.size()) level_rows.emplace_back();
    level_rows[levels[row]].push_back(row);
  }
  for (const std::vector<unsigned>& rows : level_rows) {
    padded_rows.insert(padded_rows.end(), rows.begin(), rows.end());
    padded_rows.resize(evener::round_up<std::size_t>(padded_rows.size(), 32), no_row);
  }
  return padded_rows;
}

template <class Solve>
Timing time_solve(const SystemDataset& dataset, const apps::DeviceSystem& device, unsigned repeat_count, Solve solve) {
  return time_and_check(
      repeat_count, [&](std::uint64_t*) { solve(); },
      [&](std::uint64_t) { return dataset.check_solution(device.take_solution()); });
}

Timing time_spinning_kernel(const SystemDataset& dataset, unsigned repeat_count) {
  const apps::DeviceSystem device(dataset.system.get());
  const evener::Buffer<unsigned> padded_rows(order_rows_by_level(dataset.system.get()));
  const unsigned block_count = evener::simt::get_device_info().multiprocessors;
  return time_solve(dataset, device, repeat_count, [&] {
    cudaMemsetAsync(device.get_program().x, 0xff, device.get_graph().vertex_count * sizeof(double));
    solve_by_spinning<<<block_count, block_threads>>>(device.get_program(), padded_rows.data(),
                                                      static_cast<unsigned>(padded_rows.size()));
  });
}

Timing time_cusparse(const SystemDataset& dataset, bool includes_analysis, unsigned repeat_count) {
  const apps::DeviceSystem device(dataset.system.get());
  CusparseSolver solver(dataset.system.get(), device);
  solver.analyze();
  return time_solve(dataset, device, repeat_count, [&] {
    if (includes_analysis) solver.analyze();
    solver.solve();
  });
}

}  // namespace

std::vector<Workload> make_trisolve_bench_workloads() {
  using enum apps::MatrixShape;
  std::vector<Workload> workloads;
  for (const SystemDataset& dataset : {SystemDataset("grid2d", grid2d, 1024), SystemDataset("grid3d", grid3d, 128),
                                       SystemDataset("band", band, 2048), SystemDataset("band", band, 65'536)}) {
    workloads.push_back(attach_baselines(make_trisolve_workload(dataset, false),
                                         {{"a spinning kernel", std::bind_front(time_spinning_kernel, dataset)},
                                          {"cuSPARSE", std::bind_front(time_cusparse, dataset, false)}}));
    workloads.push_back(attach_baselines(make_trisolve_workload(dataset, true),
                                         {{"cuSPARSE", std::bind_front(time_cusparse, dataset, true)}}));
  }
  return workloads;
}

}  // namespace bench
