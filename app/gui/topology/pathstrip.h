// The path of one series, from CPU to CPU, with its narrowest hop and its findings.
#pragma once

#include "app/gui/topology/diagramview.h"
#include "core/analysis/findings.h"
#include "core/topology/fabric.h"

namespace rdmascope {

// Empty for a series without ends, as another tool's has. With a fabric it counts the switches.
Diagram pathDiagram(const Run& run, SeriesId series, const std::vector<Finding>& findings,
                    const Fabric* fabric = nullptr);

class PathStrip : public DiagramView {
    Q_OBJECT

public:
    explicit PathStrip(QWidget* parent = nullptr);

    // Keeps no reference. Serves previews too, and shows traffic while the series is running.
    void setPath(const Run& run, SeriesId series, const std::vector<Finding>& findings);
    void setFabric(std::optional<Fabric> fabric); // for the next path
    void clear();

    QSize sizeHint() const override;

signals:
    void findingClicked(int index); // into the findings that were given

private:
    std::optional<Fabric> m_fabric;
};

} // namespace rdmascope
