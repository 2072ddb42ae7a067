#include "app/gui/plan/varypanel.h"

#include "app/gui/theme/advice.h"
#include "app/gui/theme/layouts.h"
#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"
#include "core/planning/pickers.h"

#include <QBoxLayout>
#include <QLabel>
#include <QLineEdit>
#include <QMenu>
#include <QToolButton>

namespace rdmascope {

VaryPanel::VaryPanel(Workbench& bench)
    : m_bench(bench),
      m_rows(new QVBoxLayout),
      m_entry(new QLineEdit),
      m_problem(paragraph({}, TextRole::Error)) {
    m_entry->setPlaceholderText("Compare values: mtu=1024,4096");
    m_entry->setAccessibleName("Setting to vary");
    m_entry->setToolTip(
        "A setting and its values; then Enter. Each gets a curve, and they are measured in turns.");
    m_problem->hide();
    auto* more = makeMoreButton("Common comparisons");

    auto* entry = new QHBoxLayout;
    entry->setSpacing(3);
    entry->addWidget(m_entry);
    entry->addWidget(more);
    auto* column = new QVBoxLayout(this);
    column->setContentsMargins({});
    column->setSpacing(5);
    column->addWidget(plainLabel("VARY", TextRole::Heading));
    column->addLayout(m_rows);
    column->addLayout(entry);
    column->addWidget(m_problem);

    connect(m_entry, &QLineEdit::returnPressed, this, [this] { commit(); });
    connect(m_entry, &QLineEdit::textEdited, m_problem, &QWidget::hide);
    connect(more, &QToolButton::clicked, this, [this, more] {
        QMenu menu(this);
        fillMenu(menu);
        menu.exec(more->mapToGlobal(more->rect().bottomLeft()));
    });
    connect(&bench.draft, &PlanDraft::changed, this, &VaryPanel::showVaried);
}

Result<void> VaryPanel::apply(const PlanEdit& change) {
    m_problem->hide();
    try {
        m_bench.draft.edit(change);
    } catch (const Error& error) {
        m_problem->setText(inWindowWords(error.failure().message()));
        m_problem->show();
        return tl::unexpected(error.failure());
    }
    return {};
}

Result<void> VaryPanel::commit() {
    const auto typed = m_entry->text().trimmed().toStdString();
    if (typed.empty()) return {};
    return apply([&](Plan& plan) {
               if (const auto* spec = findSetting(lowerCase(trim(splitAssignment(typed).first))))
                   setSetting(plan, "", spec->name, "");
               valueOrThrow(plan.addVaried(typed));
           })
        .map([this] { m_entry->clear(); });
}

void VaryPanel::fillMenu(QMenu& menu) {
    menu.setToolTipsVisible(true);
    for (const auto& choice : varyChoices(m_bench.nodes.preview().snapshot->run)) {
        auto* action = menu.addAction(qt(choice.text), [this, change = choice.apply] { apply(change); });
        action->setEnabled(choice.refusal.empty());
        action->setToolTip(
            plainToolTip(inWindowWords(choice.refusal.empty() ? choice.help : choice.refusal)));
    }
    menu.addSeparator();
    std::string_view group;
    QMenu* submenu = nullptr;
    for (const auto& spec : settingTable()) {
        if (spec.has(SettingSpec::WholeRun)) continue;
        if (std::exchange(group, spec.group) != spec.group) submenu = menu.addMenu(qt(group));
        submenu->addAction(qt(spec.label), [this, &spec] {
            m_entry->setText(qt(spec.name) + "=" +
                             (spec.type == SettingType::Flag ? "off,on" : qt(join(spec.choices, ","))));
            m_entry->setFocus();
        });
    }
}

void VaryPanel::addRow(const QString& text, const PlanEdit& remove) {
    auto* cross = new QToolButton;
    cross->setText("×");
    cross->setAutoRaise(true);
    cross->setAccessibleName("Stop varying " + text);
    connect(cross, &QToolButton::clicked, this, [this, remove] { apply(remove); });
    auto* row = new QWidget;
    auto* line = new QHBoxLayout(row);
    line->setContentsMargins({});
    line->addWidget(paragraph(text), 1);
    line->addWidget(cross);
    m_rows->addWidget(row);
}

void VaryPanel::showVaried() {
    clearLayout(*m_rows);
    const auto& plan = m_bench.draft.plan();
    std::vector<std::string> labels;
    labels.reserve(plan.variants.size());
    for (const auto& variant : plan.variants) labels.push_back(describe(variant.label));
    if (!labels.empty())
        addRow(qt(join(labels, " · ")).left(300), [](Plan& edited) { edited.variants.clear(); });
    for (const auto& varied : plan.vary)
        addRow(qt(varied.name) + ": " + qt(join(varied.values, " · ")),
               [varied](Plan& edited) { std::erase(edited.vary, varied); });
}

} // namespace rdmascope
