// Choosing CPUs for ends that run at the same time. Pure; refusals are thrown as Error.
#pragma once

#include "core/model/step.h"
#include "core/model/values.h"

#include <set>

namespace rdmascope {

class CpuPool {
public:
    // Where many nodes are one machine, pairs with different offsets get different CPUs, and can run at once.
    explicit CpuPool(std::size_t offset = 0) : m_offset(offset) {}

    // Gives each end one CPU for each of its processes. Where a machine has too few, the ends that were not
    // told a number stay unbound and sleep or yield, since two that spin on one CPU measure the scheduler.
    void bind(Step& step, const NodeViews& nodes);

private:
    std::vector<int> take(End& end, const Inventory& node, bool far, std::size_t count);

    std::size_t m_offset;
    std::map<std::string, std::set<int>> m_taken; // by boot id
};

CpuChoice cpuChoiceOf(const Settings& settings);
std::size_t allowedCpuCount(const Inventory& node);

} // namespace rdmascope
