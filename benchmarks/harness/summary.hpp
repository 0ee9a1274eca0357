#pragma once

#include <map>
#include <ostream>
#include <string>

#include "harness/suite.hpp"
#include "harness/worker.hpp"

namespace bench {

/// By the full name of each entry that ran.
using Outcomes = std::map<std::string, Outcome>;

/// Prints a line for each target whose case ran, and then every failure.
void print_summary(std::ostream& out, const Suite& suite, const Outcomes& outcomes);

}  // namespace bench
