#include "core/engine/facts.h"

#include <algorithm>

namespace rdmascope {

void nameGrantedGid(EndFacts& facts, const End& end, const Inventory& node) {
    const auto* port = node.port(end.device, end.port);
    const auto index = facts.granted.find("gid-index");
    if (!port || index == facts.granted.end()) return;
    for (const auto& gid : port->gids) {
        if (std::to_string(gid.index) != index->second) continue;
        facts.granted["gid"] = gid.address;
        if (!gid.netdev.empty()) facts.granted["netdev"] = gid.netdev;
        if (gid.vlan) facts.granted["vlan"] = std::to_string(*gid.vlan);
    }
}

void addChanges(EndFacts& facts, const Snapshot& before, const Snapshot& after) {
    facts.countersRead = true;
    for (const auto& [source, counters] : before.counters) {
        const auto later = after.counters.find(source);
        if (later == after.counters.end()) continue;
        // One that went down was reset or has wrapped, and says nothing.
        for (const auto& [name, value] : counters)
            if (const auto now = later->second.find(name); now != later->second.end() && now->second > value)
                facts.counters[source][name] = now->second - value;
    }
    for (std::size_t i = 0; i < std::min({facts.processes.size(), before.loads.size(), after.loads.size()});
         ++i) {
        auto& process = facts.processes[i];
        const auto ran = after.loads[i].ran - before.loads[i].ran,
                   waited = after.loads[i].waited - before.loads[i].waited;
        // A process that mostly sleeps, such as the target of writes, waits for nothing that is timed.
        if (ran > Nanoseconds(0) && ran + waited > Seconds(0.05))
            process.runQueueShare = waited / (ran + waited);
        process.megahertzBefore = before.loads[i].megahertz;
        process.megahertzAfter = after.loads[i].megahertz;
    }
}

} // namespace rdmascope
