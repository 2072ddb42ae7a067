// Changes to a plan, as the window's pickers make them. An empty `node` stands for all nodes.
#pragma once

#include "core/model/plan.h"
#include "core/model/portid.h"

#include <functional>

namespace rdmascope {

using PlanEdit = std::function<void(Plan& plan)>;

// For all nodes, it replaces their own values. An empty value brings back the default. The value must be
// valid.
void setSetting(Plan& plan, const std::string& node, SettingName name, std::string_view value);

// What holds on that node, or what all nodes share.
Settings settingsOn(const Plan& plan, const std::string& node);

// Each replaces any earlier choice of port, GID or interface.
void clearPath(Plan& plan, const std::string& node);
void choosePort(Plan& plan, const std::string& node, const PortId& port);
void chooseInterface(Plan& plan, const std::string& node, const std::string& name);

} // namespace rdmascope
