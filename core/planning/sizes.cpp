#include "core/planning/sizes.h"

#include "core/model/values.h"
#include "core/planning/paths.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

// Each end registers a send and a receive buffer, and the device pins its queues beside them.
Bytes largestUnder(Bytes memlock) {
    const auto forQueues = std::min<std::uint64_t>(memlock.count / 4, 1U << 20U);
    const auto pages = (memlock.count - forQueues) / 2 / 4096;
    return {pages > 1 ? (pages - 1) * 4096 : 0};
}

void limitSizes(Step& step, End& end, Bytes largest, FailureKind kind, const std::string& limit,
                const std::string& nextStep) {
    if (step.sizes.back() <= largest) return;
    if (step.settings.has(key::sizes) || largest.count == 0)
        refuse(kind, end.node,
               fmt::format("Messages of {} do not fit {}.", formatBytes(step.sizes.back()), limit), nextStep);
    std::erase_if(step.sizes, [&](Bytes size) { return size > largest; });
    if (step.sizes.empty()) step.sizes = {largest};
    end.reasons[kind == FailureKind::Memlock ? "memlock" : "sizes"] =
        fmt::format("the sweep ends at {} because of {}", formatBytes(step.sizes.back()), limit);
}

void limitVerbsSizes(Step& step, End& end, const Inventory& node) {
    if (step.settings[key::qp] == "ud") {
        const Bytes mtu{static_cast<std::uint64_t>(step.mtu)};
        limitSizes(step, end, mtu, FailureKind::Usage,
                   fmt::format("UD's limit of one MTU, {}", formatBytes(mtu)),
                   "Use smaller --sizes, or --qp rc.");
    }
    if (const auto largest = node.port(end.device, end.port)->maxMessage)
        limitSizes(step, end, *largest, FailureKind::Usage,
                   fmt::format("the port's largest message, {}", formatBytes(*largest)),
                   "Use smaller --sizes.");
    if (node.memlock)
        limitSizes(step, end, largestUnder(*node.memlock), FailureKind::Memlock,
                   fmt::format("the locked-memory limit of {}", formatBytes(*node.memlock)),
                   "Set memlock to unlimited in /etc/security/limits.conf, or use smaller --sizes.");
}

} // namespace

void chooseSizes(Step& step, const std::vector<const Inventory*>& nodes, bool oneSize) {
    const auto& test = *findTest(step.test);
    const auto usual = test.isCollective() ? "1..1M" : !oneSize ? "1..4M" : step.isLatency() ? "8" : "1M";
    step.sizes = valueOrThrow(parseSizes(step.settings.has(key::sizes) ? step.settings[key::sizes] : usual));
    const auto keepOnly = [&](auto fits, const char* rule) {
        if (std::erase_if(step.sizes, [&](Bytes size) { return !fits(size.count); }) != 0)
            step.ends.front().reasons["sizes"] = rule;
        if (step.sizes.empty())
            refuse(FailureKind::Usage, "", fmt::format("{} has none of these sizes: {}.", step.test, rule),
                   "Change --sizes.");
    };
    if (test.operation == Operation::Barrier) step.sizes = {Bytes{0}};
    if (test.operation == Operation::Atomic)
        keepOnly([](auto size) { return size == 8; }, "an atomic operation is 8 B");
    if (test.operation == Operation::Allreduce)
        keepOnly([](auto size) { return size % 4 == 0; }, "it sums floats of 4 B");
    if (test.family == Family::Verbs)
        for (std::size_t i = 0; i < nodes.size(); ++i) limitVerbsSizes(step, step.ends[i], *nodes[i]);
}

} // namespace rdmascope
