// Which runs there are, and which of them are in memory.
#include "app/gui/state/runsmodel.h"

#include "app/gui/theme/theme.h"
#include "core/import/open.h"
#include "core/store/journal.h"

#include <QDateTime>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

void summarizeInto(StoredRun& stored, const Run& run) {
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

std::vector<ShownRun> RunsModel::shown() const {
    std::vector<const Entry*> entries;
    for (const auto& entry : m_entries)
        if (isShown(entry) && entry.snapshot) entries.push_back(&entry);
    std::ranges::stable_sort(entries, {}, [](const Entry* entry) { return entry->stored.startedAt; });
    std::vector<ShownRun> runs;
    runs.reserve(entries.size());
    for (const auto* entry : entries) {
        auto name = entry->name();
        if (std::ranges::count(entries, name, &Entry::name) > 1)
            name = (name + " " + entry->startTime()).trimmed();
        runs.push_back({entry->id, name, entry->colour.value_or(0), entry->snapshot});
    }
    return runs;
}

bool RunsModel::loading() const {
    return std::ranges::any_of(m_entries,
                               [this](const Entry& entry) { return entry.loading && isShown(entry); });
}

void RunsModel::listLibrary() {
    m_jobs.add([] { return listRuns(runsFolder()); },
               [this](std::vector<StoredRun> stored) { merge(std::move(stored)); });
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
        else if (entry.inLibrary())
            gone.push_back(entry.id);
    }
    if (!m_entries.empty()) emit dataChanged(index(0, Outcome), index(rowCount() - 1, Outcome));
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
        entry.ours = !snapshot->run.version.empty();
        entry.snapshot = snapshot;
        entry.stored.annotation = snapshot->run.annotation;
        summarizeInto(entry.stored, snapshot->run);
    }
    if (!isShown(entry)) chooseColour(entry);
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
        summarizeInto(entry.stored, run);
        entry.snapshot = snapshotOf(run, Diagnosis{});
    }
    entry.stored.status = Status::Running;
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
    summarizeInto(entry->stored, snapshot->run);
    update(&*entry);
}

void RunsModel::setCurrent(RunId id) {
    if (id == m_current) return;
    auto* next = find(id);
    auto* previous = find(m_current);
    if (next && !isShown(*next)) chooseColour(*next);
    m_current = id;
    update(next);
    update(previous);
}

void RunsModel::setTicked(RunId id, bool ticked) {
    auto* entry = find(id);
    if (!entry || entry->ticked == ticked) return;
    if (!isShown(*entry)) chooseColour(*entry);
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

// A run keeps its colour unless a run that is already shown has it.
void RunsModel::chooseColour(Entry& entry) {
    std::set<int> taken;
    for (const auto& other : m_entries)
        if (other.id != entry.id && isShown(other) && other.colour) taken.insert(*other.colour);
    if (entry.colour && !taken.contains(*entry.colour)) return;
    int colour = m_nextColour;
    for (int tried = 1; taken.contains(colour); ++tried)
        colour = tried < seriesColourCount ? (m_nextColour + tried) % seriesColourCount : tried;
    entry.colour = colour;
    m_nextColour = (colour + 1) % seriesColourCount;
}

void RunsModel::update(Entry* entry) {
    if (!entry) return;
    if (isShown(*entry) && !entry->snapshot && !entry->live && !entry->loading) load(*entry);
    if (!isShown(*entry) && !entry->live && entry->ours) entry->snapshot.reset();
    const int row = rowOf(entry->id);
    emit dataChanged(index(row, 0), index(row, ColumnCount - 1));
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
            if (snapshot && !loaded->live) loaded->snapshot = *snapshot;
            if (!snapshot) {
                loaded->ticked = false;
                if (id == m_current) m_current = RunId::None;
                emit failed(snapshot.error());
            }
            update(loaded);
        });
}

void RunsModel::annotate(Entry& entry, const Annotation& annotation) {
    if (entry.ours)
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
