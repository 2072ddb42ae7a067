#include "app/gui/plan/settingeditor.h"

#include "app/gui/theme/plaintext.h"
#include "core/base/text.h"

#include <QCheckBox>
#include <QComboBox>
#include <QLineEdit>
#include <QPlainTextEdit>

namespace rdmascope {
namespace {

QString placeholderOf(const SettingSpec& spec) {
    if (spec.name == key::require) return "none, or p99<5us, bw>90%";
    if (spec.name == key::sizes) return "automatic, or 8..4K, 1M";
    if (spec.has(SettingSpec::RunsCode)) return "none";
    return spec.fallback.empty() ? "automatic" : qt(spec.fallback);
}

} // namespace

QWidget* makeEditor(const SettingSpec& spec, const std::function<void()>& entered) {
    if (spec.type == SettingType::Flag) {
        auto* box = new QCheckBox;
        box->setChecked(spec.fallback == "on");
        QObject::connect(box, &QCheckBox::clicked, box, entered);
        return box;
    }
    if (spec.type == SettingType::Choice) {
        auto* list = new QComboBox;
        list->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
        list->addItem(spec.fallback.empty() ? "automatic" : qt(spec.fallback) + " (default)");
        for (const auto& choice : spec.choices)
            if (choice != spec.fallback) list->addItem(qt(choice), qt(choice));
        QObject::connect(list, &QComboBox::activated, list, entered);
        return list;
    }
    // Pass marks hold no commas, so they fit on one line.
    if (spec.type == SettingType::List && spec.name != key::require) {
        auto* lines = new QPlainTextEdit;
        lines->setPlaceholderText("one on each line");
        lines->setTabChangesFocus(true);
        lines->setFixedHeight(lines->fontMetrics().lineSpacing() * 3 + 4);
        return lines;
    }
    auto* line = new QLineEdit;
    line->setPlaceholderText(placeholderOf(spec));
    QObject::connect(line, &QLineEdit::returnPressed, line, entered);
    return line;
}

QString typedValue(const QWidget* editor, const SettingSpec& spec) {
    if (const auto* box = qobject_cast<const QCheckBox*>(editor)) {
        const auto* value = box->isChecked() ? "on" : "off";
        return value == spec.fallback ? "" : value;
    }
    if (const auto* list = qobject_cast<const QComboBox*>(editor)) return list->currentData().toString();
    if (const auto* lines = qobject_cast<const QPlainTextEdit*>(editor)) return lines->toPlainText();
    const auto text = qobject_cast<const QLineEdit*>(editor)->text();
    return spec.type == SettingType::List ? qt(join(split(text.toStdString(), ",;"), "\n")) : text;
}

void showValue(QWidget* editor, const SettingSpec& spec, const QString& value) {
    if (auto* box = qobject_cast<QCheckBox*>(editor))
        box->setChecked((value.isEmpty() ? qt(spec.fallback) : value) == "on");
    else if (auto* list = qobject_cast<QComboBox*>(editor))
        list->setCurrentIndex(std::max(list->findData(value), 0));
    else if (auto* lines = qobject_cast<QPlainTextEdit*>(editor))
        lines->setPlainText(value);
    else
        qobject_cast<QLineEdit*>(editor)->setText(
            spec.type == SettingType::List ? QString(value).replace('\n', ", ") : value);
}

} // namespace rdmascope
