// The ready-made procedures, and the calls that run them from the host. docs/algorithms.md shows how to use them.
#pragma once

#include <evener/evener.hpp>
#include <evener/runtime/algorithms/for_each.hpp>
#include <evener/runtime/algorithms/make_dependencies.hpp>
#include <evener/runtime/algorithms/map_reduce.hpp>
#include <evener/runtime/algorithms/ordered_range.hpp>
#include <evener/runtime/algorithms/reduce.hpp>
#include <evener/runtime/algorithms/sort.hpp>
