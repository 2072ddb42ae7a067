// Collects what the rules find, and merges repeats: a matrix has the same fault in thousands of series.
#pragma once

#include "core/analysis/findings.h"

#include <map>
#include <set>
#include <unordered_map>

namespace rdmascope::rules {

// Findings with the same id, severity and key are one, with the words of the first and the nodes of all.
struct Subject {
    RuleId id;
    Severity severity = Severity::Warning;
    std::vector<std::string> nodes;
    std::string key;
};

struct FindingText {
    std::string message;
    std::string evidence;
    std::string remedy;
    std::optional<Rerun> rerun;
    std::optional<Place> place; // where it is not the rule's usual one
    bool isRootCause = false;
    std::optional<StallPattern> stalls;
};

class FindingSink {
public:
    // The series that the next findings are about.
    void setSeries(std::vector<SeriesId> series);

    // `describe` is called only for a finding that is new.
    template <class Describe>
    void raise(const Subject& subject, Describe describe) {
        if (!merge(subject)) add(subject, describe());
    }

    bool knows(const Subject& subject) const;

    void passed(RuleId id, std::string_view remark = {});
    void unchecked(RuleId id, std::string_view why);

    // The warnings and errors about the present series.
    const std::vector<RuleId>& troubles() const { return m_troubles; }
    bool hasFound(RuleId id) const;

    Diagnosis finish(); // in the order of the rules

private:
    struct Entry {
        Finding finding;
        std::set<std::string> nodes;
        std::set<std::string> foldedKeys; // of other findings that there was no room for
    };
    struct Tally {
        std::map<Severity, std::vector<std::size_t>> entries;
        bool passed = false;
        std::string remark;
        std::string unchecked;
    };

    bool merge(const Subject& subject);
    void add(const Subject& subject, FindingText finding);
    void extend(Entry& entry, const Subject& subject);

    std::vector<Entry> m_entries;
    std::unordered_map<std::string, std::size_t> m_byKey;
    std::unordered_map<RuleId, Tally> m_tallies;
    std::vector<SeriesId> m_series;
    std::vector<RuleId> m_troubles;
};

} // namespace rdmascope::rules
