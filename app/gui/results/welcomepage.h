// What the window says while it has no run to show.
#pragma once

#include <QWidget>

class QLabel;
class QPushButton;

namespace rdmascope {

class WelcomePage : public QWidget {
    Q_OBJECT
public:
    WelcomePage();

    void setNodeCount(std::size_t count);

signals:
    void tryRequested();
    void openRequested();

private:
    QLabel* m_title = nullptr;
    QPushButton* m_try;
};

} // namespace rdmascope
