// A picture as a list of shapes. Its colours are roles, so the same picture serves any theme and any painter.
#pragma once

#include <QColor>
#include <QLineF>
#include <QPalette>
#include <QRectF>
#include <QString>
#include <QVariant>

#include <vector>

class QPainter;

namespace rdmascope {

enum class Ink { None, Text, Faint, Outline, Panel, Card, Chosen, ChosenFill, Good, Warning, Error, Paper };

QColor colourOf(Ink ink, const QPalette& palette);

struct Diagram {
    struct Box {
        QRectF area;
        Ink fill = Ink::Card;
        Ink outline = Ink::Outline;
        double radius = 5;
        QString tip;     // plain text
        QVariant target; // what a click on it means, if anything
    };
    struct Wire {
        QLineF line;
        Ink ink = Ink::Outline;
        double width = 1.5;
        double bow = 0;       // how far its middle lies to the right of the straight line
        bool flowing = false; // traffic is on it now
    };
    struct Label {
        QRectF area;
        QString text; // elided to fit
        Ink ink = Ink::Text;
        int pixels = 12;
        bool bold = false;
        Qt::Alignment alignment = Qt::AlignCenter;
    };

    // Painted in this order. Panels lie under the wires, and boxes over them.
    std::vector<Box> panels;
    std::vector<Wire> wires;
    std::vector<Box> boxes;
    std::vector<Label> labels;

    bool empty() const { return panels.empty() && boxes.empty(); }
    QRectF bounds() const;                 // with a margin; its size is the natural one, in pixels
    const Box* boxAt(QPointF point) const; // the topmost that has a tip or a target
    QString text() const;                  // of all labels, for screen readers

    // As large as fits into the target, and centred. Paints no background.
    void paint(QPainter& painter, const QRectF& target, const QPalette& palette) const;

    // In its own coordinates. `phase` moves the dashes of flowing wires.
    void paintPart(QPainter& painter, const QRectF& visible, const QPalette& palette, double phase = 0) const;
};

double textWidth(const QString& text, int pixels = 12, bool bold = false);

} // namespace rdmascope
