// Anything that can be painted, as SVG, as an image, in a file or on the clipboard.
#pragma once

#include "app/gui/charts/plot.h"
#include "app/gui/theme/theme.h"
#include "core/base/failure.h"

#include <QImage>

#include <functional>

class QMenu;
class QPainter;

namespace rdmascope {

struct Picture {
    QString title;
    QSizeF size;
    std::function<void(QPainter& painter)> paint; // from (0, 0) to `size`
};

// The plots one above the other, each of this size and with its legend below it.
Picture pictureOf(std::vector<Plot> plots, QSizeF each = {720, 300}, const Colours& theme = lightColours());

QByteArray svgOf(const Picture& picture);
QImage imageOf(const Picture& picture, double scale = 2);

// SVG or PNG, by the file's ending.
Result<void> savePicture(const Picture& picture, const QString& file);

// Adds "Copy image" and "Save image as…".
void addPictureActions(QMenu& menu, const std::function<Picture()>& picture);

} // namespace rdmascope
