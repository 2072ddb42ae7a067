// The pickers for where it is measured: port, GID and binding; and the comparisons among their values.
#include "app/gui/plan/choices.h"

#include "core/base/subnet.h"
#include "core/base/text.h"

#include <algorithm>

namespace rdmascope {
namespace {

// The nodes that a picker speaks for. Its choices are those of the first.
class PickerScope {
public:
    PickerScope(const Run& preview, const std::string& node)
        : m_preview(preview), m_node(node), m_settings(settingsOn(preview.plan, node)) {
        for (const auto& inventory : preview.nodes)
            if (node.empty() || inventory.node == node) m_nodes.push_back(&inventory);
    }

    const Inventory* first() const { return m_nodes.empty() ? nullptr : m_nodes.front(); }
    const Settings& settings() const { return m_settings; }

    template <class Objection>
    std::string refusal(Objection objection) const {
        for (const auto* node : m_nodes)
            if (const std::string why = objection(*node); !why.empty()) return node->node + " " + why;
        return "";
    }

    // What the run would choose on that node.
    const End* endOn(const Inventory& node) const {
        for (const auto& series : m_preview.series)
            for (const auto& end : series.step.ends)
                if (end.node == node.node) return &end;
        return nullptr;
    }

    // The RDMA port in effect there, or else the first active one.
    std::pair<const Device*, const Port*> portOn(const Inventory& node) const {
        const auto own = settingsOn(m_preview.plan, node.node);
        const auto* end = endOn(node);
        const auto name = node.device(own[key::device]) ? own[key::device] : end ? end->device : "";
        const int number = own[key::port].value_or(end && end->device == name ? end->port : 0);
        for (const auto& device : node.devices)
            for (const auto& port : device.ports)
                if (name.empty() ? port.active()
                                 : device.name == name && (number == 0 || port.number == number))
                    return {&device, &port};
        return {};
    }

    // Why no one value can be shown for these settings; empty if one can.
    std::string mixture(std::initializer_list<std::string_view> names) const {
        for (const auto name : names) {
            for (const auto& varied : m_preview.plan.vary)
                if (varied.name == name && m_node.empty()) return "Varied: " + join(varied.values);
            for (const auto& [node, own] : m_preview.plan.perNode)
                if (own.has(name) && m_node.empty()) return "Differs between nodes";
        }
        return "";
    }

    PickerChoices finish(PickerChoices choices, std::initializer_list<std::string_view> names) const {
        const auto mixed = mixture(names);
        std::vector<std::string> values;
        for (const auto name : names)
            if (m_settings.has(name)) values.push_back(m_settings.text(name));
        if (!mixed.empty())
            for (auto& choice : choices) choice.chosen = false;
        return withChosen(std::move(choices), mixed.empty() ? join(values, ":") : mixed);
    }

    PickerChoice setting(std::string text, const std::string& name, const std::string& value) const {
        return {.text = std::move(text),
                .chosen = value.empty() ? !m_settings.has(name) : m_settings.text(name) == value,
                .apply = [node = m_node, name, value](Plan& plan) { setSetting(plan, node, name, value); }};
    }

    // One node without a value of its own follows all nodes, which may have made a choice.
    std::string defaultText(std::initializer_list<std::string_view> names, const std::string& outcome) const {
        const bool inherits = !m_node.empty() && std::ranges::any_of(names, [this](std::string_view name) {
            return m_preview.plan.settings.has(name);
        });
        return (inherits ? "As all nodes" : "Automatic") + (outcome.empty() ? "" : ": " + outcome);
    }

private:
    const Run& m_preview;
    std::string m_node;
    Settings m_settings;
    std::vector<const Inventory*> m_nodes;
};

std::string reasonFor(const End* end, const std::string& name) {
    return end && end->reasons.contains(name) ? end->reasons.at(name) : "";
}

void clearPath(Plan& plan, const std::string& node) {
    for (const auto name : SettingNames{key::device, key::port, key::gid, key::iface})
        setSetting(plan, node, name, "");
}

void addRdmaPorts(PickerChoices& choices, const PickerScope& scope, const std::string& node) {
    const auto& settings = scope.settings();
    for (const auto& device : scope.first()->devices)
        for (const auto& port : device.ports)
            choices.push_back({.text = describe(device, port),
                               .help = device.model,
                               .refusal = scope.refusal([&](const Inventory& other) -> std::string {
                                   const auto* same = other.port(device.name, port.number);
                                   if (!same) return "has no port of this name. Choose for each node.";
                                   return same->active() ? "" : "reports this port as " + same->state + ".";
                               }),
                               .chosen = settings[key::device] == device.name &&
                                         settings[key::port].value_or(
                                             device.ports.size() == 1 ? port.number : 0) == port.number,
                               .apply = [node, name = device.name, number = port.number](Plan& plan) {
                                   choosePort(plan, node, name, number);
                               }});
    if (choices.size() > 2 && node.empty())
        choices.push_back({.text = "All rails",
                           .help = "Measures each rail in turn",
                           .chosen = settings[key::device] == "all",
                           .apply = [](Plan& plan) {
                               clearPath(plan, "");
                               setSetting(plan, "", key::device, "all");
                           }});
}

void addInterfaces(PickerChoices& choices, const PickerScope& scope, const std::string& node) {
    choices.push_back({.text = "Network interfaces"});
    for (const auto& interface : scope.first()->interfaces)
        if (!interface.addresses.empty() && (!interface.loopback || isLocalNode(scope.first()->node)))
            choices.push_back(
                {.text = describe(interface),
                 .refusal = scope.refusal([&](const Inventory& other) {
                     const auto* same = other.interface(interface.name);
                     return !same      ? "has no interface of this name. Choose for each node."
                            : same->up ? ""
                                       : "reports it as down.";
                 }),
                 .chosen =
                     !scope.settings().has(key::device) && scope.settings()[key::iface] == interface.name,
                 .apply = [node, name = interface.name](Plan& plan) { chooseInterface(plan, node, name); }});
}

bool isSameKindOfGid(const Gid& a, const Gid& b) {
    return a.type == b.type && a.vlan == b.vlan && isIpv4(a.address) == isIpv4(b.address) &&
           isLinkLocal(a.address) == isLinkLocal(b.address);
}

// Indexes differ from node to node and from day to day, so a GID is named by its VLAN or subnet where that
// leads back to it.
std::string portableName(const Inventory& node, const Port& port, const Gid& gid) {
    const auto* interface = node.interface(gid.netdev);
    if (gid.type != GidType::RoceV2 || isLinkLocal(gid.address) || !interface)
        return std::to_string(gid.index);
    if (gid.vlan && isIpv4(gid.address) &&
        std::ranges::count_if(port.gids, [&](const Gid& other) { return isSameKindOfGid(gid, other); }) == 1)
        return "vlan:" + std::to_string(*gid.vlan);
    for (const auto& address : interface->addresses) {
        const auto subnet = Subnet::parse(address.address + "/" + std::to_string(address.prefix));
        const auto held = [&](const Gid& other) {
            return other.type == gid.type && subnet->holds(other.address);
        };
        if (subnet && held(gid) && std::ranges::count_if(port.gids, held) == 1) return subnet->text();
    }
    return std::to_string(gid.index);
}

std::string gidRefusal(const PickerScope& scope, const Gid& gid, const std::string& name) {
    const auto subnet = Subnet::parse(name);
    const bool byIndex = parseInteger(name).has_value();
    return scope.refusal([&](const Inventory& node) -> std::string {
        const auto fits = [&](const Gid& other) {
            return subnet ? subnet->holds(other.address)
                          : isSameKindOfGid(gid, other) && (!byIndex || other.index == gid.index);
        };
        if (const auto* port = scope.portOn(node).second; port && std::ranges::any_of(port->gids, fits))
            return "";
        return (byIndex ? "has no such GID at index " : "has no GID in ") + name + ". Choose for each node.";
    });
}

std::string farRefusal(const PickerScope& scope) {
    return scope.refusal(
        [](const Inventory& node) { return node.numaNodes.size() < 2 ? "has only one NUMA node." : ""; });
}

PickerChoice comparison(std::string text, const std::string& name, const std::vector<std::string>& values,
                        std::string refusal) {
    if (refusal.empty() && values.size() < 2) refusal = "These nodes do not share two to compare.";
    return {.text = std::move(text),
            .help = name + "=" + join(values, ","),
            .refusal = std::move(refusal),
            .apply = [name, values](Plan& plan) {
                setSetting(plan, "", name, "");
                if (name == "device") clearPath(plan, "");
                if (name == "qp") setSetting(plan, "", key::test, "verbs.send.lat,verbs.send.bw");
                valueOrThrow(plan.addVaried(name + "=" + join(values, "|")));
            }};
}

} // namespace

void choosePort(Plan& plan, const std::string& node, const std::string& device, int port) {
    clearPath(plan, node);
    setSetting(plan, node, key::device, device);
    setSetting(plan, node, key::port, std::to_string(port));
}

void chooseInterface(Plan& plan, const std::string& node, const std::string& name) {
    clearPath(plan, node);
    setSetting(plan, node, key::iface, name);
}

PickerChoices portChoices(const Run& preview, const std::string& node) {
    const PickerScope scope(preview, node);
    const auto names = {std::string_view("device"), std::string_view("port"), std::string_view("iface")};
    const bool automatic =
        std::ranges::none_of(names, [&](std::string_view name) { return scope.settings().has(name); });
    const auto* end = scope.first() && automatic ? scope.endOn(*scope.first()) : nullptr;
    const auto outcome = !end                  ? ""
                         : end->device.empty() ? end->iface
                                               : end->device + ":" + std::to_string(end->port);
    PickerChoices choices{{.text = scope.defaultText(names, outcome),
                           .help = reasonFor(end, end && end->device.empty() ? "iface" : "device"),
                           .chosen = automatic,
                           .apply = [node](Plan& plan) { clearPath(plan, node); }}};
    if (scope.first()) {
        addRdmaPorts(choices, scope, node);
        addInterfaces(choices, scope, node);
    }
    return scope.finish(choices, names);
}

PickerChoices gidChoices(const Run& preview, const std::string& node) {
    const PickerScope scope(preview, node);
    const auto* first = scope.first();
    const auto* end = first && !scope.settings().has(key::gid) ? scope.endOn(*first) : nullptr;
    PickerChoices choices{
        scope.setting(scope.defaultText({key::gid}, end && end->gid ? end->gid->address : ""), "gid", "")};
    choices.front().help = reasonFor(end, "gid");
    if (first && first->rdma != RdmaSupport::Present)
        choices.push_back({.text = "No GIDs", .refusal = first->node + ": " + describe(first->rdma)});
    if (const auto* port = first ? scope.portOn(*first).second : nullptr)
        for (const auto& gid : port->gids) {
            const auto name = portableName(*first, *port, gid);
            auto& choice = choices.emplace_back(scope.setting(describe(gid), "gid", name));
            choice.chosen |= scope.settings()[key::gid] == std::to_string(gid.index);
            choice.help = parseInteger(name) ? "--gid " + name
                                             : "--gid " + name + ": each node's index is found at each run";
            choice.refusal = gidRefusal(scope, gid, name);
        }
    return scope.finish(choices, {key::gid});
}

PickerChoices bindingChoices(const Run& preview, const std::string& node) {
    const PickerScope scope(preview, node);
    const auto* first = scope.first();
    const bool near = scope.settings()[key::cpu] == "near";
    const auto* end = first && near ? scope.endOn(*first) : nullptr;
    PickerChoices choices{
        scope.setting(
            end && !end->cpus.empty() ? "Near the NIC: core " + describeCpus(end->cpus) : "Near the NIC",
            "cpu", !node.empty() && preview.plan.settings.has(key::cpu) ? "near" : ""),
        scope.setting("Far from the NIC", "cpu", "far"), scope.setting("Not bound", "cpu", "none")};
    choices[0].chosen = near;
    choices[0].help = reasonFor(end, "cpu");
    choices[1].refusal = farRefusal(scope);
    if (!first) return scope.finish(choices, {key::cpu});
    const auto* device = scope.portOn(*first).first;
    for (const auto& cpu : first->cpus) {
        auto text = "core " + std::to_string(cpu.id);
        if (device && device->attachment.numa && cpu.numa)
            text += (cpu.numa == device->attachment.numa ? " · near " : " · far from ") + device->name;
        if (cpu.numa) text += " · NUMA " + std::to_string(*cpu.numa);
        choices.emplace_back(scope.setting(text, "cpu", std::to_string(cpu.id))).refusal =
            scope.refusal([&](const Inventory& other) {
                const auto* same = other.cpu(cpu.id);
                return !same ? "has no such CPU." : same->allowed ? "" : "does not let this login use it.";
            });
    }
    return scope.finish(choices, {key::cpu});
}

PickerChoices varyChoices(const Run& preview) {
    const PickerScope scope(preview, "");
    if (!scope.first()) return {};
    std::vector<std::string> gids;
    if (const auto* port = scope.portOn(*scope.first()).second)
        for (const auto& gid : port->gids)
            if (const auto name = portableName(*scope.first(), *port, gid);
                !isLinkLocal(gid.address) && gidRefusal(scope, gid, name).empty())
                gids.push_back(name);
    std::vector<std::string> devices;
    for (const auto& device : scope.first()->devices)
        if (scope
                .refusal([&](const Inventory& node) {
                    const auto* same = node.device(device.name);
                    return same && std::ranges::any_of(same->ports, &Port::active) ? "" : "lacks it";
                })
                .empty())
            devices.push_back(device.name);
    const auto noVerbs = verbsRefusal(preview);
    return {comparison("Compare these GIDs", "gid", gids, noVerbs),
            comparison("Compare the devices", "device", devices, noVerbs),
            comparison("Near against far", "cpu", {"near", "far"}, farRefusal(scope)),
            comparison("RC against UD", "qp", {"rc", "ud"}, noVerbs),
            comparison("Polling against events", "wait", {"poll", "events"}, "")};
}

} // namespace rdmascope
