#include "core/analysis/rules/findingsink.h"

#include "core/analysis/rules/rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

constexpr std::size_t mostOfAKind = 8;

std::string mergeKey(const Subject& subject) {
    return fmt::format("{} {} {}", nameOf(subject.id), nameOf(subject.severity), subject.key);
}

} // namespace

void FindingSink::setSeries(std::vector<SeriesId> series) {
    m_series = std::move(series);
    m_troubles.clear();
}

bool FindingSink::knows(const Subject& subject) const {
    return m_byKey.contains(mergeKey(subject));
}

bool FindingSink::hasFound(RuleId id) const {
    return std::ranges::count(m_troubles, id) != 0;
}

bool FindingSink::merge(const Subject& subject) {
    if (subject.severity != Severity::Info && !hasFound(subject.id)) m_troubles.emplace_back(subject.id);
    if (const auto known = m_byKey.find(mergeKey(subject)); known != m_byKey.end()) {
        extend(m_entries[known->second], subject);
        return true;
    }
    const auto& alike = m_tallies[subject.id].entries[subject.severity];
    if (alike.size() < mostOfAKind) return false;
    auto& last = m_entries[alike.back()];
    last.foldedKeys.insert(subject.key);
    extend(last, subject);
    return true;
}

void FindingSink::add(const Subject& subject, FindingText finding) {
    m_byKey[mergeKey(subject)] = m_entries.size();
    m_tallies[subject.id].entries[subject.severity].push_back(m_entries.size());
    m_entries.push_back({{.id = subject.id,
                          .severity = subject.severity,
                          .message = std::move(finding.message),
                          .evidence = std::move(finding.evidence),
                          .remedy = std::move(finding.remedy),
                          .place = finding.place.value_or(ruleOf(subject.id).place),
                          .rerun = std::move(finding.rerun),
                          .isRootCause = finding.isRootCause,
                          .stalls = finding.stalls}});
    extend(m_entries.back(), subject);
}

void FindingSink::extend(Entry& entry, const Subject& subject) {
    for (const auto& node : subject.nodes)
        if (!node.empty() && entry.nodes.insert(node).second) entry.finding.nodes.push_back(node);
    for (const auto index : m_series)
        if (auto& series = entry.finding.series; series.empty() || series.back() != index)
            series.push_back(index);
}

void FindingSink::passed(RuleId id, std::string_view remark) {
    auto& tally = m_tallies[id];
    tally.passed = true;
    if (tally.remark.empty()) tally.remark = remark;
}

void FindingSink::unchecked(RuleId id, std::string_view why) {
    if (auto& tally = m_tallies[id]; tally.unchecked.empty()) tally.unchecked = why;
}

Diagnosis FindingSink::finish() {
    Diagnosis diagnosis;
    for (const auto& rule : ruleTable()) {
        const auto& tally = m_tallies[rule.id];
        const auto before = diagnosis.findings.size();
        for (const auto& [severity, ofSeverity] : tally.entries)
            for (const auto index : ofSeverity) {
                auto& entry = m_entries[index];
                if (!entry.foldedKeys.empty())
                    entry.finding.message +=
                        fmt::format(" Also: {} more like it.", formatCount(entry.foldedKeys.size()));
                diagnosis.findings.push_back(std::move(entry.finding));
            }
        if (diagnosis.findings.size() != before) continue;
        // What could not be checked for one series has not passed.
        if (!tally.unchecked.empty())
            diagnosis.unchecked.push_back({rule.id, tally.unchecked});
        else if (tally.passed && !rule.passed.empty())
            diagnosis.passed.push_back(
                {rule.id, fmt::format("{}{}{}", rule.passed, tally.remark.empty() ? "" : " ", tally.remark)});
    }
    return diagnosis;
}

} // namespace rdmascope::rules
