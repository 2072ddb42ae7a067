#include "app/gui/plan/settingsform.h"

#include "app/gui/plan/settingeditor.h"
#include "app/gui/theme/advice.h"
#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"
#include "core/planning/pickers.h"

#include <QComboBox>
#include <QFocusEvent>
#include <QFormLayout>
#include <QLabel>

namespace rdmascope {
namespace {

constexpr int advancedLabelWidth = 142;

QString helpOf(const SettingSpec& spec) {
    auto help = qt(spec.help) + ".";
    if (spec.type == SettingType::Integer && spec.most < 1e6)
        help += QString(" From %1 to %2.").arg(spec.least).arg(spec.most);
    if (spec.condition.holds) help += qt(" It needs " + std::string(spec.condition.needs) + ".");
    return inWindowWords(help);
}

bool matchesSearch(const SettingSpec& spec, const QString& search) {
    const auto text = qt(spec.label) + " --" + qt(spec.name) + " " + qt(spec.help);
    return std::ranges::all_of(search.split(' '),
                               [&](const QString& word) { return text.contains(word, Qt::CaseInsensitive); });
}

} // namespace

bool SettingsForm::isMain(SettingName name) {
    return name == key::sizes || name == key::time || name == key::require;
}

SettingsForm::SettingsForm(Workbench& bench, Part part)
    : m_bench(bench), m_part(part), m_form(new QFormLayout(this)) {
    m_form->setContentsMargins({});
    m_form->setVerticalSpacing(part == Part::Main ? 5 : 4);
    for (const auto& spec : settingTable()) {
        if (isMain(spec.name) != (part == Part::Main)) continue;
        if (part == Part::Advanced && !m_headings.contains(spec.group)) {
            auto* heading = m_headings[spec.group] = plainLabel(qt(spec.group).toUpper(), TextRole::Heading);
            heading->setContentsMargins(0, 6, 0, 0);
            m_form->addRow(heading);
        }
        const Field field{&spec,
                          makeEditor(spec, [this, index = m_fields.size()] { store(m_fields[index]); }),
                          plainLabel(qt(spec.label))};
        const auto tip = plainToolTip(helpOf(spec) + "\nOn the command line: --" + qt(spec.name));
        field.editor->setAccessibleName(qt(spec.label));
        field.editor->setAccessibleDescription(helpOf(spec));
        field.editor->setToolTip(tip);
        field.editor->setFocusPolicy(Qt::StrongFocus);
        field.editor->setMinimumWidth(60);
        field.editor->installEventFilter(this);
        field.name->setToolTip(tip);
        field.name->setFixedWidth(part == Part::Main ? mainLabelWidth : advancedLabelWidth);
        m_form->addRow(field.name, field.editor);
        m_fields.push_back(field);
    }
    connect(&bench.draft, &PlanDraft::changed, this, &SettingsForm::showValues);
    connect(&bench.draft, &PlanDraft::scopeChanged, this, &SettingsForm::showValues);
    connect(&bench.nodes, &NodeRoster::previewChanged, this, &SettingsForm::showApplicable);
    showValues();
}

bool SettingsForm::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Wheel && qobject_cast<QComboBox*>(watched)) {
        event->ignore(); // so that it scrolls the panel
        return true;
    }
    if (event->type() != QEvent::FocusIn && event->type() != QEvent::FocusOut) return false;
    auto& field = *std::ranges::find(m_fields, watched, &Field::editor);
    const auto reason = static_cast<QFocusEvent*>(event)->reason();
    if (reason == Qt::ActiveWindowFocusReason || reason == Qt::PopupFocusReason) return false;
    emit helpChanged(event->type() == QEvent::FocusIn ? helpOf(*field.spec) : QString());
    if (event->type() == QEvent::FocusOut) store(field);
    return false;
}

Result<void> SettingsForm::store(Field& field) {
    const auto name = field.spec->name;
    const auto typed = typedValue(field.editor, *field.spec).toStdString();
    Settings checked;
    Result<void> result;
    for (const auto& value : split(typed, field.spec->type == SettingType::List ? "\n" : ""))
        if (result) result = checked.set(name, value);
    setProblem(field, result ? QString() : inWindowWords(result.error().message()));
    if (!result || qt(typed) == field.shown) return result;

    m_bench.draft.edit([&, node = field.node](Plan& plan) {
        setSetting(plan, node, name, "");
        auto& settings = node.empty() ? plan.settings : plan.perNode[node];
        settings = settings.with(checked);
    });
    return {};
}

void SettingsForm::setProblem(Field& field, const QString& problem) {
    if (std::exchange(field.problem, problem) == problem) return;
    setLook(field.editor, problem.isEmpty() ? "" : "error");
    emit problemChanged();
}

QString SettingsForm::problem() const {
    for (const auto& field : m_fields)
        if (!field.problem.isEmpty()) return field.problem;
    return {};
}

Result<void> SettingsForm::commit() {
    for (auto& field : m_fields)
        if (auto stored = store(field); !stored) return stored;
    return {};
}

void SettingsForm::setSearch(const QString& search) {
    m_search = search.trimmed();
    showApplicable();
}

void SettingsForm::showValues() {
    const auto& plan = m_bench.draft.plan();
    for (auto& field : m_fields) {
        const auto& spec = *field.spec;
        const auto node = spec.has(SettingSpec::PerNode) ? m_bench.draft.scope() : "";
        std::vector<std::string> values;
        if (node.empty()) values = plan.settings.list(spec.name);
        if (plan.perNode.contains(node)) values = plan.perNode.at(node).list(spec.name);
        if (spec.type == SettingType::Flag || spec.type == SettingType::Choice)
            std::erase(values, spec.fallback);
        const auto value = qt(join(values, "\n"));
        if (value == field.shown && node == field.node) continue;
        field.node = node;
        field.shown = value;
        showValue(field.editor, spec, value);
        setProblem(field, {});
        auto nameFont = font();
        nameFont.setItalic(!node.empty());
        field.name->setFont(nameFont);
        setLook(field.name, value.isEmpty() ? "" : "set");
    }
    showApplicable();
}

void SettingsForm::showApplicable() {
    const auto& plan = m_bench.draft.plan();
    const auto tests = plan.settings.has(key::test) ? namedTests(plan.settings)
                                                    : testsInEffect(m_bench.nodes.preview().snapshot->run);
    const auto holdsForSomeTest = [&](auto holds) {
        return tests.empty() || std::ranges::any_of(tests, holds);
    };
    std::set<std::string_view> shownGroups;
    for (const auto& field : m_fields) {
        const auto& spec = *field.spec;
        // What varies may bring any setting into effect.
        const bool isKept = !field.shown.isEmpty() || !field.problem.isEmpty() || !plan.vary.empty() ||
                            !plan.variants.empty();
        const bool isForThem =
            holdsForSomeTest([&](const TestSpec* test) { return spec.isFor(test->transport); });
        const bool hasEffect = holdsForSomeTest(
            [&](const TestSpec* test) { return plan.settings.hasEffect(spec.name, *test, plan.nodes); });
        field.editor->setEnabled(isKept || hasEffect || !isForThem);
        field.name->setEnabled(field.editor->isEnabled());
        if (m_part == Part::Main) continue;
        const bool visible = m_search.isEmpty()
                                 ? isForThem || !field.shown.isEmpty() || !field.problem.isEmpty()
                                 : matchesSearch(spec, m_search);
        m_form->setRowVisible(field.editor, visible);
        if (visible) shownGroups.insert(spec.group);
    }
    for (const auto& [group, heading] : m_headings)
        m_form->setRowVisible(heading, shownGroups.contains(group));
}

} // namespace rdmascope
