#include "../../examples/stealing.hpp"
#include "variant.hpp"

const bool stealing = apps::add_policy<apps::AllJobs, example::Stealing>("stealing", "a deque for each block");
