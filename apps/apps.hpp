// The entry points of the apps, for the command line and the benchmarks. Each is defined in NAME/run.cu, which is
// compiled once for each back end. This header includes no scheduler code.
#pragma once

#include <evener/runtime/layout.hpp>
#include <evener/runtime/options.hpp>
#include <evener/runtime/report.hpp>

#include "graph/graph.hpp"
#include "knapsack/knapsack_problem.hpp"
#include "reyes/scene.hpp"
#include "text/lines.hpp"
#include "trisolve/triangular_system.hpp"
#include "uts/uts_shape.hpp"
#include "variants/variant_registry.hpp"
#include "wordcount/word_counts.hpp"

namespace apps {

struct Settings {
  evener::Options runtime_options{};
  unsigned repeat_count = 1;
  bool has_warmup_run = false;  // an initial run that is not timed
  std::string technique{default_technique}, policy{default_policy};
};

struct Measurement {
  std::uint64_t result = 0;
  evener::Report report;  // from the run with the median time; the profile is from the last run
  evener::Layout layout;
  double min_ms = 0, max_ms = 0;
  std::vector<std::pair<std::string, std::int64_t>> details{};  // additional results, by name
};

// `pixels` holds the iteration count at which each point escaped, or `max_iterations` if it did not. Row-major.
struct DwellImage {
  unsigned size = 0;
  unsigned max_iterations = 0;
  std::vector<std::uint32_t> pixels{};
};

bool is_gpu_backend();
std::string get_device_name();
std::size_t get_free_device_bytes();

Measurement run_chain(const Settings& settings, std::uint32_t length);
Measurement run_tree(const Settings& settings, unsigned depth);
Measurement run_mixed(const Settings& settings, std::uint32_t root_count);
Measurement run_uts(const Settings& settings, const UtsShape& shape);
Measurement run_queens(const Settings& settings, unsigned n);

Measurement run_fib(const Settings& settings, unsigned n);
Measurement run_wavefront(const Settings& settings, unsigned side);

enum class SearchOrder : std::uint8_t { best_first, newest_first };
Measurement run_knapsack(const Settings& settings, const KnapsackProblem& problem, SearchOrder order);

// The result is the number of events. The inversion statistics are from the last run.
Measurement run_inversion(const Settings& settings, unsigned series_count);

// Sorts `lines.records`. The result is the record count. If `verify` is set, the host checks the order after each run.
Measurement run_sort(const Settings& settings, Lines& lines, bool verify);

// The result is the checksum of `counts`.
Measurement run_wordcount(const Settings& settings, const std::string& text, WordCounts& counts);

// The result is the bit pattern of the sum, so all runs must agree exactly.
Measurement run_reduce(const Settings& settings, std::uint64_t count);
void write_terms(float* terms, std::uint64_t count);  // `terms` points to device memory

// The result is the checksum of `distances`. The count of repeated visits is from the last run.
Measurement run_search(const Settings& settings, const Graph& graph, Lengths& distances);

// The result is a hash of `solution.x`.
Measurement run_trisolve(const Settings& settings, const TriangularSystem& system, TriangularSolution& solution);

// The result is a hash of `image`, or 0 if the image is not deterministic.
Measurement run_reyes(const Settings& settings, const reyes::Scene& scene, reyes::Image& image);

// Fills `pixels`, unless it is null, in the format of DwellImage. The result is the number of pixels that were
// iterated.
Measurement run_mandelbrot(const Settings& settings, unsigned size, unsigned max_iterations,
                           std::vector<std::uint32_t>* pixels);

}  // namespace apps
