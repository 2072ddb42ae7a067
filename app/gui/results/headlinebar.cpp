#include "app/gui/results/headlinebar.h"

#include "app/gui/compare/blocktable.h"
#include "app/gui/results/resulttabs.h"
#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"
#include "core/report/nodetable.h"

#include <QClipboard>
#include <QGuiApplication>
#include <QHBoxLayout>
#include <QToolButton>

namespace rdmascope {
namespace {

HeadlineText headlineOfCurrentRun(const ViewState& view) {
    const auto* current = view.currentRun();
    if (!current)
        return {Tone::Info, view.loading() ? "Opening…" : "rdmascope",
                "A latency explorer for RDMA and MPI networks"};
    const auto& summary = current->snapshot->summary;
    HeadlineText text{toneOf(markOf(summary)), qt(headlineOf(summary, view.unit())),
                      qt(join(detailsOf(summary, view.unit()), " "))};
    if (const auto& baseline = view.baseline()) {
        auto sentence = qt(baseline->verdict.sentence);
        if (baseline->verdict.leads(summary.result)) {
            text.tone = Tone::Warning;
            std::swap(text.lead, sentence);
        }
        text.details.prepend(sentence + " ");
    }
    if (view.runs().size() > 1) text.details.prepend("Of " + current->name + ". ");
    return text;
}

} // namespace

HeadlineBar::HeadlineBar(ViewState& view, const ResultTabs& tabs)
    : ViewPage(view), m_tabs(tabs), m_label(new HeadlineLabel) {
    m_label->setAccessibleName("Headline");
    auto* copy = new QToolButton;
    copy->setText("Copy");
    copy->setAccessibleName("Copy the headline");
    copy->setToolTip("Copy this summary");
    setLook(copy, "link");
    connect(copy, &QToolButton::clicked, this, [this] {
        QGuiApplication::clipboard()->setText(
            (m_label->text() + "\n" + m_label->accessibleDescription()).trimmed());
    });
    connect(&tabs, &ResultTabs::headlineChanged, this, &ViewPage::invalidate);

    auto* row = new QHBoxLayout(this);
    row->setContentsMargins(12, 5, 8, 0);
    row->addWidget(m_label, 1);
    row->addWidget(copy, 0, Qt::AlignTop);
}

void HeadlineBar::refresh() {
    const auto ofPage = m_tabs.headline();
    m_label->setHeadline(ofPage ? *ofPage : headlineOfCurrentRun(view()));
}

} // namespace rdmascope
