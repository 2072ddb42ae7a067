// The options that make a plan: the nodes, one flag for each row of the settings table, and a stored plan.
#pragma once

#include "app/cli/command.h"

#include <map>

namespace rdmascope {

class PlanOptions {
public:
    // With `siteOnly`, just the settings that say how nodes are reached.
    PlanOptions(CLI::App& app, bool siteOnly);

    // The plan of --plan; an empty one without it. Throws Error for bad input.
    Plan storedPlan() const;
    bool namesFile() const { return m_file && !m_file->starts_with('{'); }

    // That plan with the command line's nodes and settings on top. Throws Error for bad input.
    Plan plan(Plan stored = {}) const;

    // The plan with the command line's settings on top. Throws Error for one that its variants would
    // override.
    Plan onTopOf(Plan plan) const;

private:
    std::vector<std::string> m_nodes;
    std::optional<std::string> m_file;
    std::map<SettingName, std::vector<std::string>> m_values;
    std::vector<std::string> m_onNode;
    std::vector<std::string> m_varied;
};

// "N", "rc|uc|ud" and so on; empty for a flag.
std::string valueNameOf(const SettingSpec& spec);

// A check for CLI11. An unset variable in place of a file would otherwise start a run on this machine.
std::string notEmpty(const std::string& value);

// The setting's help, with its default.
std::string helpOf(const SettingSpec& spec);

} // namespace rdmascope
