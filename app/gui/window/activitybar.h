// What the window is busy with, at the end of the tool bar.
#pragma once

#include "app/gui/state/workbench.h"

#include <QWidget>

class QLabel;
class QProgressBar;

namespace rdmascope {

class ActivityBar : public QWidget {
public:
    explicit ActivityBar(Workbench& bench);

    void say(const QString& text); // until there is other news

private:
    void showProgress(const Progress& progress);

    QLabel* m_text;
    QProgressBar* m_bar;
};

} // namespace rdmascope
