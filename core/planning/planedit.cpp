#include "core/planning/planedit.h"

namespace rdmascope {

void setSetting(Plan& plan, const std::string& node, SettingName name, std::string_view value) {
    if (node.empty()) {
        for (auto& [other, own] : plan.perNode) own.erase(name);
        std::erase_if(plan.vary, [&](const Varied& varied) { return varied.name == name; });
    }
    auto& settings = node.empty() ? plan.settings : plan.perNode[node];
    settings.erase(name);
    if (!value.empty()) valueOrThrow(settings.set(name, value));
}

Settings settingsOn(const Plan& plan, const std::string& node) {
    const auto own = plan.perNode.find(node);
    return own == plan.perNode.end() ? plan.settings : plan.settings.with(own->second);
}

void clearPath(Plan& plan, const std::string& node) {
    for (const auto name : key::ofPath) setSetting(plan, node, name, "");
}

void choosePort(Plan& plan, const std::string& node, const PortId& port) {
    clearPath(plan, node);
    setSetting(plan, node, key::device, port.device);
    setSetting(plan, node, key::port, std::to_string(port.number));
}

void chooseInterface(Plan& plan, const std::string& node, const std::string& name) {
    clearPath(plan, node);
    setSetting(plan, node, key::iface, name);
}

} // namespace rdmascope
