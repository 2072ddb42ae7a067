// The table of settings, which drives validation, flags, forms, differences and the reference page,
// and a checked set of values for them.
#pragma once

#include "core/base/failure.h"
#include "core/model/catalogue.h"
#include "core/model/settingkeys.h"

#include <map>
#include <span>
#include <vector>

namespace rdmascope {

enum class SettingType {
    Flag,     // "on" or "off"
    Integer,  // from `least` to `most`
    Duration, // seconds, from `least` to `most`
    Choice,   // one of `choices`
    Text,     // any text that `check` accepts
    List,     // texts that `check` accepts, given by repeating the flag
};

class Settings;

// One test of a set-up, in which a setting may or may not have an effect.
struct SettingContext {
    const TestSpec& test;
    const Settings& settings;
    std::span<const std::string> nodes; // empty where they are not known
};

// What a setting needs to have an effect, beside a test of one of its families.
struct SettingCondition {
    bool (*holds)(const SettingContext&) = nullptr; // null where it needs nothing more
    std::string_view needs;                         // "a bandwidth test, or --load"
};

struct SettingSpec {
    enum Trait : unsigned {
        ForVerbs = 1,
        ForTcp = 2,
        ForMpi = 4,
        ForAll = ForVerbs | ForTcp | ForMpi,
        PerNode = 8,   // may differ between nodes
        WholeRun = 16, // cannot differ between the variants of a run
        RunsCode = 32, // makes a node or this machine run something that the plan names
        OfTests = 64,  // goes with the choice of tests, so a preset replaces it
        OfSite = 128,  // says how to reach the nodes or set them up, so a probe needs it too

    };

    std::string_view name;
    std::string_view group; // its heading in help, the form and the reference page
    SettingType type = SettingType::Text;
    unsigned traits = 0;
    std::string_view fallback; // the default; empty where it is chosen at each run, as `help` says
    std::string_view help;
    std::vector<std::string> choices;
    double least = 0;
    double most = 0;
    Result<std::string> (*check)(std::string_view) = nullptr; // gives the value's usual spelling
    SettingCondition condition;

    bool has(Trait trait) const { return (traits & trait) != 0; }
    bool appliesTo(Family family) const { return (traits & (1U << static_cast<unsigned>(family))) != 0; }
    bool affects(const SettingContext& context) const;
};

std::span<const SettingSpec> settingTable();
const SettingSpec* findSetting(std::string_view name);

// The settings that someone chose. Reading one that nobody chose gives its default.
class Settings {
public:
    using Values = std::map<std::string, std::vector<std::string>, std::less<>>;

    // Checks and stores a value. A List gains an entry, which replaces one with the same KEY=.
    Result<void> set(std::string_view name, std::string_view value);
    void erase(std::string_view name);

    // These settings, with the other's on top.
    Settings with(const Settings& other) const;

    // Whether the setting has an effect on the test between these nodes, or on the load beside it.
    bool hasEffect(std::string_view name, const TestSpec& test,
                   std::span<const std::string> nodes = {}) const;

    // These settings, without those that have no such effect.
    Settings forTest(const TestSpec& test, std::span<const std::string> nodes = {}) const;

    bool operator[](FlagKey name) const { return text(name) == "on"; }
    int operator[](IntegerKey name) const;
    std::optional<int> operator[](OptionalIntegerKey name) const { return integer(name); }
    Seconds operator[](DurationKey name) const;
    std::string operator[](TextKey name) const { return text(name); }
    std::vector<std::string> operator[](ListKey name) const { return list(name); }

    // These take any name, for code that walks the table.
    bool has(std::string_view name) const { return m_values.contains(name); }
    std::string text(std::string_view name) const; // a List's entries are joined by spaces
    std::vector<std::string> list(std::string_view name) const;
    std::optional<int> integer(std::string_view name) const;

    const Values& values() const { return m_values; }
    bool empty() const { return m_values.empty(); }
    bool operator==(const Settings&) const = default;

private:
    Values m_values;
};

// The bandwidth test that --load runs beside a latency test.
const TestSpec& loadTestFor(const TestSpec& test, const Settings& settings);

// Splits "KEY=VALUE" at its first equals sign.
std::pair<std::string, std::string> splitAssignment(std::string_view entry);

} // namespace rdmascope
