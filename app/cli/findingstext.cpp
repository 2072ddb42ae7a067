#include "app/cli/findingstext.h"

#include "app/cli/wrapping.h"
#include "core/base/printable.h"
#include "core/base/text.h"

#include <fmt/format.h>

#include <set>

namespace rdmascope {

std::string findingsText(const std::vector<Finding>& findings, std::string_view saidAbove) {
    constexpr std::string_view indent = "    ";
    std::string text;
    for (const auto& group : groupsOf(findings)) {
        const auto& finding = findings[group.first];
        const auto kind = fmt::format("{}: {}", nameOf(finding.severity), nameOf(finding.id));
        text += contains(saidAbove, finding.message) ? kind + ", as said above\n"
                                                     : wrapped(finding.message, kind + ": ", indent.size());
        for (const auto& detail : {describeOthers(group, findings), finding.evidence, finding.remedy})
            if (!contains(finding.message, detail)) text += wrapped(detail, indent, indent.size());
        if (finding.rerun)
            text += wrappedCommand(commandLine(finding.rerun->plan),
                                   fmt::format("{}{}: ", indent, printableLine(finding.rerun->title)),
                                   2 * indent.size());
    }
    return text;
}

std::string checksText(const Diagnosis& diagnosis) {
    const auto line = [](std::string_view lead, const std::vector<CheckNote>& notes) {
        std::set<std::string> names;
        for (const auto& note : notes) names.emplace(nameOf(note.id));
        return names.empty() ? "" : wrapped(join({names.begin(), names.end()}), lead, 4);
    };
    return line("passed: ", diagnosis.passed) + line("could not be checked: ", diagnosis.unchecked);
}

} // namespace rdmascope
