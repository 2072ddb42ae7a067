// Every run that the window knows: stored, opened, pasted or in progress. The current run and the ticked ones
// are shown, and only those are held in memory.
#pragma once

#include "app/gui/state/jobs.h"
#include "app/gui/state/snapshot.h"
#include "core/store/library.h"

#include <QAbstractTableModel>

namespace rdmascope {

enum class RunId { None };

struct ShownRun {
    RunId id = RunId::None;
    QString name;
    int colour = 0;
    SnapshotPtr snapshot;
    std::filesystem::path file;
};

class RunsModel : public QAbstractTableModel {
    Q_OBJECT
public:
    enum Column { Name, Started, Outcome, Latency, Bandwidth, Nodes, Tests, Tags, Notes, ColumnCount };
    static constexpr int sortRole = Qt::UserRole;

    struct Entry {
        RunId id = RunId::None;
        StoredRun stored;
        bool ticked = false;
        bool live = false;
        bool loading = false;
        SnapshotPtr snapshot;

        QString name() const;
        QString startTime() const; // with the day, unless that is today
    };

    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;
    Qt::ItemFlags flags(const QModelIndex& index) const override;
    bool setData(const QModelIndex& index, const QVariant& value, int role) override;

    const Entry& entry(int row) const { return m_entries.at(row); }
    int rowOf(RunId id) const; // -1 if it is gone
    RunId current() const { return m_current; }
    std::vector<ShownRun> shown() const; // in the order of their colours; without those still being read
    bool loading() const;

    void listLibrary();
    void add(const std::filesystem::path& file, const SnapshotPtr& snapshot, bool ticked); // makes it current
    void beginLive(const std::filesystem::path& file, const Plan& plan, const Annotation& annotation);
    void showLive();
    void updateLive(const SnapshotPtr& snapshot);

    void setCurrent(RunId id);
    void setTicked(RunId id, bool ticked);
    void remove(RunId id); // from the list only
    void setUnit(RateUnit unit);

    bool isBaseline(const StoredRun& run) const;
    void setAsBaseline(const StoredRun& run, bool wanted);

signals:
    void shownChanged();
    void baselinesChanged();
    void failed(const rdmascope::Failure& failure);

private:
    Entry* find(RunId id);
    Entry& entryFor(const std::filesystem::path& file);
    bool isShown(const Entry& entry) const { return entry.ticked || entry.id == m_current; }
    void merge(std::vector<StoredRun> stored);
    std::vector<const Entry*> shownEntries() const;
    QString cellOf(const Entry& entry, int column) const;
    QVariant sortKeyOf(const Entry& entry, int column) const;
    void redrawAll();
    void load(Entry& entry);
    void annotate(Entry& entry, const Annotation& annotation);
    void update(Entry* entry);

    std::vector<Entry> m_entries;
    RunId m_current = RunId::None;
    int m_lastId = 0;
    std::vector<StoredRun> m_baselines;
    RateUnit m_unit = RateUnit::Bits;
    BackgroundJobs m_jobs;
};

} // namespace rdmascope
