#include "app/cli/planoptions.h"

#include "core/base/text.h"
#include "core/model/planfile.h"
#include "core/nodes/nodelist.h"
#include "core/store/files.h"

#include <fmt/format.h>
#include <CLI/CLI.hpp>

namespace rdmascope {

std::string valueNameOf(const SettingSpec& spec) {
    switch (spec.type) {
    case SettingType::Flag:
        return "";
    case SettingType::Integer:
        return "N";
    case SettingType::Duration:
        return "TIME";
    case SettingType::Choice:
        return join(spec.choices, "|");
    case SettingType::Text:
    case SettingType::List:
        break;
    }
    return "TEXT";
}

std::string helpOf(const SettingSpec& spec) {
    auto help = std::string(spec.help);
    if (spec.type == SettingType::List) help += ". May be repeated";
    if (spec.type == SettingType::Flag)
        return spec.fallback == "on" ? fmt::format("{}. --{}=off turns it off", help, spec.name) : help;
    return spec.fallback.empty() ? help : fmt::format("{}. Default: {}", help, spec.fallback);
}

std::string notEmpty(const std::string& value) {
    return value.empty() ? "The name is empty." : "";
}

PlanOptions::PlanOptions(CLI::App& app, bool siteOnly) {
    app.add_option(
           "NODES", m_nodes,
           "a,b or n[01-16] or user@host:port or @hostfile. Default: local, two agents on this machine")
        ->type_name("");
    for (const auto& spec : settingTable()) {
        if (siteOnly && !spec.has(SettingSpec::OfSite)) continue;
        const auto name = fmt::format("--{}", spec.name);
        auto& values = m_values[spec.name];
        auto* option = spec.type == SettingType::Flag
                           ? app.add_flag(name + "{on}", values, helpOf(spec))
                           : app.add_option(name, values, helpOf(spec))->type_name(valueNameOf(spec));
        option->allow_extra_args(false)->group(std::string(spec.group));
    }
    if (siteOnly) return;
    app.add_option("--on", m_onNode, "A setting for one node. May be repeated")
        ->type_name("NODE:NAME=VALUE")
        ->allow_extra_args(false);
    app.add_option("--vary", m_varied, "One series for each value, interleaved. May be repeated")
        ->type_name("NAME=A,B")
        ->allow_extra_args(false);
    app.add_option("--plan", m_file, "A stored plan, or its JSON; other options go on top of it")
        ->check(notEmpty)
        ->type_name("FILE");
}

Plan PlanOptions::storedPlan() const {
    if (!m_file) return {};
    return valueOrThrow(namesFile() ? readPlan(*m_file) : decodePlan(*m_file));
}

Plan PlanOptions::plan(Plan stored) const {
    if (!m_nodes.empty()) stored.nodes = m_nodes;
    return onTopOf(valueOrThrow(withNodesExpanded(std::move(stored))));
}

Plan PlanOptions::onTopOf(Plan plan) const {
    for (const auto& assignment : m_varied) valueOrThrow(plan.addVaried(assignment));
    const auto refuseIfOverridden = [&](SettingName name) {
        if (everyVariantSets(plan, name))
            throw Error(
                FailureKind::Usage,
                fmt::format("--{} is given one value, but each variant of the run has its own.", name),
                "Leave out that value, or the --vary, --preset or --plan that makes the variants.");
    };
    for (const auto& [name, values] : m_values) {
        if (!values.empty()) refuseIfOverridden(name);
        // Repeating these adds to them, as their commas do.
        if (!values.empty() && (name == key::test || name == key::sizes))
            valueOrThrow(plan.settings.set(name, join(values, ",")));
        else if (name == key::require)
            for (const auto& value : values)
                for (const auto& mark : value.empty() ? std::vector{value} : split(value, ",;"))
                    valueOrThrow(plan.settings.set(name, mark));
        else
            for (const auto& value : values) valueOrThrow(plan.settings.set(name, value));
    }
    Plan typed;
    for (const auto& assignment : m_onNode) valueOrThrow(typed.setOnNode(assignment));
    for (const auto& [node, settings] : typed.perNode) {
        for (const auto& [name, values] : settings.values()) refuseIfOverridden(name);
        plan.perNode[node] = plan.perNode[node].with(settings);
    }
    return plan;
}

} // namespace rdmascope
