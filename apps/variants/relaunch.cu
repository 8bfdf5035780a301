#include <evener/techniques/relaunch.hpp>

#include "variant.hpp"

const bool relaunch = apps::add_technique<apps::AllJobs, evener::Relaunch>(
    "relaunch", "the host launches a kernel for each procedure and wave");
