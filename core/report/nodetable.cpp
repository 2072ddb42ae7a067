#include "core/report/nodetable.h"

#include <algorithm>

namespace rdmascope {

block::Mark markOf(Health health) {
    if (health == Health::Ok) return block::Mark::Good;
    return health == Health::Slow ? block::Mark::Warning : block::Mark::Bad;
}

block::Mark markOf(const Summary& summary) {
    if (summary.result == RunResult::Fail) return block::Mark::Bad;
    if (summary.result == RunResult::Pass) return block::Mark::Good;
    if (summary.mainFinding || summary.status == Status::Cancelled) return block::Mark::Warning;
    return block::Mark::Plain;
}

block::Table nodeTable(const Summary& summary, RateUnit unit) {
    auto nodes = summary.nodes;
    std::ranges::stable_sort(nodes, std::greater(), &NodeHealth::state);
    const auto rate = [&](std::optional<Rate> value) { return value ? formatRate(*value, unit) : ""; };
    block::Table table{.header = {"Node", "State", "Latency", "Sends", "Receives", "What is wrong"}};
    for (const auto& node : nodes) {
        table.add({node.name, std::string(nameOf(node.state)), node.latency ? formatTime(*node.latency) : "",
                   rate(node.sending), rate(node.receiving), node.fault ? describe(*node.fault, unit) : ""});
        table.rows.back().at(1).mark = markOf(node.state);
    }
    table.dropEmptyColumns();
    return table;
}

std::vector<std::pair<std::string, std::string>> nodeListsOf(const Summary& summary) {
    std::vector<std::pair<std::string, std::string>> lists;
    for (const bool good : {true, false})
        if (const auto nodes = summary.nodesThat(good); !nodes.empty())
            lists.emplace_back(good ? "Good nodes" : "Bad nodes", nodeListOf(nodes));
    return lists;
}

} // namespace rdmascope
