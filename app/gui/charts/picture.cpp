#include "app/gui/charts/picture.h"

#include "app/gui/charts/renderer.h"
#include "app/gui/theme/plaintext.h"
#include "core/store/files.h"

#include <QBuffer>
#include <QClipboard>
#include <QFileDialog>
#include <QGuiApplication>
#include <QMenu>
#include <QMessageBox>
#include <QPainter>
#include <QSvgGenerator>

namespace rdmascope {
namespace {

void askAndSavePicture(QWidget* parent, const Picture& picture) {
    QFileDialog dialog(parent, "Save image", {}, "SVG image (*.svg);;PNG image (*.png)");
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix("svg");
    QObject::connect(&dialog, &QFileDialog::filterSelected, [&](const QString& filter) {
        dialog.setDefaultSuffix(filter.startsWith("PNG") ? "png" : "svg");
    });
    while (dialog.exec() == QDialog::Accepted) {
        const auto saved = savePicture(picture, dialog.selectedFiles().front());
        if (saved) return;
        QMessageBox box(QMessageBox::Warning, "Save image", qt(saved.error().message()), QMessageBox::Ok,
                        parent);
        box.setTextFormat(Qt::PlainText);
        box.exec();
    }
}

} // namespace

Picture pictureOf(std::vector<Plot> plots, QSizeF each, const Colours& theme) {
    const auto heightOf = [each](const Plot& plot) {
        return each.height() + legendHeight(plot, each.width());
    };
    Picture picture{.title = plots.empty() ? QString() : plots.front().title, .size = {each.width(), 0}};
    for (const auto& plot : plots) picture.size.rheight() += heightOf(plot);
    picture.paint = [plots = std::move(plots), each, heightOf, theme](QPainter& painter) {
        double top = 0;
        for (const auto& plot : plots) {
            paintPlot(painter, {0, top, each.width(), heightOf(plot)}, plot, theme);
            top += heightOf(plot);
        }
    };
    return picture;
}

QByteArray svgOf(const Picture& picture) {
    QBuffer buffer;
    QSvgGenerator generator;
    generator.setOutputDevice(&buffer);
    generator.setTitle(picture.title.toHtmlEscaped()); // Qt writes it as it stands
    generator.setDescription("Drawn by rdmascope");
    generator.setResolution(96);
    generator.setSize(picture.size.toSize());
    generator.setViewBox(QRectF({}, picture.size));
    QPainter painter(&generator);
    picture.paint(painter);
    painter.end();
    return buffer.data();
}

QImage imageOf(const Picture& picture, double scale) {
    QImage image((picture.size * scale).toSize(), QImage::Format_ARGB32_Premultiplied);
    image.fill(Qt::transparent);
    QPainter painter(&image);
    painter.scale(scale, scale);
    picture.paint(painter);
    return image;
}

Result<void> savePicture(const Picture& picture, const QString& file) {
    QBuffer buffer;
    if (file.endsWith(".svg", Qt::CaseInsensitive))
        buffer.setData(svgOf(picture));
    else if (file.endsWith(".png", Qt::CaseInsensitive))
        imageOf(picture).save(&buffer, "PNG");
    else
        return fail(FailureKind::Usage, "An image is saved as SVG or PNG.", "End its name in .svg or .png.");
    return writeFile(file.toStdString(), buffer.data().toStdString());
}

void addPictureActions(QMenu& menu, const std::function<Picture()>& picture) {
    menu.addAction("&Copy image", [picture] { QGuiApplication::clipboard()->setImage(imageOf(picture())); });
    menu.addAction("&Save image as…",
                   [parent = menu.parentWidget(), picture] { askAndSavePicture(parent, picture()); });
}

} // namespace rdmascope
