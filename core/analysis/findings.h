// What is wrong with a run, and why. A pure function of recorded facts, so it serves stored runs, other
// tools' files and previews alike.
#pragma once

#include "core/analysis/ruleid.h"
#include "core/analysis/summary.h"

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
};

struct CheckNote {
    RuleId id;
    std::string text; // what was found in order, or why it could not be checked
};

struct Diagnosis {
    std::vector<Finding> findings; // the gravest first, and root causes before the rest
    std::vector<CheckNote> passed;
    std::vector<CheckNote> unchecked;
    std::optional<Summary> summary; // nothing before anything is measured
};

Diagnosis diagnose(const Run& run);

struct FailureReport {
    std::string message;            // with the next step
    std::vector<std::string> tests; // that it stopped; none if it is only the run's
};

// Each failure once. A root cause comes first, in place of the failures that it explains.
std::vector<FailureReport> failureReports(const Run& run, const Diagnosis& diagnosis);

} // namespace rdmascope
