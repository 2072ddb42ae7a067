// What is wrong with a run, and why. A pure function of recorded facts, so it serves stored runs, other
// tools' files and previews alike.
#pragma once

#include "core/model/run.h"

namespace rdmascope {

enum class Severity { Error, Warning, Info };

constexpr auto namesOf(Severity) {
    return std::array{"error", "warning", "info"};
}

// The part of the path that a finding is about.
enum class Place { Run, Node, Cpu, Memory, Pcie, Port, Gid, Fabric };

struct Rerun {
    std::string title; // "Rerun near the NIC"
    Plan plan;
};

struct Finding {
    std::string id;
    Severity severity = Severity::Warning;
    std::vector<std::string> nodes;
    std::string message;
    std::string evidence;
    std::string remedy;
    Place place = Place::Run;
    std::vector<std::size_t> series;
    std::optional<Rerun> rerun;
};

struct CheckNote {
    std::string id;
    std::string text; // what was found in order, or why it could not be checked
};

struct Diagnosis {
    std::vector<Finding> findings; // the gravest first
    std::vector<CheckNote> passed;
    std::vector<CheckNote> unchecked;
    std::string
        verdict; // against the link's ceiling and published figures; empty before anything is measured
};

Diagnosis diagnose(const Run& run);

} // namespace rdmascope
