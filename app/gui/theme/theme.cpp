#include "app/gui/theme/theme.h"

#include "app/gui/theme/flatstyle.h"

#include <QApplication>
#include <QPalette>
#include <QStyle>

#include <array>

namespace rdmascope {
namespace {

constexpr auto styleRules = R"(
QToolBar { background: @window; border: none; border-bottom: 1px solid @border; padding: 4px 6px; spacing: 4px; }
QToolBar::separator { background: @border; width: 1px; margin: 5px 4px; }
QToolBar QToolButton { border: 1px solid transparent; border-radius: 4px; padding: 4px 8px; }
QToolBar QToolButton:hover, QToolBar QToolButton:focus { background: @hover; border-color: @border; }
QToolBar QToolButton:checked { background: @hover; border-color: @accent; }
QToolButton::menu-indicator { image: none; }
QAbstractButton[role="primary"], QToolBar QToolButton[role="primary"] { background: @accent; color: @canvas;
    border: 1px solid @accent; border-radius: 4px; padding: 4px 14px; font-weight: bold; }
QToolBar QToolButton[role="primary"] { padding: 4px 8px 4px 14px; }
QAbstractButton[role="primary"]:hover, QAbstractButton[role="primary"]:focus,
QToolBar QToolButton[role="primary"]:hover { background: @accent; border-color: @text; }
QAbstractButton[role="primary"]:disabled, QToolBar QToolButton[role="primary"]:disabled { background: @grid;
    border-color: @grid; color: @muted; }
QToolButton[role="link"] { border: none; color: @accent; padding: 0; margin: -1px; }
QToolButton[role="link"]:hover, QToolButton[role="link"]:focus { background: @hover; }
QToolButton[role="disclosure"] { border: none; border-radius: 3px; padding: 2px 0; }
QToolButton[role="disclosure"]:hover, QToolButton[role="disclosure"]:focus { background: @hover; }
QTabWidget::pane { border: none; border-top: 1px solid @border; top: -1px; background: @canvas; }
QTabBar::tab { background: transparent; color: @muted; padding: 7px 11px 6px; border-bottom: 2px solid transparent; }
QTabBar::tab:hover { color: @text; }
QTabBar::tab:selected { color: @text; border-bottom-color: @accent; }
QTabBar::tab:focus { background: @hover; }
QScrollBar { background: transparent; }
QScrollBar:vertical { width: 11px; }
QScrollBar:horizontal { height: 11px; }
QScrollBar::handle { background: @border; border-radius: 3px; margin: 2px; }
QScrollBar::handle:vertical { min-height: 24px; }
QScrollBar::handle:horizontal { min-width: 24px; }
QScrollBar::handle:hover { background: @muted; }
QScrollBar::add-line, QScrollBar::sub-line { width: 0; height: 0; }
QScrollBar::add-page, QScrollBar::sub-page { background: none; }
QComboBox QAbstractItemView { border: 1px solid @muted; }
QMenu { background: @window; border: 1px solid @muted; padding: 3px 0; }
QMenu::item:selected { background: @hover; }
QMenu::item:disabled { color: @muted; }
QSplitter::handle { background: @border; }
QHeaderView::section { background: @canvas; color: @muted; border: none; border-bottom: 1px solid @border;
    padding: 3px 6px; }
QProgressBar { background: @grid; border: none; border-radius: 3px; max-height: 6px; }
QProgressBar::chunk { background: @accent; border-radius: 3px; }
QToolTip { background: @canvas; color: @text; border: 1px solid @border; padding: 4px; }
QLabel[role="muted"] { color: @muted; }
QLabel[role="heading"] { color: @muted; font-weight: bold; }
QLabel[role="title"] { font-size: 17px; font-weight: bold; }
QLabel[role="set"] { color: @accent; }
QLabel[role="error"] { color: @error; }
QLineEdit[role="error"] { color: @error; }
)";

const Colours*& coloursInUse() {
    static const Colours* inUse = &lightColours();
    return inUse;
}

QPalette paletteOf(const Colours& theme) {
    QPalette palette(theme.dark ? theme.grid : theme.canvas, theme.window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText,
                            QPalette::HighlightedText}) {
        palette.setColor(role, theme.text);
        palette.setColor(QPalette::Disabled, role, theme.tint(theme.muted, 0.7));
    }
    palette.setColor(QPalette::Base, theme.canvas);
    palette.setColor(QPalette::AlternateBase, theme.tint(theme.text, 0.03));
    palette.setColor(QPalette::ToolTipBase, theme.canvas);
    palette.setColor(QPalette::PlaceholderText, theme.tint(theme.muted, 0.8));
    palette.setColor(QPalette::Highlight, theme.tint(theme.accent, 0.28));
    palette.setColor(QPalette::Link, theme.accent);
    palette.setColor(QPalette::Disabled, QPalette::Light, theme.canvas);
    return palette;
}

QString styleSheetOf(const Colours& theme) {
    const std::array<std::pair<const char*, QColor>, 9> names{{{"@window", theme.window},
                                                               {"@canvas", theme.canvas},
                                                               {"@text", theme.text},
                                                               {"@muted", theme.muted},
                                                               {"@grid", theme.grid},
                                                               {"@border", theme.border},
                                                               {"@accent", theme.accent},
                                                               {"@error", theme.error},
                                                               {"@hover", theme.tint(theme.accent, 0.1)}}};
    QString sheet = styleRules;
    for (const auto& [name, colour] : names) sheet.replace(name, colour.name());
    return sheet;
}

} // namespace

QColor Colours::series(int index) const {
    // Okabe and Ito's hues, shaded to stand out from each canvas.
    constexpr std::array<QRgb, seriesColourCount> onLight{0x0072b2, 0xd55e00, 0x009e73, 0xb8549a,
                                                          0xc98a00, 0x3fa3dc, 0x444444, 0x8a8200};
    constexpr std::array<QRgb, seriesColourCount> onDark{0x56b4e9, 0xf5853f, 0x2fc79a, 0xe08fc0,
                                                         0xf0c23c, 0x7d8cff, 0xd0d0d0, 0xb5c95a};
    return {(dark ? onDark : onLight).at(static_cast<std::size_t>(index) % seriesColourCount)};
}

QColor Colours::tint(const QColor& colour, double share) const {
    const auto mix = [&](int base, int other) { return qRound(base + (other - base) * share); };
    return {mix(canvas.red(), colour.red()), mix(canvas.green(), colour.green()),
            mix(canvas.blue(), colour.blue())};
}

const Colours& lightColours() {
    static const Colours light{false,    0xf3f4f6, 0xffffff, 0x1c2128, 0x5f6975, 0xe7eaee,
                               0xcfd5dc, 0x0a66b0, 0x16794a, 0xa86500, 0xc4302b};
    return light;
}

const Colours& darkColours() {
    static const Colours dark{true,     0x24282e, 0x191c21, 0xe4e7eb, 0x9aa4b0, 0x30353d,
                              0x434a54, 0x5fb3f0, 0x4cc38a, 0xf0b03c, 0xff7b72};
    return dark;
}

const Colours& colours() {
    return *coloursInUse();
}

void applyTheme(Theme theme) {
    // The desktop's palette can be read only before ours replaces it.
    static const bool systemIsDark = [] {
        const bool dark = QApplication::palette().window().color().lightness() < 128;
        QApplication::setStyle(new FlatStyle);
        return dark;
    }();
    const bool dark = theme == Theme::System ? systemIsDark : theme == Theme::Dark;
    coloursInUse() = dark ? &darkColours() : &lightColours();
    QApplication::setPalette(paletteOf(colours()));
    qApp->setStyleSheet(styleSheetOf(colours()));
}

QFont drawingFont(int pixels, bool bold) {
    QFont font = QApplication::font();
    font.setPixelSize(pixels);
    font.setBold(bold);
    return font;
}

} // namespace rdmascope
