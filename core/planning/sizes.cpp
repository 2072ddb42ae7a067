#include "core/planning/sizes.h"

#include "core/model/values.h"

#include <fmt/format.h>

namespace rdmascope {
namespace {

std::string usualSizes(const Step& step, bool oneSize) {
    if (step.spec()->isCollective()) return "1..1M";
    if (!oneSize) return "1..4M";
    return step.isLatency() ? "8" : "1M";
}

void keepOnly(Step& step, bool (*fits)(Bytes), const char* rule) {
    if (std::erase_if(step.sizes, [&](Bytes size) { return !fits(size); }) != 0)
        step.ends.front().explain(key::sizes, rule);
    if (step.sizes.empty())
        refuse(FailureKind::Usage, "", fmt::format("{} has none of these sizes: {}.", step.test, rule),
               "Change --sizes.");
}

bool fitsAnAtomic(Bytes size) {
    return size.count == 8;
}

bool holdsWholeFloats(Bytes size) {
    return size.count % 4 == 0;
}

} // namespace

void chooseSizes(Step& step, bool oneSize) {
    const auto& test = *step.spec();
    const auto sizes = step.settings.has(key::sizes) ? step.settings[key::sizes] : usualSizes(step, oneSize);
    step.sizes = valueOrThrow(parseSizes(sizes));
    if (!test.hasSizes()) step.sizes = {Bytes{0}};
    if (test.operation == Operation::Atomic) keepOnly(step, fitsAnAtomic, "an atomic operation is 8 B");
    if (test.operation == Operation::Allreduce) keepOnly(step, holdsWholeFloats, "it sums floats of 4 B");
}

} // namespace rdmascope
