// The widget that edits one setting, whatever its type. An empty value stands for the default.
#pragma once

#include "core/model/settings.h"

#include <QString>

#include <functional>

class QWidget;

namespace rdmascope {

// `entered` is called on Enter, a click or a choice.
QWidget* makeEditor(const SettingSpec& spec, const std::function<void()>& entered);

// The entries of a list are on lines of their own.
QString typedValue(const QWidget* editor, const SettingSpec& spec);
void showValue(QWidget* editor, const SettingSpec& spec, const QString& value);

} // namespace rdmascope
