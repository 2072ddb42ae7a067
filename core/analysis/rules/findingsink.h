// Collects what the rules find, and merges repeats: a matrix has the same fault in thousands of series.
#pragma once

#include "core/analysis/findings.h"

#include <set>
#include <unordered_map>

namespace rdmascope::rules {

// Findings with the same id, severity and key are one, with the words of the first and the nodes of all.
struct Subject {
    std::string_view id;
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
};

class FindingSink {
public:
    // The series that the next findings are about.
    void turnTo(std::vector<std::size_t> series);

    // `describe` is called only for a finding that is new.
    template <class Describe>
    void raise(const Subject& subject, Describe describe) {
        if (!merge(subject)) add(subject, describe());
    }

    bool knows(const Subject& subject) const;

    void passed(std::string_view id, std::string_view remark = {});
    void unchecked(std::string_view id, std::string_view why);

    // The ids of the warnings and errors about the present series.
    const std::vector<std::string>& troubles() const { return m_troubles; }

    Diagnosis finish();

private:
    struct Entry {
        Finding finding;
        std::set<std::string> nodes;
        std::set<std::string> foldedKeys; // of other findings that there was no room for
    };
    struct Tally {
        std::array<std::vector<std::size_t>, 3> entries; // by severity
        bool passed = false;
        std::string remark;
        std::string unchecked;
    };

    bool merge(const Subject& subject);
    void add(const Subject& subject, FindingText finding);
    void extend(Entry& entry, const Subject& subject);

    std::vector<Entry> m_entries;
    std::unordered_map<std::string, std::size_t> m_byKey;
    std::unordered_map<std::string_view, Tally> m_tallies;
    std::vector<std::size_t> m_series;
    std::vector<std::string> m_troubles;
};

} // namespace rdmascope::rules
