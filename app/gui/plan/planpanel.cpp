#include "app/gui/plan/planpanel.h"

#include "app/gui/plan/pathform.h"
#include "app/gui/plan/settingsform.h"
#include "app/gui/plan/varypanel.h"
#include "app/gui/theme/banner.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"

#include <QLabel>
#include <QToolButton>

#include <cmath>

namespace rdmascope {

PlanPanel::PlanPanel(Workbench& bench)
    : m_bench(bench),
      m_nodes(new NodePanel(bench)),
      m_vary(new VaryPanel(bench)),
      m_advanced(makeDisclosure("Advanced")),
      m_otherSettings(paragraph({}, TextRole::Muted)),
      m_column(new QVBoxLayout(this)),
      m_outlook(new QVBoxLayout),
      m_duration(plainLabel({}, TextRole::Muted)) {
    m_duration->setAccessibleName("Estimated duration");

    auto* foot = new QHBoxLayout;
    foot->addWidget(m_advanced);
    foot->addStretch();
    foot->addWidget(m_duration);
    m_outlook->setSpacing(4);
    m_column->setContentsMargins(10, 10, 10, 10);
    m_column->setSpacing(12);
    m_column->addWidget(m_nodes);
    m_column->addWidget(new PathForm(bench));
    m_column->addWidget(m_vary);
    m_column->addLayout(m_outlook);
    m_column->addLayout(foot);
    m_column->addWidget(m_otherSettings);
    m_column->addStretch(1);
    m_otherSettings->hide();

    connect(m_advanced, &QToolButton::toggled, this, &PlanPanel::showAdvanced);
    connect(&bench.draft, &PlanDraft::changed, this, &PlanPanel::showOtherSettings);
    connect(&bench.nodes, &NodeRoster::previewChanged, this, &PlanPanel::showOutlook);
}

Result<void> PlanPanel::commit() {
    // Settings first, since they say how the nodes are to be reached.
    return (m_settings ? m_settings->commit() : Result<void>())
        .and_then([this] { return m_vary->commit(); })
        .and_then([this] { return m_nodes->commit(); });
}

void PlanPanel::showAdvanced(bool open) {
    if (!m_settings) {
        m_settings = new SettingsForm(m_bench.draft);
        m_column->insertWidget(m_column->count() - 1, m_settings);
        auto* previous = static_cast<QWidget*>(m_advanced);
        for (auto* field : m_settings->findChildren<QWidget*>(Qt::FindDirectChildrenOnly))
            if (field->focusPolicy() == Qt::StrongFocus) setTabOrder(std::exchange(previous, field), field);
    }
    m_settings->setVisible(open);
}

// Nothing that shapes a run may be out of sight while the form is closed.
void PlanPanel::showOtherSettings() {
    const SettingNames picked{key::test, key::qp,    key::mpiPath, key::device,
                              key::port, key::iface, key::gid,     key::cpu};
    const auto& plan = m_bench.draft.plan();
    std::vector<std::string> parts;
    for (const auto& [name, values] : plan.settings.values())
        if (std::ranges::count(picked, name) == 0)
            parts.push_back(join({std::string(name), plan.settings.text(name)}, " "));
    for (const auto& [node, own] : plan.perNode)
        for (const auto& [name, values] : own.values())
            parts.push_back(join({node + ":", std::string(name), own.text(name)}, " "));
    m_otherSettings->setText(qt(join(parts, " · ")).left(400));
    m_otherSettings->setVisible(!parts.empty());
}

void PlanPanel::showOutlook() {
    constexpr int mostNotes = 4;
    const auto& preview = m_bench.nodes.preview();
    clearLayout(*m_outlook);
    std::set<std::string> said;
    const auto note = [&](Tone tone, const std::string& text, const std::string& more) {
        if (m_outlook->count() == mostNotes || !said.insert(text).second) return;
        auto* banner = new Banner(this);
        banner->setClosable(false);
        banner->setAccessibleName("Known before the run");
        banner->setToolTip(plainToolTip(qt(more).trimmed()));
        m_outlook->addWidget(banner);
        banner->say(tone, qt(text));
    };
    if (preview.refusal) note(Tone::Error, preview.refusal->message(), "");
    for (const auto& finding : preview.snapshot->diagnosis.findings)
        if (finding.severity != Severity::Info)
            note(finding.severity == Severity::Error ? Tone::Error : Tone::Warning,
                 finding.message + " " + finding.remedy, finding.evidence);
    for (const auto& series : preview.snapshot->run.series)
        if (series.failure && said.empty()) note(Tone::Error, series.failure->message(), "");
    m_duration->setText(preview.duration > Seconds(0)
                            ? "takes about " +
                                  formatQuantity(Quantity::Elapsed, std::ceil(preview.duration->count()))
                            : "");
}

} // namespace rdmascope
