// A run's findings for the terminal.
#pragma once

#include "core/analysis/findings.h"

namespace rdmascope {

// A message that is part of `saidAbove` is not repeated.
std::string findingsText(const std::vector<Finding>& findings, std::string_view saidAbove = "");

// What passed, and what could not be checked.
std::string checksText(const Diagnosis& diagnosis);

} // namespace rdmascope
