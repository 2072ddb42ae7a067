// Which runs there are, and which of them are in memory.
#include "app/gui/state/runsmodel.h"

#include "core/history/baseline.h"
#include "core/import/open.h"
#include "core/store/journal.h"

#include <QDateTime>

#include <algorithm>

namespace rdmascope {
namespace {

void summarizeInto(StoredRun& stored, const RunSnapshot& snapshot) {
    const auto& run = snapshot.run;
    if (hasEnded(run.status)) stored.digest = digestOf(snapshot.summary);
    if (!run.startedAt.empty()) stored.startedAt = run.startedAt;
    stored.plan = run.plan;
    stored.status = run.status;
    stored.duration = run.duration;
    if (!run.version.empty()) stored.nodes = nodesOf(run.plan);
    if (!stored.tests.empty()) return;
    for (const auto& series : run.series)
        if (std::ranges::count(stored.tests, series.step.test) == 0) stored.tests.push_back(series.step.test);
}

} // namespace

int RunsModel::rowOf(RunId id) const {
    const auto found = std::ranges::find(m_entries, id, &Entry::id);
    return found == m_entries.end() ? -1 : static_cast<int>(found - m_entries.begin());
}

RunsModel::Entry* RunsModel::find(RunId id) {
    const int row = rowOf(id);
    return row < 0 ? nullptr : &m_entries[row];
}

RunsModel::Entry& RunsModel::entryFor(const std::filesystem::path& file) {
    for (auto& entry : m_entries)
        if (!file.empty() && entry.stored.file == file) return entry;
    beginInsertRows({}, rowCount(), rowCount());
    m_entries.push_back({.id = RunId{++m_lastId}, .stored = {.file = file}});
    endInsertRows();
    return m_entries.back();
}

// The oldest first, so that a baseline and its rival always have the same two colours.
std::vector<const RunsModel::Entry*> RunsModel::shownEntries() const {
    std::vector<const Entry*> entries;
    for (const auto& entry : m_entries)
        if (isShown(entry) && entry.snapshot) entries.push_back(&entry);
    std::ranges::stable_sort(entries, {}, [](const Entry* entry) { return entry->stored.startedAt; });
    return entries;
}

std::vector<ShownRun> RunsModel::shown() const {
    const auto entries = shownEntries();
    std::vector<ShownRun> runs;
    runs.reserve(entries.size());
    for (const auto* entry : entries) {
        auto name = entry->name();
        if (std::ranges::count(entries, name, &Entry::name) > 1)
            name = (name + " " + entry->startTime()).trimmed();
        runs.push_back({entry->id, name, static_cast<int>(runs.size()), entry->snapshot, entry->stored.file});
    }
    return runs;
}

bool RunsModel::loading() const {
    return std::ranges::any_of(m_entries,
                               [this](const Entry& entry) { return entry.loading && isShown(entry); });
}

void RunsModel::listLibrary() {
    m_jobs.add([] { return std::pair(rdmascope::listLibrary(), listBaselines()); },
               [this](std::pair<std::vector<StoredRun>, std::vector<StoredRun>> listed) {
                   auto [runs, baselines] = std::move(listed);
                   const bool sameBaselines = std::ranges::equal(m_baselines, baselines, isCopyOf);
                   m_baselines = std::move(baselines);
                   merge(std::move(runs));
                   if (!sameBaselines) emit baselinesChanged();
               });
}

void RunsModel::redrawAll() {
    if (!m_entries.empty())
        emit dataChanged(index(0, 0), index(rowCount() - 1, ColumnCount - 1),
                         {Qt::DisplayRole, Qt::DecorationRole});
}

void RunsModel::setUnit(RateUnit unit) {
    m_unit = unit;
    redrawAll();
}

bool RunsModel::isBaseline(const StoredRun& run) const {
    return std::ranges::any_of(m_baselines,
                               [&](const StoredRun& baseline) { return isCopyOf(baseline, run); });
}

void RunsModel::setAsBaseline(const StoredRun& run, bool wanted) {
    m_jobs.add([run, wanted] { return wanted ? setBaseline(run.file) : clearBaseline(run.plan); },
               [this](const Result<void>& done) {
                   if (!done) emit failed(done.error());
                   listLibrary();
               });
}

void RunsModel::merge(std::vector<StoredRun> stored) {
    std::map<std::string, StoredRun*> unlisted;
    for (auto& run : stored) unlisted[run.file] = &run;
    std::vector<RunId> gone;
    for (auto& entry : m_entries) {
        const auto listed = unlisted.extract(entry.stored.file);
        if (entry.snapshot || entry.live || entry.loading) continue;
        if (listed)
            entry.stored = std::move(*listed.mapped());
        else
            gone.push_back(entry.id);
    }
    redrawAll();
    for (const auto id : gone) remove(id);
    if (unlisted.empty()) return;
    beginInsertRows({}, rowCount(), rowCount() + static_cast<int>(unlisted.size()) - 1);
    for (const auto& [file, run] : unlisted)
        m_entries.push_back({.id = RunId{++m_lastId}, .stored = std::move(*run)});
    endInsertRows();
}

void RunsModel::add(const std::filesystem::path& file, const SnapshotPtr& snapshot, bool ticked) {
    auto& entry = entryFor(file);
    if (!entry.live) {
        entry.stored.isOurs = !snapshot->run.version.empty();
        entry.snapshot = snapshot;
        entry.stored.annotation = snapshot->run.annotation;
        summarizeInto(entry.stored, *snapshot);
    }
    entry.ticked |= ticked;
    setCurrent(entry.id); // first, since a run that is not shown is dropped from memory
    update(&entry);
}

void RunsModel::beginLive(const std::filesystem::path& file, const Plan& plan, const Annotation& annotation) {
    auto& entry = entryFor(file);
    entry.live = true;
    if (entry.stored.startedAt.empty()) {
        entry.stored.annotation = annotation;
        const Run run{.version = RDMASCOPE_VERSION,
                      .startedAt = QDateTime::currentDateTimeUtc().toString(Qt::ISODate).toStdString(),
                      .plan = plan};
        entry.snapshot = snapshotOf(run, Diagnosis{});
        summarizeInto(entry.stored, *entry.snapshot);
    }
    entry.stored.status = Status::Running;
    entry.stored.digest.reset();
    update(&entry);
}

void RunsModel::showLive() {
    if (const auto entry = std::ranges::find(m_entries, true, &Entry::live); entry != m_entries.end())
        setCurrent(entry->id);
}

void RunsModel::updateLive(const SnapshotPtr& snapshot) {
    const auto entry = std::ranges::find(m_entries, true, &Entry::live);
    if (entry == m_entries.end()) return;
    entry->snapshot = snapshot;
    entry->live = snapshot->run.status == Status::Running;
    if (entry->live && !entry->stored.tests.empty()) return emit shownChanged();
    entry->stored.tests.clear();
    summarizeInto(entry->stored, *snapshot);
    update(&*entry);
}

void RunsModel::setCurrent(RunId id) {
    if (id == m_current) return;
    auto* next = find(id);
    auto* previous = find(m_current);
    m_current = id;
    update(next);
    update(previous);
}

void RunsModel::setTicked(RunId id, bool ticked) {
    auto* entry = find(id);
    if (!entry || entry->ticked == ticked) return;
    entry->ticked = ticked;
    update(entry);
}

void RunsModel::remove(RunId id) {
    const int row = rowOf(id);
    if (row < 0 || m_entries[row].live) return;
    if (id == m_current) m_current = RunId::None;
    beginRemoveRows({}, row, row);
    m_entries.erase(m_entries.begin() + row);
    endRemoveRows();
    emit shownChanged();
}

void RunsModel::update(Entry* entry) {
    if (!entry) return;
    if (isShown(*entry) && !entry->snapshot && !entry->live && !entry->loading) load(*entry);
    if (!isShown(*entry) && !entry->live && entry->stored.isOurs) entry->snapshot.reset();
    const int row = rowOf(entry->id);
    emit dataChanged(index(row, 0), index(row, ColumnCount - 1));
    // The other shown runs may have changed colour.
    for (const auto* shown : shownEntries()) {
        const auto name = index(rowOf(shown->id), Name);
        emit dataChanged(name, name, {Qt::DecorationRole});
    }
    emit shownChanged();
}

void RunsModel::load(Entry& entry) {
    entry.loading = true;
    m_jobs.add(
        [file = entry.stored.file] {
            return openRun(file).map([](Run&& run) { return snapshotOf(std::move(run)); });
        },
        [this, id = entry.id](const Result<SnapshotPtr>& snapshot) {
            auto* loaded = find(id);
            if (!loaded) return;
            loaded->loading = false;
            if (snapshot && !loaded->live) {
                loaded->snapshot = *snapshot;
                summarizeInto(loaded->stored, **snapshot);
            }
            if (!snapshot) {
                loaded->ticked = false;
                if (id == m_current) m_current = RunId::None;
                emit failed(snapshot.error());
            }
            update(loaded);
        });
}

void RunsModel::annotate(Entry& entry, const Annotation& annotation) {
    if (entry.stored.isOurs)
        if (const auto stored = annotateRun(entry.stored.file, annotation); !stored)
            return emit failed(stored.error());
    entry.stored.annotation = annotation;
    update(&entry);
    if (!entry.snapshot) return;
    m_jobs.add(
        [old = entry.snapshot, annotation] {
            auto run = old->run;
            run.annotation = annotation;
            return snapshotOf(std::move(run), old->diagnosis);
        },
        [this, id = entry.id](const SnapshotPtr& snapshot) {
            auto* renamed = find(id);
            if (!renamed || renamed->live) return;
            renamed->snapshot = snapshot;
            update(renamed);
        });
}

} // namespace rdmascope
