#include "app/gui/window/activitybar.h"

#include "app/gui/theme/elidedlabel.h"
#include "app/gui/theme/plaintext.h"

#include <QHBoxLayout>
#include <QProgressBar>

#include <cmath>

namespace rdmascope {
namespace {

constexpr int progressSteps = 1000;

QString outcomeInWords(const Run& run) {
    const auto took = formatQuantity(Quantity::Elapsed, std::round(run.duration.count() * 10) / 10);
    if (run.status == Status::Complete) return "Finished in " + took;
    if (run.status == Status::Cancelled) return "Stopped after " + took;
    return run.status == Status::Partial ? "Finished in part, in " + took : "Failed";
}

} // namespace

ActivityBar::ActivityBar(Workbench& bench) : m_text(new ElidedLabel("muted")), m_bar(new QProgressBar) {
    m_text->setAccessibleName("Activity");
    m_text->setAlignment(Qt::AlignRight | Qt::AlignVCenter);
    m_bar->setAccessibleName("Progress of the run");
    m_bar->setRange(0, progressSteps);
    m_bar->setTextVisible(false);
    m_bar->setFixedWidth(160);
    m_bar->hide();
    setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
    m_text->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(8, 0, 6, 0);
    row->addWidget(m_text, 1);
    row->addWidget(m_bar);

    connect(&bench.live, &LiveRun::started, this, [this] { showProgress({.activity = "Starting"}); });
    connect(&bench.live, &LiveRun::progressed, this, &ActivityBar::showProgress);
    connect(&bench.live, &LiveRun::finished, this, [this](const SnapshotPtr& snapshot) {
        m_bar->hide();
        say(outcomeInWords(snapshot->run));
    });
}

void ActivityBar::say(const QString& text) {
    m_text->setText(text);
}

void ActivityBar::showProgress(const Progress& progress) {
    auto text = qt(progress.activity);
    if (progress.left && progress.left->count() > 0)
        text += " · " + formatQuantity(Quantity::Elapsed, std::ceil(progress.left->count())) + " left";
    say(text);
    m_bar->setValue(qRound(progress.fraction * progressSteps));
    m_bar->show();
}

} // namespace rdmascope
