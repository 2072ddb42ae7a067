// What the window says while it has no run to show.
#pragma once

#include <QWidget>

namespace rdmascope {

class WelcomePage : public QWidget {
    Q_OBJECT
public:
    WelcomePage();

signals:
    void tryRequested();
    void openRequested();
};

} // namespace rdmascope
