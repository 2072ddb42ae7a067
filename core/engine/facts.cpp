#include "core/engine/facts.h"

#include <algorithm>

namespace rdmascope {

namespace {

// A counter that went down was reset or has wrapped, and says nothing.
template <class Source>
void addRises(std::map<Source, CounterValues>& rises, const std::map<Source, CounterValues>& before,
              const std::map<Source, CounterValues>& after) {
    for (const auto& [source, values] : before) {
        const auto later = after.find(source);
        if (later == after.end()) continue;
        for (const auto& [name, value] : values)
            if (const auto now = later->second.find(name); now != later->second.end() && now->second > value)
                rises[source][name] = now->second - value;
    }
}

} // namespace

void nameGrantedGid(EndFacts& facts, const End& end, const Inventory& node) {
    auto& granted = facts.granted;
    const auto* port = node.port(end.portId());
    if (!port) return;
    for (const auto& gid : port->gids) {
        if (gid.index != granted.gidIndex) continue;
        granted.others["gid"] = gid.address;
        granted.netdev = gid.netdev;
        granted.vlan = gid.vlan;
    }
}

void addChanges(EndFacts& facts, const Snapshot& before, const Snapshot& after) {
    facts.countersRead = true;
    addRises(facts.counters.ports, before.counters.ports, after.counters.ports);
    addRises(facts.counters.interfaces, before.counters.interfaces, after.counters.interfaces);

    for (std::size_t i = 0; i < std::min({facts.processes.size(), before.loads.size(), after.loads.size()});
         ++i) {
        auto& process = facts.processes[i];
        const auto ran = after.loads[i].ran - before.loads[i].ran,
                   waited = after.loads[i].waited - before.loads[i].waited;
        // A process that mostly sleeps, such as the target of writes, waits for nothing that is timed.
        if (ran > Nanoseconds(0) && ran + waited > Seconds(0.05))
            process.runQueueShare = waited / (ran + waited);
    }
}

} // namespace rdmascope
