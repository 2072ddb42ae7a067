// Icons that are drawn when they are needed, so that they follow the theme and any scale.
#pragma once

#include "app/gui/theme/banner.h"

#include <QIcon>

namespace rdmascope {

QIcon runIcon(); // for a primary button
QIcon stopIcon();
QIcon badgeIcon(Tone tone);

} // namespace rdmascope
