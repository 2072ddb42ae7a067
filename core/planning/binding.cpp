#include "core/planning/binding.h"

#include "core/base/text.h"
#include "core/transport/transport.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

// Where MPI chooses the port, the fastest active one is the best guess.
std::optional<int> numaOfNic(const Inventory& node, const End& end) {
    if (const auto* device = node.device(end.device)) return device->attachment.numa;
    if (const auto* interface = node.interface(end.iface)) return interface->attachment.numa;
    const auto* fastest = node.fastestPort().first;
    return fastest ? fastest->attachment.numa : std::nullopt;
}

std::vector<const Cpu*> allowedCpus(const Inventory& node) {
    std::vector<const Cpu*> cpus;
    for (const auto& cpu : node.cpus)
        if (cpu.allowed) cpus.push_back(&cpu);
    return cpus;
}

std::string bindingReason(std::optional<int> nicNuma, int cpuNuma, bool far) {
    if (!nicNuma)
        return far ? "on another NUMA node than near's; the NIC's own is not known"
                   : "a free core; the NIC belongs to no NUMA node";
    if (cpuNuma == nicNuma) return fmt::format("on the NIC's NUMA node, {}", *nicNuma);
    return fmt::format("{} on the NIC's NUMA node, {}", far ? "not" : "none is free", *nicNuma);
}

// An isolated CPU is outside the agent's affinity mask, yet anyone may ask for it. The node refuses one that
// its cpuset forbids.
std::vector<int> cpusFrom(const Inventory& node, int first, std::size_t count) {
    const bool isolated = node.cpu(first) && !node.cpu(first)->allowed;
    std::vector<int> all, chosen;
    for (const auto& cpu : node.cpus) {
        if (!cpu.allowed && !isolated) continue;
        all.push_back(cpu.id);
        if (chosen.size() < count && (cpu.id == first || !chosen.empty())) chosen.push_back(cpu.id);
    }
    if (chosen.size() < count)
        refuse(FailureKind::Unavailable, node.node,
               fmt::format("{} Its CPUs are {}.",
                           chosen.empty() ? fmt::format("CPU {} does not exist.", first)
                                          : fmt::format("There are not {} CPUs from {} on.", count, first),
                           describeCpus(all)),
               "Choose one of them, or --cpu near.");
    return chosen;
}

} // namespace

CpuChoice cpuChoiceOf(const Settings& settings) {
    if (choosesEveryCore(settings)) return Binding::Near; // until each core has been given its series
    return valueOrThrow(parseCpuChoice(settings[key::cpu]));
}

std::size_t allowedCpuCount(const Inventory& node) {
    return std::ranges::count_if(node.cpus, &Cpu::allowed);
}

std::vector<int> CpuPool::take(End& end, const Inventory& node, bool far, std::size_t count) {
    auto& taken = m_taken[node.bootId];
    auto cpus = allowedCpus(node);
    if (cpus.empty()) return {};
    // CPU 0 serves most interrupts and housekeeping, so it goes last.
    std::rotate(cpus.begin(), cpus.begin() + static_cast<std::ptrdiff_t>((m_offset + 1) % cpus.size()),
                cpus.end());
    const auto nic = numaOfNic(node, end);
    const int home = nic.value_or(cpus.front()->numa.value_or(0));
    if (far) std::erase_if(cpus, [&](const Cpu* cpu) { return cpu->numa.value_or(0) == home; });
    if (cpus.empty())
        refuse(FailureKind::Unavailable, node.node,
               "All its allowed CPUs are on one NUMA node, so none is far from the NIC.",
               "Use --cpu near, or a CPU number.");

    const auto hasBusySibling = [&](const Cpu* cpu) {
        return std::ranges::any_of(taken, [&](int id) {
            const auto* other = node.cpu(id);
            return other && other->package == cpu->package && other->core == cpu->core;
        });
    };
    // A package may hold several NUMA nodes. Far means another package, where there is one.
    const auto atHomeNode = std::ranges::find(node.cpus, home, &Cpu::numa);
    const int homePackage = atHomeNode == node.cpus.end() ? 0 : atHomeNode->package;
    std::vector<int> chosen;
    while (chosen.size() < count) {
        std::erase_if(cpus, [&](const Cpu* cpu) { return taken.contains(cpu->id); });
        if (cpus.empty()) return {};
        const auto* best = *std::ranges::min_element(cpus, {}, [&](const Cpu* cpu) {
            return std::tuple(hasBusySibling(cpu), cpu->numa.value_or(0) != home,
                              (cpu->package == homePackage) == far);
        });
        taken.insert(chosen.emplace_back(best->id));
    }
    end.explain(key::cpu, bindingReason(nic, node.cpu(chosen.front())->numa.value_or(0), far));
    return chosen;
}

void CpuPool::bind(Step& step, const NodeViews& nodes) {
    const std::size_t count = transportOf(step).processesPerEnd(step);
    std::vector<std::size_t> automatic;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
        auto& end = step.ends[i];
        const auto choice = cpuChoiceOf(step.settingsOf(end));
        if (const auto* number = std::get_if<int>(&choice)) {
            end.cpus = cpusFrom(*nodes[i], *number, count);
            m_taken[nodes[i]->bootId].insert(end.cpus.begin(), end.cpus.end());
        } else if (choice != CpuChoice(Binding::None)) {
            automatic.push_back(i);
        }
    }
    std::set<std::string> crowded;
    for (const auto i : automatic) {
        auto& end = step.ends[i];
        const bool far = cpuChoiceOf(step.settingsOf(end)) == CpuChoice(Binding::Far);
        end.cpus = take(end, *nodes[i], far, count);
        if (end.cpus.empty()) crowded.insert(nodes[i]->bootId);
    }
    for (const auto i : automatic) {
        if (!crowded.contains(nodes[i]->bootId)) continue;
        auto& end = step.ends[i];
        end.cpus.clear();
        end.explain(key::cpu, "unbound, since the machine has fewer CPUs than ends");
        if (!step.settings.has(key::wait)) end.own.choose(key::wait, WaitMode::Events);
    }
}

} // namespace rdmascope
