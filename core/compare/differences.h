// What differs between the sides of a comparison, apart from their results.
#pragma once

#include "core/compare/side.h"

namespace rdmascope {

enum class Aspect { Setting, Path, Mpi, Software, Hardware, Placement };

constexpr auto namesOf(Aspect) {
    return std::array{"setting", "observed path", "MPI", "software", "hardware", "placement"};
}

struct Difference {
    Aspect aspect = Aspect::Setting;
    std::string name;                // "sl", "mca btl", "observed transport", "kernel"
    std::vector<std::string> values; // one for each side
};

// What another tool's file does not say is unknown, and so no difference.
std::vector<Difference> differencesOf(const std::vector<ComparedSide>& sides);

// A set-up's settings by the names that differences have, in which each entry of a list counts as one.
std::map<std::string, std::string> flattened(const Settings& settings);

} // namespace rdmascope
