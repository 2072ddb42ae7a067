// What is wrong with a run, and why. A pure function of recorded facts, so it serves stored runs, other
// tools' files and previews alike.
#pragma once

#include "core/analysis/leadingfigures.h"
#include "core/analysis/outliers.h"
#include "core/analysis/ruleid.h"

namespace rdmascope {

enum class Severity { Error, Warning, Info };

constexpr auto namesOf(Severity) {
    return std::array{"error", "warning", "info"};
}

// Higher for the graver.
constexpr int gravityOf(Severity severity) {
    if (severity == Severity::Error) return 2;
    return severity == Severity::Warning ? 1 : 0;
}

// The part of the path that a finding is about.
enum class Place { Run, Node, Cpu, Memory, Pcie, Port, Gid, Fabric };

struct Rerun {
    std::string title; // "Rerun near the NIC"
    Plan plan;
};

struct StallPattern {
    Where where = Where::Unknown;
    std::optional<Seconds> period;
};

struct Finding {
    RuleId id;
    Severity severity = Severity::Warning;
    std::vector<std::string> nodes;
    std::string message;
    std::string evidence;
    std::string remedy;
    Place place = Place::Run;
    std::vector<SeriesId> series;
    std::optional<Rerun> rerun;
    bool isRootCause = false; // of its series' failures, whose own messages can only guess at it
    std::optional<StallPattern> stalls;
};

struct CheckNote {
    RuleId id;
    std::string text; // what was found in order, or why it could not be checked
};

struct Diagnosis {
    std::vector<Finding> findings; // the gravest first, and of those the ones that explain most
    std::vector<CheckNote> passed;
    std::vector<CheckNote> unchecked;
    std::optional<LeadingFigures> figures; // nothing before anything is measured
};

Diagnosis diagnose(const Run& run);

// Findings that say the same of different nodes, which are shown as one.
struct FindingGroup {
    std::size_t first = 0; // among the findings
    std::vector<std::size_t> others;
};

std::vector<FindingGroup> groupsOf(const std::vector<Finding>& findings);
// "Also on n02, n03 and n05."; empty for a group of one.
std::string describeOthers(const FindingGroup& group, const std::vector<Finding>& findings);

struct FailureReport {
    std::string message;            // with the next step
    std::vector<std::string> tests; // that it stopped; none if it is only the run's
};

// Each failure once. A root cause comes first, in place of the failures that it explains.
std::vector<FailureReport> failureReports(const Run& run, const Diagnosis& diagnosis);

} // namespace rdmascope
