// A comparison as tables and as JSON, for the terminal, the window and reports alike.
#pragma once

#include "core/compare/bisect.h"
#include "core/report/document.h"

namespace rdmascope {

block::Mark markOf(Verdict verdict);
block::Mark markOf(const Comparison& comparison); // by its worst verdict

// "median, half round trip", or "one way".
std::string describeFigures(const Comparison& comparison, const Pairing& pairing);

block::Table ratioTable(const Comparison& comparison, const Pairing& pairing, RateUnit unit = RateUnit::Bits);
block::Table ratioList(const Comparison& comparison, RateUnit unit); // every size of every test, of two sides
block::Table ratioOverview(const Comparison& comparison,
                           const std::vector<std::size_t>& pairings); // a column for each
// A row for each side, with each test's figure and ratio where it changed most. Empty where there are too
// many tests.
block::Table sideTable(const Comparison& comparison, RateUnit unit);
block::Table differenceTable(const Comparison& comparison);
block::Table trialTable(const BisectOutcome& outcome);

std::string comparisonJson(const Comparison& comparison);
std::string bisectJson(const BisectOutcome& outcome, const Comparison& comparison,
                       const std::vector<std::string>& runFiles);

} // namespace rdmascope
