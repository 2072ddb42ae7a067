// What the window remembers from one start to the next.
#pragma once

#include "app/gui/state/workbench.h"
#include "app/gui/theme/theme.h"

class QWidget;

namespace rdmascope {

Theme rememberedTheme();
void chooseTheme(Theme theme); // applies and remembers it

// The window's size, its named splitters, the unit, and the plan.
void restoreWindow(QWidget& window, Workbench& bench);
void rememberWindow(const QWidget& window, const Workbench& bench);

} // namespace rdmascope
