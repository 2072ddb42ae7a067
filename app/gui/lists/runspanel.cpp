#include "app/gui/lists/runspanel.h"

#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/tables.h"

#include <QAction>
#include <QBoxLayout>
#include <QClipboard>
#include <QFile>
#include <QGuiApplication>
#include <QHeaderView>
#include <QLineEdit>
#include <QMessageBox>
#include <QMouseEvent>
#include <QPushButton>
#include <QScopedValueRollback>
#include <QSortFilterProxyModel>
#include <QTableView>
#include <QToolButton>

namespace rdmascope {

class RunFilter : public QSortFilterProxyModel {
public:
    RunFilter(RunsModel& runs, QObject* parent) : QSortFilterProxyModel(parent), m_runs(runs) {
        setSourceModel(&runs);
        setSortRole(RunsModel::sortRole);
    }

    void setQuery(const QString& query) {
        m_query = query.toStdString();
        invalidateRowsFilter();
    }

    const RunsModel::Entry& entryAt(const QModelIndex& index) const {
        return m_runs.entry(mapToSource(index).row());
    }

protected:
    bool filterAcceptsRow(int row, const QModelIndex& /*parent*/) const override {
        return m_query.empty() || matches(m_runs.entry(row).stored, m_query);
    }

private:
    RunsModel& m_runs;
    std::string m_query;
};

namespace {

constexpr auto everyRunIsListed = "Every run is saved, and listed here.";

// A click on the tick box overlays that run on the current one, so it must not also make it the current one.
class TickGuard : public QObject {
public:
    explicit TickGuard(QTableView* table) : QObject(table), m_table(table) {
        table->viewport()->installEventFilter(this);
    }

    bool eventFilter(QObject* /*watched*/, QEvent* event) override {
        const auto type = event->type();
        if (type != QEvent::MouseButtonPress && type != QEvent::MouseButtonDblClick &&
            type != QEvent::MouseButtonRelease)
            return false;
        const auto* click = static_cast<QMouseEvent*>(event);
        const auto index = m_table->indexAt(click->pos());
        if (click->button() != Qt::LeftButton || index.column() != RunsModel::Name ||
            click->pos().x() > m_table->visualRect(index).left() + 22)
            return false;
        if (type != QEvent::MouseButtonRelease)
            m_table->model()->setData(
                index, index.data(Qt::CheckStateRole) == Qt::Checked ? Qt::Unchecked : Qt::Checked,
                Qt::CheckStateRole);
        return true;
    }

private:
    QTableView* m_table;
};

} // namespace

RunsPanel::RunsPanel(RunsModel& runs)
    : m_runs(runs),
      m_filter(new RunFilter(runs, this)),
      m_table(makeTable("Runs", everyRunIsListed)),
      m_controls(new QWidget),
      m_search(new QLineEdit) {
    m_table->setModel(m_filter);
    m_table->setSortingEnabled(true);
    m_table->sortByColumn(RunsModel::Started, Qt::DescendingOrder);
    m_table->setEditTriggers(QAbstractItemView::DoubleClicked);
    for (int column = 0; const int characters : {32, 18, 11, 11, 13, 18, 16, 7})
        m_table->setColumnWidth(column++, characters * fontMetrics().horizontalAdvance('n') * 9 / 10);
    m_table->setColumnWidth(RunsModel::Notes, 60);
    new TickGuard(m_table);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->addWidget(m_table);
    makeActions();
    makeControls();

    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this,
            [this](const QModelIndex& index) {
                if (m_byUser && index.isValid() && m_table->hasFocus())
                    m_runs.setCurrent(m_filter->entryAt(index).id);
            });
    connect(m_table, &QTableView::clicked, this,
            [this](const QModelIndex& index) { m_runs.setCurrent(m_filter->entryAt(index).id); });
    connect(&runs, &RunsModel::shownChanged, this, &RunsPanel::followCurrent, Qt::QueuedConnection);
    connect(&runs, &RunsModel::baselinesChanged, this, &RunsPanel::followCurrent);
    followCurrent();
}

void RunsPanel::makeActions() {
    const auto add = [this](const QString& text, const QKeySequence& keys, auto action) {
        auto* made = m_table->addAction(text, keys, [this, action] {
            if (const auto* entry = currentEntry()) action(StoredRun(entry->stored));
        });
        made->setShortcutContext(Qt::WidgetShortcut);
        return made;
    };
    m_again = add("Run &again", {}, [this](const StoredRun& run) { emit rerunRequested(run); });
    m_resume = add("Re&sume", {}, [this](const StoredRun& run) { emit resumeRequested(run); });
    m_baseline = add("Set as baseline", {},
                     [this](const StoredRun& run) { m_runs.setAsBaseline(run, !m_runs.isBaseline(run)); });
    add("Tic&k the selected runs", Qt::CTRL | Qt::Key_T, [this](const StoredRun&) { tickSelected(); });
    m_usePlan = add("&Use its plan", {}, [this](const StoredRun& run) { emit planRequested(run.plan); });
    m_edits = {add("&Rename", Qt::Key_F2, [this](const StoredRun&) { editCurrent(RunsModel::Name); }),
               add("Edit &tags", {}, [this](const StoredRun&) { editCurrent(RunsModel::Tags); }),
               add("Edit &notes", {}, [this](const StoredRun&) { editCurrent(RunsModel::Notes); })};
    add("Copy the file's &path", {},
        [](const StoredRun& run) { QGuiApplication::clipboard()->setText(qt(run.file.string())); });
    m_discard = add("Move to the trash…", QKeySequence::Delete, [this](const StoredRun&) { askToDiscard(); });
    m_again->setToolTip("Measure with this run's plan again");
    m_baseline->setToolTip("Later runs of this run's plan are held against their baseline");
    m_resume->setToolTip("Finish the series that this run did not");
}

void RunsPanel::makeControls() {
    m_search->setPlaceholderText("Search runs");
    m_search->setAccessibleName("Search runs");
    m_search->setClearButtonEnabled(true);
    m_search->setFixedWidth(170);
    connect(m_search, &QLineEdit::textChanged, this, [this](const QString& query) {
        setPlaceholder(*m_table, query.isEmpty() ? everyRunIsListed : "No run matches the search.");
        m_filter->setQuery(query);
    });
    connect(m_search, &QLineEdit::textChanged, this, &RunsPanel::followCurrent);
    auto* row = new QHBoxLayout(m_controls);
    row->setContentsMargins(0, 2, 8, 2);
    row->setSpacing(4);
    for (auto* action : {m_again, m_resume, m_baseline, m_discard}) {
        auto* button = new QToolButton;
        button->setDefaultAction(action);
        button->setAutoRaise(true);
        row->addWidget(button);
    }
    row->addWidget(m_search);
}

void RunsPanel::focusSearch() {
    m_search->setFocus();
    m_search->selectAll();
}

const RunsModel::Entry* RunsPanel::currentEntry() const {
    const int row = m_runs.rowOf(m_runs.current());
    return row < 0 ? nullptr : &m_runs.entry(row);
}

void RunsPanel::followCurrent() {
    const auto* entry = currentEntry();
    const bool idle = entry && !entry->live;
    const bool ours = idle && entry->stored.isOurs;
    m_again->setEnabled(ours);
    m_usePlan->setEnabled(ours);
    m_resume->setEnabled(ours && isCutShort(entry->stored.status));
    m_discard->setEnabled(idle);
    m_discard->setText(entry && !isKeptByLibrary(entry->stored.file) ? "Take off the list"
                                                                     : "Move to the trash…");
    m_baseline->setEnabled(ours && entry->stored.status == Status::Complete);
    m_baseline->setText(entry && m_runs.isBaseline(entry->stored) ? "Clear baseline" : "Set as baseline");
    for (auto* action : m_edits) action->setEnabled(idle);

    const auto index = m_filter->mapFromSource(m_runs.index(m_runs.rowOf(m_runs.current()), 0));
    if (index.row() == m_table->currentIndex().row() && m_table->selectionModel()->hasSelection()) return;
    const QScopedValueRollback guard(m_byUser, false);
    m_table->selectionModel()->setCurrentIndex(
        index, QItemSelectionModel::ClearAndSelect | QItemSelectionModel::Rows);
}

void RunsPanel::editCurrent(int column) {
    const auto index = m_table->currentIndex().siblingAtColumn(column);
    m_table->scrollTo(index);
    m_table->edit(index);
}

void RunsPanel::tickSelected() {
    std::vector<RunId> ids;
    for (const auto& index : m_table->selectionModel()->selectedRows())
        ids.push_back(m_filter->entryAt(index).id);
    for (const auto id : ids) m_runs.setTicked(id, true);
}

void RunsPanel::askToDiscard() {
    std::vector<RunId> ids;
    QStringList names; // of those that would be missed
    bool trashes = false;
    for (const auto& index : m_table->selectionModel()->selectedRows()) {
        const auto& entry = m_filter->entryAt(index);
        if (entry.live) continue;
        ids.push_back(entry.id);
        trashes |= isKeptByLibrary(entry.stored.file);
        if (entry.stored.isOurs || isKeptByLibrary(entry.stored.file)) names << entry.name();
    }
    if (names.isEmpty()) return discard(ids);
    const auto what = names.size() == 1 ? "“" + names.front() + "”" : QString::number(names.size()) + " runs";
    const QString verb = trashes ? "Move to the trash" : "Take out of the history";
    auto* question = new QMessageBox(QMessageBox::NoIcon, verb, {}, QMessageBox::Cancel, this);
    question->setTextFormat(Qt::PlainText);
    question->setText(trashes ? "Move " + what + " to the trash?"
                              : "Take " + what + " off the list and out of its trend? No file is deleted.");
    question->setAttribute(Qt::WA_DeleteOnClose);
    auto* yes = question->addButton(verb, QMessageBox::AcceptRole);
    question->setDefaultButton(yes);
    connect(yes, &QPushButton::clicked, this, [this, ids] { discard(ids); });
    question->open();
}

// A file from elsewhere is only forgotten.
void RunsPanel::discard(const std::vector<RunId>& ids) {
    const QScopedValueRollback guard(m_byUser, false);
    for (const auto id : ids) {
        const int row = m_runs.rowOf(id);
        if (row < 0) continue;
        const auto& entry = m_runs.entry(row);
        if (QFile file(entry.stored.file);
            isKeptByLibrary(entry.stored.file) && file.exists() && !file.moveToTrash())
            return emit failed(
                {.cause = "Cannot move " + entry.stored.file.string() + " to the trash.",
                 .nextStep = "Check that its folder can be written, or delete the file yourself."});
        forgetFile(entry.stored.file);
        m_runs.remove(id);
    }
}

} // namespace rdmascope
