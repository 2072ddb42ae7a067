// The defaults that follow from a plan's pairs and variants.
#pragma once

#include "core/model/pairs.h"

namespace rdmascope {

// Whether the defaults are those for many pairs: one size and a short time.
bool hasManyPairs(const Variant& variant);

// How often each series starts on a fresh connection.
int roundsOf(const Plan& plan);

} // namespace rdmascope
