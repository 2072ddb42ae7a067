#include "app/gui/lists/findingspanel.h"

#include "app/gui/theme/banner.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "app/gui/theme/theme.h"
#include "core/analysis/wording.h"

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
    auto words = diagnosis.summary ? describe(*diagnosis.summary) : "";
    for (const auto& finding : diagnosis.findings)
        words += finding.message + finding.evidence + finding.remedy;
    for (const auto* notes : {&diagnosis.passed, &diagnosis.unchecked})
        for (const auto& note : *notes) words += note.text;
    return words;
}

} // namespace

class FindingsPanel::Card : public QWidget {
public:
    explicit Card(const Finding& finding)
        : m_tone(static_cast<Tone>(finding.severity)), m_series(finding.series), m_buttons(new QVBoxLayout) {
        auto* message = paragraph(qt(finding.message));
        auto bold = font();
        bold.setBold(true);
        message->setFont(bold);
        auto* words = new QVBoxLayout;
        words->setSpacing(2);
        words->addWidget(message);
        if (!finding.evidence.empty()) words->addWidget(paragraph(qt(finding.evidence), TextRole::Muted));
        if (!finding.remedy.empty()) words->addWidget(paragraph(qt(finding.remedy)));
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
    const Diagnosis none;
    const auto& diagnosis = current ? current->snapshot->diagnosis : none;
    auto words = std::to_string(current ? static_cast<int>(current->id) : 0) + wordsOf(diagnosis) +
                 std::to_string(current ? current->snapshot->marks.size() : 0);
    if (view().unit() == RateUnit::Bytes) words += " in bytes";
    if (words != m_listed) rebuild(diagnosis);
    m_listed = std::move(words);
    for (auto* card : m_cards) card->markIfAbout(view().seriesIndex());
}

void FindingsPanel::rebuild(const Diagnosis& diagnosis) {
    clearLayout(*m_column);
    m_cards.clear();
    if (const auto* current = view().currentRun()) addMarks(*current->snapshot);
    QStringList rest;
    for (const auto& finding : diagnosis.findings) {
        if (m_cards.size() < mostCards)
            addCard(finding);
        else if (rest.size() < 200)
            rest << qt(nameOf(finding.id)) + ": " + qt(finding.message);
    }
    if (const auto unlisted = diagnosis.findings.size() - m_cards.size() - rest.size(); unlisted != 0)
        rest << qt(formatCount(unlisted)) + " more are in the report.";
    if (!rest.isEmpty()) m_column->addWidget(paragraph(rest.join('\n')));
    const auto addText = [this](const QString& text) {
        auto* label = paragraph(text);
        label->setContentsMargins(4, 4, 4, 2);
        m_column->addWidget(label);
    };
    if (diagnosis.summary) addText(qt(describe(*diagnosis.summary, view().unit())));
    if (wordsOf(diagnosis).empty())
        addText("What is wrong with a run, and what to do about it, appears here.");
    addNotes("Passed", diagnosis.passed);
    addNotes("Could not be checked", diagnosis.unchecked);
}

void FindingsPanel::addMarks(const RunSnapshot& snapshot) {
    if (snapshot.marks.empty()) return;
    const auto met = std::ranges::count(snapshot.marks, true, &RequirementCheck::met);
    QStringList lines{
        qt("Pass marks: " + formatCount(met) + " of " + formatCount(snapshot.marks.size()) + " met.")};
    for (const auto& mark : snapshot.marks)
        if (!mark.met && lines.size() <= 20)
            lines << qt(mark.requirement + " is not met: " + mark.measured +
                        (mark.test.empty() ? "" : " in " + describeSubject(mark)));
    auto* banner = new Banner(this);
    banner->setClosable(false);
    m_column->addWidget(banner);
    banner->say(met == std::ssize(snapshot.marks) ? Tone::Good : Tone::Error, lines.join('\n'));
}

void FindingsPanel::addCard(const Finding& finding) {
    auto* card = m_cards.emplace_back(new Card(finding));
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
    for (const auto& note : notes) lines << qt(nameOf(note.id)) + ": " + qt(note.text);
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
        const bool below = finding > 0 && finding < std::ssize(m_cards);
        m_scroll->verticalScrollBar()->setValue(below ? m_cards[finding]->y() : 0);
    });
}

} // namespace rdmascope
