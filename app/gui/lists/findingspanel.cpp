#include "app/gui/lists/findingspanel.h"

#include "app/gui/theme/advice.h"
#include "app/gui/theme/banner.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/base/text.h"

#include <QCoreApplication>
#include <QLabel>
#include <QPainter>
#include <QPushButton>
#include <QScrollArea>
#include <QScrollBar>
#include <QTimer>
#include <QToolButton>

namespace rdmascope {
namespace {

constexpr std::size_t mostCards = 30;

std::string wordsOf(const Diagnosis& diagnosis) {
    std::string words;
    for (const auto& finding : diagnosis.findings)
        words += finding.message + finding.evidence + finding.remedy;
    for (const auto* notes : {&diagnosis.passed, &diagnosis.unchecked})
        for (const auto& note : *notes) words += note.text;
    return words;
}

} // namespace

class FindingsPanel::Card : public QWidget {
public:
    Card(FindingGroup group, const std::vector<Finding>& findings)
        : m_group(std::move(group)),
          m_tone(static_cast<Tone>(findings[m_group.first].severity)),
          m_buttons(new QVBoxLayout) {
        const auto& finding = findings[m_group.first];
        m_series = finding.series;
        for (const auto other : m_group.others)
            std::ranges::copy(findings[other].series, std::back_inserter(m_series));
        auto* message =
            paragraph(inWindowWords(finding.message + " " + describeOthers(m_group, findings)).trimmed());
        auto bold = font();
        bold.setBold(true);
        message->setFont(bold);
        auto* words = new QVBoxLayout;
        words->setSpacing(2);
        words->addWidget(message);
        if (!contains(finding.message, finding.evidence))
            words->addWidget(paragraph(qt(finding.evidence), TextRole::Muted));
        if (!finding.remedy.empty()) words->addWidget(paragraph(inWindowWords(finding.remedy)));
        m_buttons->setSpacing(3);
        m_buttons->addWidget(plainLabel(qt(nameOf(finding.id)), TextRole::Muted), 0, Qt::AlignRight);
        m_buttons->addStretch();
        auto* row = new QHBoxLayout(this);
        row->setContentsMargins(30, 6, 6, 6);
        row->addLayout(words, 1);
        row->addLayout(m_buttons);
        setAccessibleName(qt(nameOf(finding.severity)) + " " + qt(nameOf(finding.id)));
    }

    QPushButton* addButton(const QString& caption) {
        auto* button = new QPushButton(plainCaption(caption));
        m_buttons->insertWidget(m_buttons->count() - 1, button);
        return button;
    }

    bool holds(std::size_t finding) const {
        return finding == m_group.first || std::ranges::count(m_group.others, finding) != 0;
    }

    void markIfAbout(std::optional<SeriesId> series) {
        m_marked = series && std::ranges::count(m_series, *series) != 0;
        update();
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override {
        QPainter painter(this);
        if (m_marked) painter.fillRect(rect(), colours().tint(colourOf(m_tone), 0.08));
        painter.fillRect(0, height() - 1, width(), 1, colours().grid);
        paintBadge(painter, QRectF(6, 6, 16, 16), m_tone);
    }

private:
    FindingGroup m_group;
    Tone m_tone; // whose first three are the severities
    std::vector<SeriesId> m_series;
    QVBoxLayout* m_buttons;
    bool m_marked = false;
};

FindingsPanel::FindingsPanel(ViewState& view) : ViewPage(view), m_column(new QVBoxLayout) {
    auto* content = new QWidget;
    m_scroll = scrolling(content);
    m_scroll->setFocusPolicy(Qt::TabFocus);
    m_scroll->setAccessibleName("Findings");
    fillWithCanvas(*content);
    m_column->setSpacing(3);
    auto* padded = new QVBoxLayout(content);
    padded->setContentsMargins(8, 4, 8, 6);
    padded->addLayout(m_column);
    padded->addStretch();
    auto* whole = new QVBoxLayout(this);
    whole->setContentsMargins({});
    whole->addWidget(m_scroll);
}

void FindingsPanel::refresh() {
    const auto* current = view().currentRun();
    const RunSnapshot none;
    const auto& snapshot = current ? *current->snapshot : none;
    auto words =
        join({std::to_string(current ? static_cast<int>(current->id) : 0), wordsOf(snapshot.diagnosis),
              headlineOf(snapshot.summary, view().unit()), std::to_string(snapshot.marks.size())});
    if (words != m_listed) rebuild(snapshot);
    m_listed = std::move(words);
    for (auto* card : m_cards) card->markIfAbout(view().seriesIndex());
}

void FindingsPanel::addText(const QString& text) {
    if (text.isEmpty()) return;
    auto* label = paragraph(inWindowWords(text));
    label->setContentsMargins(4, 4, 4, 2);
    m_column->addWidget(label);
}

void FindingsPanel::rebuild(const RunSnapshot& snapshot) {
    constexpr qsizetype mostLines = 200;
    const auto& diagnosis = snapshot.diagnosis;
    clearLayout(*m_column);
    m_cards.clear();
    addMarks(snapshot);
    QStringList rest;
    const auto groups = groupsOf(diagnosis.findings);
    for (const auto& group : groups) {
        const auto& finding = diagnosis.findings[group.first];
        if (m_cards.size() < mostCards)
            addCard(group, diagnosis.findings);
        else if (rest.size() < mostLines)
            rest << qt(nameOf(finding.id)) + ": " + qt(finding.message);
    }
    if (const auto unlisted = groups.size() - m_cards.size() - rest.size(); unlisted != 0)
        rest << "The report has " + qt(formatCount(unlisted)) + " more.";
    addText(rest.join('\n'));
    addText(qt(join(detailsOf(snapshot.summary, view().unit()), " ")));
    if (m_column->count() == 0 && wordsOf(diagnosis).empty())
        addText("What is wrong with a run, and what to do about it, appears here.");
    addNotes("Passed", diagnosis.passed);
    addNotes("Could not be checked", diagnosis.unchecked);
}

// Of a cluster, the table of nodes says who misses them.
void FindingsPanel::addMarks(const RunSnapshot& snapshot) {
    constexpr qsizetype mostLines = 20;
    if (snapshot.marks.empty() || snapshot.summary.isCluster) return;
    const bool allAreMet = !snapshot.summary.missedMark;
    QStringList lines;
    for (const auto& mark : snapshot.marks)
        if (lines.size() < mostLines && (allAreMet || !mark.met))
            lines << qt(mark.requirement + (mark.met ? " is met: " : " is not met: ") + mark.measured +
                        (mark.test.empty() ? "" : " in " + describeSubject(mark)));
    auto* banner = new Banner(this);
    banner->setClosable(false);
    banner->setAccessibleName("Results of the pass marks");
    m_column->addWidget(banner);
    banner->say(allAreMet ? Tone::Good : Tone::Error, lines.join('\n'));
}

void FindingsPanel::addCard(const FindingGroup& group, const std::vector<Finding>& findings) {
    const auto& finding = findings[group.first];
    auto* card = m_cards.emplace_back(new Card(group, findings));
    m_column->addWidget(card);
    if (finding.rerun)
        connect(card->addButton(qt(finding.rerun->title)), &QPushButton::clicked, this,
                [this, rerun = *finding.rerun] { emit rerunRequested(rerun); });
    if (!finding.series.empty() && finding.series.size() < view().currentRun()->snapshot->run.series.size())
        connect(card->addButton("Show the series"), &QPushButton::clicked, this,
                [this, run = view().currentRun()->id, series = finding.series.front()] {
                    view().select(run, series);
                });
}

void FindingsPanel::addNotes(const QString& title, const std::vector<CheckNote>& notes) {
    if (notes.empty()) return;
    QStringList lines;
    for (const auto& note : notes) lines << qt(nameOf(note.id)) + ": " + inWindowWords(note.text);
    auto* text = paragraph(lines.join('\n'), TextRole::Muted);
    text->setContentsMargins(22, 0, 0, 4);
    text->hide();
    auto* toggle = makeDisclosure(title + " (" + QString::number(notes.size()) + ")");
    connect(toggle, &QToolButton::toggled, text, &QWidget::setVisible);
    m_column->addWidget(toggle);
    m_column->addWidget(text);
}

void FindingsPanel::reveal(int finding) {
    // The first may have the pass marks above it. The others have no place until they have been laid out.
    QTimer::singleShot(0, this, [this, finding] {
        QCoreApplication::sendPostedEvents();
        const auto card = std::ranges::find_if(m_cards, [&](const Card* one) { return one->holds(finding); });
        m_scroll->verticalScrollBar()->setValue(finding > 0 && card != m_cards.end() ? (*card)->y() : 0);
    });
}

} // namespace rdmascope
