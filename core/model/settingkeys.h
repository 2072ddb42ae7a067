// The name of each setting, with the type of its value: settings[key::ranks] is an int.
#pragma once

#include "core/base/units.h"

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rdmascope {

// It is also the name that flags and files use.
template <class Value>
struct SettingKey : std::string_view {
    consteval explicit SettingKey(const char* name) : std::string_view(name) {}
};

using FlagKey = SettingKey<bool>;
using IntegerKey = SettingKey<int>;                        // it has a default
using OptionalIntegerKey = SettingKey<std::optional<int>>; // its default is chosen at each run
using DurationKey = SettingKey<Seconds>;
using TextKey = SettingKey<std::string>;
using ListKey = SettingKey<std::vector<std::string>>;

using SettingNames = std::initializer_list<std::string_view>; // keys of any type

namespace key {

inline constexpr TextKey test{"test"};
inline constexpr TextKey sizes{"sizes"};
inline constexpr DurationKey time{"time"};
inline constexpr OptionalIntegerKey iters{"iters"};
inline constexpr DurationKey timeout{"timeout"};
inline constexpr OptionalIntegerKey window{"window"};
inline constexpr FlagKey verify{"verify"};
inline constexpr FlagKey diagnose{"diagnose"};
inline constexpr OptionalIntegerKey rounds{"rounds"};
inline constexpr ListKey require{"require"};

inline constexpr TextKey device{"device"};
inline constexpr OptionalIntegerKey port{"port"};
inline constexpr TextKey gid{"gid"};
inline constexpr TextKey iface{"iface"};
inline constexpr OptionalIntegerKey sl{"sl"};
inline constexpr OptionalIntegerKey tclass{"tclass"};
inline constexpr TextKey cpu{"cpu"};
inline constexpr TextKey wait{"wait"};
inline constexpr OptionalIntegerKey memoryNode{"memory-node"};
inline constexpr FlagKey hugePages{"huge-pages"};

inline constexpr TextKey qp{"qp"};
inline constexpr TextKey connect{"connect"};
inline constexpr TextKey mtu{"mtu"};
inline constexpr OptionalIntegerKey pkey{"pkey"};
inline constexpr IntegerKey qps{"qps"};
inline constexpr OptionalIntegerKey inlineSize{"inline"};
inline constexpr OptionalIntegerKey cqMod{"cq-mod"};
inline constexpr IntegerKey postList{"post-list"};
inline constexpr FlagKey srq{"srq"};
inline constexpr FlagKey immediate{"immediate"};
inline constexpr TextKey atomic{"atomic"};
inline constexpr IntegerKey qpTimeout{"qp-timeout"};
inline constexpr IntegerKey retries{"retries"};
inline constexpr TextKey relaxedOrdering{"relaxed-ordering"};

inline constexpr TextKey mpiPath{"mpi-path"};
inline constexpr TextKey sync{"sync"};
inline constexpr IntegerKey ranks{"ranks"};
inline constexpr TextKey mpiPrefix{"mpi-prefix"};
inline constexpr ListKey mca{"mca"};

inline constexpr TextKey pairs{"pairs"};
inline constexpr IntegerKey parallel{"parallel"};
inline constexpr FlagKey load{"load"};

inline constexpr ListKey env{"env"};
inline constexpr TextKey setup{"setup"};
inline constexpr TextKey launcher{"launcher"};
inline constexpr TextKey jump{"jump"};
inline constexpr OptionalIntegerKey slurmJob{"slurm-job"};
inline constexpr TextKey slurmOptions{"slurm-options"};

} // namespace key
} // namespace rdmascope
