// The program of docs/policies.md.
#include <evener/policies.hpp>
#include <iostream>

#include "../apps/queens/program.hpp"

namespace policy = evener::policy;
using Whippletree = evener::Scheduled<Queens, policy::Combiner<>, policy::RoundRobin>;

int main() {
  evener::Runtime<Whippletree> runtime({.stats = true});
  const auto [solutions, report] = runtime.run({Queens{8}, {.fill_threshold = 0.5F}}, Queens::Place{});
  std::cout << solutions << " solutions\n" << *report.profile;
}
