// What "rdmascope report" has the window's program do offscreen.
#pragma once

#include <QStringList>

namespace rdmascope {

// Takes the arguments that follow --report, and gives the exit status. Needs a QApplication.
int reportMain(const QStringList& arguments);

} // namespace rdmascope
