// The core's messages name settings by their flags. In the window they name its controls.
#pragma once

#include "core/model/settings.h"

#include <QString>

namespace rdmascope {

// "Use --qp rc, or see `ps`." becomes "Use “Queue pair type: rc”, or see “ps”." Quoted commands keep their
// flags.
QString inWindowWords(const QString& message);
QString inWindowWords(const std::string& message);

QString labelWithoutUnit(const SettingSpec& spec);

} // namespace rdmascope
