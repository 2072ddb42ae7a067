#include "app/gui/results/headlinebar.h"

#include "app/gui/theme/elidedlabel.h"
#include "app/gui/theme/plaintext.h"
#include "core/analysis/figures.h"
#include "core/analysis/path.h"
#include "core/analysis/wording.h"
#include "core/base/text.h"

#include <QVBoxLayout>

namespace rdmascope {
namespace {

// The selected series, and the one of the other kind that was measured most like it.
std::string leadingFigures(const ViewState& view) {
    const auto& run = view.currentRun()->snapshot->run;
    const auto* selected = view.series();
    if (!selected) return {};
    const auto transport = [](const Step& step) {
        return step.spec() ? std::optional(step.spec()->transport) : std::nullopt;
    };
    const Series* partner = nullptr;
    for (const auto& trace : view.traces())
        if (const auto& step = trace.series->step;
            !partner && trace.run == &run && step.isLatency() != selected->step.isLatency() &&
            step.variant == selected->step.variant && transport(step) == transport(selected->step))
            partner = trace.series;
    std::vector<std::string> parts;
    for (const auto* series :
         selected->step.isLatency() ? std::array{selected, partner} : std::array{partner, selected})
        if (series && leadingPoint(*series)) parts.push_back(headlineText(run, *series, view.unit()));
    return join(parts, "  ·  ");
}

std::string inPlaceOfFigures(const RunSnapshot& snapshot) {
    if (snapshot.run.status == Status::Running) return "Measuring…";
    return !snapshot.diagnosis.summary ? "Nothing was measured" : "This series was not measured";
}

} // namespace

HeadlineBar::HeadlineBar(ViewState& view)
    : ViewPage(view), m_figures(new ElidedLabel("title")), m_verdict(new ElidedLabel("muted")) {
    m_figures->setAccessibleName("Headline");
    m_verdict->setAccessibleName("Verdict");
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins(12, 7, 12, 0);
    column->setSpacing(1);
    column->addWidget(m_figures);
    column->addWidget(m_verdict);
    setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
}

void HeadlineBar::refresh() {
    const auto* current = view().currentRun();
    if (!current) {
        m_figures->setText(view().loading() ? "Opening…" : "rdmascope");
        m_verdict->setText("A latency explorer for RDMA and MPI networks");
        return;
    }
    const auto& snapshot = *current->snapshot;
    auto title = leadingFigures(view());
    if (title.empty()) title = inPlaceOfFigures(snapshot);
    if (!snapshot.marks.empty()) title = describeOutcome(snapshot.marks) + "  ·  " + title;
    m_figures->setText(qt(title));

    QStringList words;
    if (view().runs().size() > 1) words << current->name;
    const bool several = view().series() && snapshot.run.series.size() > 2;
    if (several) words << qt(seriesLabel(snapshot.run, *view().series()));
    if (isCutShort(snapshot.run.status)) words << "This run is " + qt(nameOf(snapshot.run.status));
    // The summary is of the whole run, and would seem to contradict another series' figures.
    const auto& summary = snapshot.diagnosis.summary;
    if (summary && (!several || !snapshot.matrices.empty())) words << qt(describe(*summary, view().unit()));
    words.removeAll({});
    m_verdict->setText(words.join("  ·  "));
}

} // namespace rdmascope
