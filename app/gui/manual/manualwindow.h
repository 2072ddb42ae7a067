// The manual, from the copy of docs/ that is built into the program.
#pragma once

#include <QWidget>

namespace rdmascope {

class ManualWindow : public QWidget {
public:
    explicit ManualWindow(QWidget* parent);
};

} // namespace rdmascope
