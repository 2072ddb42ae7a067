// The legend beside the charts, with each curve's value at the crosshair.
#pragma once

#include "app/gui/charts/plot.h"

#include <QWidget>

namespace rdmascope {

class Readout : public QWidget {
    Q_OBJECT
public:
    static constexpr int fullWidth = 236;

    using QWidget::QWidget;

    void setValues(const std::vector<Plot>& plots, std::optional<double> x);
    QString text() const;

signals:
    void picked(int curveId);
    void toggled(const QString& label); // by a click on its swatch

protected:
    bool event(QEvent* event) override;
    void paintEvent(QPaintEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;

private:
    struct Entry {
        QRect box;
        std::optional<Curve> curve; // without its samples; nothing for a heading
        QString label;
        QString shownLabel; // shorter, where the plot's labels would not fit on a line
        QString value;
        QString note;
    };

    void placeEntries();
    const Entry* entryAt(const QPoint& point) const;
    void paintEntry(QPainter& painter, const Entry& entry) const;

    std::vector<Entry> m_entries;
    bool m_compact = false; // one line for each curve
};

} // namespace rdmascope
