// evener-model DIRECTORY...: runs the scenarios, and then mutation-tests them. They must reach every acquire and
// release in those directories. Each of those is then weakened in turn, and some scenario must fail as a result.
#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <fstream>
#include <iostream>
#include <iterator>
#include <ranges>
#include <regex>
#include <utility>

#include "checker.hpp"
#include "scenarios.hpp"

namespace {

using model::Order;
using model::Scenario;
using model::Site;

struct Schedule {
  const Scenario* scenario;
  std::uint64_t seed;
};

struct SiteCoverage {
  Site site;
  std::vector<Schedule> schedules;
};

std::string run_schedule(const Schedule& schedule) {
  model::get_session().reached_sites.clear();
  try {
    return schedule.scenario->run(schedule.seed);
  } catch (const evener::Error& error) {
    return error.what();
  }
}

// Adds the sites that the scenario reaches to `coverage`, and returns whether all schedules passed.
bool explore_scenario(const Scenario& scenario, std::vector<SiteCoverage>& coverage) {
  for (std::uint64_t seed = 0; seed < scenario.schedule_count; ++seed) {
    if (const std::string failure = run_schedule({&scenario, seed}); !failure.empty()) {
      model::get_session().prints_history = true;
      run_schedule({&scenario, seed});
      std::cout << std::format("FAILED: {}, with seed {}: {}\n", scenario.name, seed, failure);
      return false;
    }
    for (const Site& site : model::get_session().reached_sites) {
      auto entry = std::ranges::find(coverage, site, &SiteCoverage::site);
      if (entry == coverage.end()) entry = coverage.insert(entry, {site, {}});
      entry->schedules.emplace_back(&scenario, seed);
    }
  }
  std::cout << std::format("{}: {} schedules pass\n", scenario.name, scenario.schedule_count);
  return true;
}

unsigned count_unreached(const std::filesystem::path& header, const std::vector<SiteCoverage>& coverage) {
  static const std::regex ordered_operation(
      R"((load|store|exchange|fetch_\w+|add|subtract|\w+_bits)<(simt::)?Order::(acq|release)|::\w+_fence\(\))");
  std::ifstream stream(header);
  unsigned line_number = 1, unreached_count = 0;
  for (std::string line; std::getline(stream, line); ++line_number) {
    const auto is_at_line = [&](const SiteCoverage& site_coverage) {
      return site_coverage.site.line == line_number && std::filesystem::equivalent(site_coverage.site.file, header);
    };
    if (!std::regex_search(line, ordered_operation) || std::ranges::any_of(coverage, is_at_line)) continue;
    std::cout << std::format("{}:{}: FAILED: no scenario reaches this line\n", header.string(), line_number);
    ++unreached_count;
  }
  return unreached_count;
}

std::vector<Order> get_weaker_orders(Order order) {
  if (order == Order::acq_rel) return {Order::acquire, Order::release};
  return {Order::relaxed};
}

bool is_weakening_detected(const SiteCoverage& site_coverage, Order weaker) {
  constexpr std::array names{"relaxed", "acquire", "release", "acq_rel"};
  const auto& [file, line, order] = site_coverage.site;
  std::cout << std::format("{}:{}, {} as {}: ", file.substr(file.rfind("evener/")), line,
                           names.at(std::to_underlying(order)), names.at(std::to_underlying(weaker)));
  model::get_session().weakening = {site_coverage.site, weaker};
  // A rare failure needs more schedules. Seeds that differ by `seed_period` select the same sizes.
  constexpr unsigned max_passes = 30, seed_period = 4800;
  for (const auto& [pass, first] :
       std::views::cartesian_product(std::views::iota(0U, max_passes), site_coverage.schedules)) {
    const Schedule schedule{first.scenario, first.seed + pass * seed_period};
    if (const std::string failure = run_schedule(schedule); !failure.empty()) {
      std::cout << std::format("{}, seed {}: {}\n", schedule.scenario->name, schedule.seed, failure);
      return true;
    }
  }
  std::cout << "FAILED: no scenario needs this order\n";
  return false;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<Scenario> scenarios = model::get_queue_scenarios();
  std::ranges::move(model::get_runtime_scenarios(), std::back_inserter(scenarios));
  std::vector<SiteCoverage> coverage;
  if (!std::ranges::all_of(scenarios, [&](const Scenario& scenario) { return explore_scenario(scenario, coverage); }))
    return 1;

  std::erase_if(coverage,
                [](const SiteCoverage& site_coverage) { return !site_coverage.site.file.contains("include/evener/"); });
  std::ranges::sort(coverage, {}, [](const SiteCoverage& site_coverage) {
    return std::pair(site_coverage.site.file, site_coverage.site.line);
  });
  unsigned failure_count = 0;
  for (const char* directory : std::span(argv + 1, argv + argc)) {
    for (const auto& entry : std::filesystem::recursive_directory_iterator(directory)) {
      if (entry.is_regular_file()) failure_count += count_unreached(entry.path(), coverage);
    }
  }
  for (SiteCoverage& site_coverage : coverage) {
    // The scenarios take turns, since often only one of those that reach a site needs its order.
    std::ranges::stable_sort(site_coverage.schedules, {}, &Schedule::seed);
    for (const Order weaker : get_weaker_orders(site_coverage.site.order))
      failure_count += is_weakening_detected(site_coverage, weaker) ? 0 : 1;
  }
  return failure_count == 0 && !coverage.empty() ? 0 : 1;
}
