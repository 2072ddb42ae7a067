#include "app/gui/plan/settingsform.h"

#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFocusEvent>
#include <QFormLayout>
#include <QLabel>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace rdmascope {
namespace {

// Empty for the default.
QString typedValue(const QWidget* editor, const SettingSpec& spec) {
    if (const auto* box = qobject_cast<const QCheckBox*>(editor)) {
        const auto* value = box->isChecked() ? "on" : "off";
        return value == spec.fallback ? "" : value;
    }
    if (const auto* list = qobject_cast<const QComboBox*>(editor)) return list->currentData().toString();
    if (const auto* lines = qobject_cast<const QPlainTextEdit*>(editor)) return lines->toPlainText();
    return qobject_cast<const QLineEdit*>(editor)->text();
}

void showValue(QWidget* editor, const SettingSpec& spec, const QString& value) {
    if (auto* box = qobject_cast<QCheckBox*>(editor))
        box->setChecked((value.isEmpty() ? qt(spec.fallback) : value) == "on");
    else if (auto* list = qobject_cast<QComboBox*>(editor))
        list->setCurrentIndex(std::max(list->findData(value), 0));
    else if (auto* lines = qobject_cast<QPlainTextEdit*>(editor))
        lines->setPlainText(value);
    else
        qobject_cast<QLineEdit*>(editor)->setText(value);
}

} // namespace

SettingsForm::SettingsForm(PlanDraft& draft) : m_draft(draft), m_form(new QFormLayout(this)) {
    m_form->setContentsMargins({});
    m_form->setVerticalSpacing(4);
    std::string_view group;
    for (const auto& spec : settingTable()) {
        if (std::exchange(group, spec.group) != spec.group) {
            auto* heading = plainLabel(qt(group).toUpper(), TextRole::Heading);
            heading->setContentsMargins(0, 6, 0, 0);
            m_form->addRow(heading);
        }
        const Field field{&spec, makeEditor(spec, m_fields.size()), plainLabel(qt(spec.name)),
                          paragraph({}, TextRole::Error)};
        const auto help = plainToolTip("--" + qt(spec.name) + "\n" + qt(spec.help));
        field.editor->setAccessibleName(qt(spec.name));
        field.editor->setAccessibleDescription(qt(spec.help));
        field.editor->setToolTip(help);
        field.editor->setFocusPolicy(Qt::StrongFocus);
        field.editor->installEventFilter(this);
        field.name->setToolTip(help);
        showValue(field.editor, spec, {});
        m_form->addRow(field.name, field.editor);
        m_form->addRow(field.problem);
        m_form->setRowVisible(field.problem, false);
        m_fields.push_back(field);
    }
    connect(&draft, &PlanDraft::changed, this, &SettingsForm::showValues);
    connect(&draft, &PlanDraft::scopeChanged, this, &SettingsForm::showValues);
    showValues();
}

QWidget* SettingsForm::makeEditor(const SettingSpec& spec, std::size_t index) {
    const auto storeIt = [this, index] { store(m_fields[index]); };
    const auto fallback = spec.fallback.empty() ? QString("automatic") : qt(spec.fallback);
    if (spec.type == SettingType::Flag) {
        auto* box = new QCheckBox;
        connect(box, &QCheckBox::clicked, this, storeIt);
        return box;
    }
    if (spec.type == SettingType::Choice) {
        auto* list = new QComboBox;
        list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        list->addItem(spec.fallback.empty() ? fallback : fallback + " (default)");
        for (const auto& choice : spec.choices)
            if (choice != spec.fallback) list->addItem(qt(choice), qt(choice));
        connect(list, &QComboBox::activated, this, storeIt);
        return list;
    }
    if (spec.type == SettingType::List) {
        auto* lines = new QPlainTextEdit;
        lines->setPlaceholderText("one on each line");
        lines->setTabChangesFocus(true);
        lines->setFixedHeight(fontMetrics().lineSpacing() * 3 + 4);
        return lines;
    }
    auto* line = new QLineEdit;
    line->setPlaceholderText(spec.has(SettingSpec::RunsCode) ? "none" : fallback);
    connect(line, &QLineEdit::returnPressed, this, storeIt);
    return line;
}

bool SettingsForm::eventFilter(QObject* watched, QEvent* event) {
    if (event->type() == QEvent::Wheel && qobject_cast<QComboBox*>(watched)) {
        event->ignore(); // so that it scrolls the panel
        return true;
    }
    if (event->type() != QEvent::FocusOut) return false;
    const auto reason = static_cast<QFocusEvent*>(event)->reason();
    if (reason != Qt::ActiveWindowFocusReason && reason != Qt::PopupFocusReason)
        store(*std::ranges::find(m_fields, watched, &Field::editor));
    return false;
}

Result<void> SettingsForm::store(Field& field) {
    const auto name = field.spec->name;
    const auto typed = typedValue(field.editor, *field.spec).toStdString();
    Settings checked;
    Result<void> result;
    for (const auto& value : split(typed, field.spec->type == SettingType::List ? "\n" : ""))
        if (result) result = checked.set(name, value);
    field.problem->setText(result ? QString() : qt(result.error().message()));
    m_form->setRowVisible(field.problem, !result);
    setLook(field.editor, result ? "" : "error");
    if (!result || qt(typed) == field.shown) return result;

    m_draft.edit([&, node = field.node](Plan& plan) {
        setSetting(plan, node, name, "");
        auto& settings = node.empty() ? plan.settings : plan.perNode[node];
        settings = settings.with(checked);
    });
    return {};
}

Result<void> SettingsForm::commit() {
    for (auto& field : m_fields)
        if (auto stored = store(field); !stored) return stored;
    return {};
}

void SettingsForm::showValues() {
    const auto& plan = m_draft.plan();
    for (auto& field : m_fields) {
        const auto& spec = *field.spec;
        const auto node = spec.has(SettingSpec::PerNode) ? m_draft.scope() : "";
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
        m_form->setRowVisible(field.problem, false);
        setLook(field.editor, "");
        auto nameFont = font();
        nameFont.setBold(!value.isEmpty());
        nameFont.setItalic(!node.empty());
        field.name->setFont(nameFont);
    }
}

} // namespace rdmascope
