// A cluster's nodes beside its matrix: a row for each, the worst first, and the good and the bad as lists to
// copy.
#pragma once

#include "core/summary/summary.h"

#include <QWidget>

class QPushButton;

namespace rdmascope {

class BlockTable;

class NodesPanel : public QWidget {
public:
    NodesPanel();

    // The medians are those of the matrix.
    void setNodes(const Summary& summary, const Matrix& matrix, const std::vector<NodeMedians>& medians,
                  RateUnit unit);

private:
    QPushButton* makeCopyButton(const QString& caption, const QString& list);

    QString m_goodNodes;
    QString m_badNodes;
    BlockTable* m_table;
    QPushButton* m_copyGood;
    QPushButton* m_copyBad;
};

} // namespace rdmascope
