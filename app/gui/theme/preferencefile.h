// Where the window and its dialogs remember things.
#pragma once

#include <QSettings>
#include <QStandardPaths>

namespace rdmascope {

inline QSettings preferenceFile() {
    return {
        QStandardPaths::writableLocation(QStandardPaths::GenericConfigLocation) + "/rdmascope/window.conf",
        QSettings::IniFormat};
}

} // namespace rdmascope
