// The colours of the light and the dark theme, and the switch between them.
#pragma once

#include <QColor>
#include <QFont>

namespace rdmascope {

struct Colours {
    bool dark = false;
    QColor window; // behind panels and tool bars
    QColor canvas; // behind charts, lists and drawings
    QColor text;
    QColor muted;
    QColor grid;
    QColor border;
    QColor accent;
    QColor good;
    QColor warning;
    QColor error;

    // From a colour-blind-safe palette, which repeats after `seriesColourCount`.
    QColor series(int index) const;

    // The canvas with this much of the colour in it.
    QColor tint(const QColor& colour, double share) const;
};

inline constexpr int seriesColourCount = 8;

const Colours& lightColours(); // also those of reports
const Colours& darkColours();

// Those in use. When they change, every widget gets QEvent::PaletteChange and is painted again.
const Colours& colours();

enum class Theme { System, Light, Dark };

void applyTheme(Theme theme);

// The application's font, sized in pixels so that a drawing is laid out alike on screen, in SVG and in PDF.
QFont drawingFont(int pixels = 12, bool bold = false);

} // namespace rdmascope
