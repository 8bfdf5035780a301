// shared-libraries.sh builds this as a shared library, and loads two copies of it.
#include <evener/evener.hpp>

#include "tree/program.hpp"

extern "C" std::uint64_t sum_leaves(unsigned first_leaf) {
  return evener::Runtime<Tree>().run({first_leaf}, Tree::Node{1}).result;
}
