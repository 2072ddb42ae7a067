// A verbs step's parameters, with the defaults that depend on the test.
#pragma once

#include "core/model/step.h"
#include "core/wire/parameters.h"

namespace rdmascope {

VerbsParameters verbsParameters(const Step& step);

int verbsWindow(const Settings& settings); // messages in flight on each queue pair

std::string_view titleOf(QpType qp); // "RC"

} // namespace rdmascope
