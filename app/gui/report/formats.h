// A report in each of its formats.
#pragma once

#include "app/gui/charts/picture.h"
#include "core/report/document.h"

namespace rdmascope {

// It has no size where there is nothing to draw.
Picture pictureOf(const Report& report, const block::Figure& figure);

// The charts of one kind, one above the other. Without a kind: curves, ratios and matrices.
Result<Picture> chartsOf(const Report& report, std::optional<block::Figure::Kind> kind);

// By the file's ending, which is one of reportEndings.
Result<void> saveReport(const Report& report, const QString& file,
                        std::optional<block::Figure::Kind> chart = {});

} // namespace rdmascope
