// One of a report's tables, on screen.
#pragma once

#include "app/gui/theme/banner.h"
#include "core/report/document.h"

#include <QTableWidget>

namespace rdmascope {

struct Colours;

QColor colourOf(block::Mark mark, const Colours& theme);
Tone toneOf(block::Mark mark);

class BlockTable : public QTableWidget {
    Q_OBJECT
public:
    explicit BlockTable(const QString& name, QWidget* parent = nullptr);

    void setTable(block::Table table);

protected:
    void changeEvent(QEvent* event) override;
    void resizeEvent(QResizeEvent* event) override;
    void keyPressEvent(QKeyEvent* event) override;

private:
    void fill();
    void shareWidth();

    block::Table m_table;
};

} // namespace rdmascope
