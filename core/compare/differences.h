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

    bool isOfTheWire() const; // the observed transport or device
};

// What another tool's file does not say is unknown, and so no difference.
std::vector<Difference> differencesOf(const std::vector<ComparedSide>& sides);

// A setting, or one entry of --mca or --env, which each count as a difference of their own.
struct SettingPart {
    SettingName setting;
    std::string entry; // its NAME; empty for a whole setting

    std::string text() const;                             // "sl", "env UCX_TLS"
    auto operator<=>(const SettingPart&) const = default; // NOLINT(modernize-use-nullptr): a false alarm
};

std::map<SettingPart, std::string> partsOf(const Settings& settings);

} // namespace rdmascope
