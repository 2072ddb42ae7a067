#include "app/gui/topology/pathstrip.h"

#include "app/gui/theme/plaintext.h"
#include "core/analysis/figures.h"
#include "core/analysis/pcie.h"
#include "core/analysis/seriesview.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope {
namespace {

constexpr double stationTop = 22, stationHeight = 38, stationGap = 12, wireLength = 26, endPadding = 7;

// One thing that the bytes pass.
struct Station {
    Place place;
    QString title;
    QString detail;
    QString tip;
    bool narrowest = false;
    QRectF area;
};

using Stations = std::vector<Station>;

Station cpuStation(const Side& side) {
    const auto cpus = side.cpus();
    if (cpus.empty()) return {Place::Cpu, "Any CPU", "not bound", "The scheduler chooses the CPU."};
    const auto* cpu = side.node ? side.node->cpu(cpus[0]) : nullptr;
    const auto reason = side.end->reasons.find("cpu");
    return {
        Place::Cpu, qt("CPU " + describeCpus(cpus)), cpu ? qt(fmt::format("package {}", cpu->package)) : "",
        joinFacts(
            {side.node ? side.node->cpuModel : "", reason == side.end->reasons.end() ? "" : reason->second},
            "\n")};
}

Station memoryStation(const SeriesView& seriesView, const Side& side) {
    const auto cpus = side.cpus();
    const auto* cpu = side.node && !cpus.empty() ? side.node->cpu(cpus[0]) : nullptr;
    auto numa = seriesView.step.settingsOf(*side.end)[key::memoryNode];
    if (!numa && cpu) numa = cpu->numa;
    if (!numa) return {Place::Memory, "Memory", "", "The buffers lie where the kernel puts them."};
    const int home = side.attachment() ? side.attachment()->numa.value_or(-1) : -1;
    return {Place::Memory, qt(fmt::format("NUMA {}", *numa)),
            home < 0       ? ""
            : home == numa ? "near"
                           : qt(fmt::format("NIC on {}", home)),
            qt(fmt::format("The buffers are on NUMA node {}.", *numa))};
}

// Each link is named by its lower end; a run of equal ones is one station.
void addPcieStations(Stations& stations, const Side& side) {
    if (!side.attachment() || side.isSoftware()) return;
    const auto& chain = side.attachment()->pci;
    std::vector<std::string> lines{"From the root port down:"};
    for (const auto& hop : chain) lines.push_back(describe(hop));
    for (std::size_t i = 1 - chain.size() % 2; i < chain.size(); i += 2) {
        const auto link = presentLink(chain[i]);
        if (!link || stations.back().title == qt(link->name())) continue;
        stations.push_back(
            {Place::Pcie, qt(link->name()), qt(formatRate(link->rate())), joinFacts(lines, "\n")});
    }
}

void addNicStations(Stations& stations, const Side& side) {
    const auto rate = wireRate(side);
    const auto speed = side.path.carriers.size() > 1 ? "striped"
                       : rate                        ? formatRate(*rate)
                       : side.isSoftware()           ? "virtual"
                                                     : "";
    const auto name =
        side.path.carriers.size() > 1 ? joinFacts(side.path.carriers, " + ") : qt(side.nicName());
    if (side.port) {
        const auto detail = !side.port->active() ? side.port->state
                            : side.isSoftware()  ? (side.device->iwarp ? "Soft-iWARP" : "Soft-RoCE")
                                                 : speed;
        stations.push_back({Place::Port, name, qt(detail),
                            joinFacts({describe(*side.device, *side.port), side.device->model,
                                       fmt::format("MTU {}", side.port->mtu)},
                                      "\n")});
        if (const auto& gid = side.end->gid; gid && side.device->name == side.end->device)
            stations.push_back(
                {Place::Gid, qt(gid->address),
                 joinFacts({fmt::format("GID {}", gid->index),
                            gid->vlan ? fmt::format("VLAN {}", *gid->vlan) : std::string(nameOf(gid->type))}),
                 joinFacts({describe(*gid), gid->netdev}, "\n")});
        else if (side.port->lid != 0)
            stations.push_back({Place::Gid, qt(fmt::format("LID {}", side.port->lid))});
    } else if (side.interface) {
        stations.push_back({Place::Port, name, qt(side.interface->up ? speed : "down"),
                            qt(fmt::format("{}\nMTU {}", describe(*side.interface), side.interface->mtu))});
        if (!side.end->address.empty() && side.interface->name == side.end->iface)
            stations.push_back(
                {Place::Gid, qt(side.end->address),
                 side.interface->vlan ? qt(fmt::format("VLAN {}", *side.interface->vlan)) : ""});
    }
}

Stations stationsOf(const SeriesView& seriesView, const Side& side, const std::optional<Ceiling>& ceiling) {
    Stations stations{cpuStation(side), memoryStation(seriesView, side)};
    addPcieStations(stations, side);
    addNicStations(stations, side);
    if (ceiling && ceiling->node == side.name())
        if (const auto hop = std::ranges::find(stations, qt(ceiling->hop), &Station::title);
            hop != stations.end())
            hop->narrowest = true;
    return stations;
}

std::string fabricKind(const SeriesView& seriesView) {
    const auto& side = seriesView.sides[0];
    if (seriesView.transport() == Transport::SharedMemory || seriesView.step.mpiPath == "shm")
        return "Shared memory";
    if (side.port)
        return side.port->linkLayer == LinkLayer::InfiniBand ? "InfiniBand"
               : side.device->iwarp                          ? "iWARP"
                                                             : "RoCE";
    if (!side.interface) return seriesView.is(Family::Mpi) ? "MPI chooses" : "No path";
    return seriesView.onOneHost() ? "TCP, local" : side.interface->infiniband ? "TCP, IPoIB" : "TCP";
}

std::string switchesBetween(const SeriesView& seriesView, const Fabric* fabric) {
    const auto &a = seriesView.sides.front(), &b = seriesView.sides.back();
    if (!fabric || !a.device || !b.device) return {};
    const auto from = fabric->adaptersOf(*a.node, a.device->name),
               to = fabric->adaptersOf(*b.node, b.device->name);
    return from.size() == 1 && to.size() == 1 ? describeRoute(fabric->route(from[0], to[0])) : "";
}

Station fabricStation(const SeriesView& seriesView, const Fabric* fabric) {
    const auto& series = seriesView.series;
    const auto* point = leadingPoint(series);
    std::string figure;
    if (point) {
        figure = series.step.isLatency() ? formatTime(*typicalLatency(*point)) : formatRate(*point->rate());
        figure += fewSamplesNote(*point);
    }
    return {Place::Fabric, qt(fabricKind(seriesView)),
            joinFacts({seriesView.sides.size() > 2 ? fmt::format("{} nodes", seriesView.sides.size())
                                                   : switchesBetween(seriesView, fabric),
                       figure}),
            qt(fmt::format("Asked: {}\nObserved: {}", describeAsked(series),
                           describeObserved(seriesView.run, series)))};
}

// Returns the right edge.
double lineUp(Stations& stations, double left) {
    for (auto& station : stations) {
        // The fabric's figure changes all the time, and must not shake the rest.
        const double least = station.place == Place::Fabric ? 84 : 40;
        const double width =
            std::max({textWidth(station.title, 12, true), textWidth(station.detail, 11), least});
        station.area = {left, stationTop, std::min(width, 190.0) + 12, stationHeight};
        left = station.area.right() + stationGap;
    }
    return left - stationGap;
}

class PathPainter {
public:
    PathPainter(const SeriesView& seriesView, std::size_t series, const std::vector<Finding>& findings)
        : m_seriesView(seriesView), m_findings(findings) {
        for (std::size_t index = 0; index < findings.size(); ++index)
            if (findings[index].series.empty() || std::ranges::count(findings[index].series, series) != 0)
                m_relevant.push_back(index);
    }

    Diagram draw(const Fabric* fabric) {
        const auto &from = m_seriesView.sides.front(), &to = m_seriesView.sides.back();
        const auto ceiling = ceilingOf(m_seriesView);
        auto near = stationsOf(m_seriesView, from, ceiling), far = stationsOf(m_seriesView, to, ceiling);
        std::ranges::reverse(far);
        Stations middle{fabricStation(m_seriesView, fabric)};
        lineUp(far, lineUp(middle, lineUp(near, 0) + wireLength) + wireLength);

        const bool live = m_seriesView.series.status == Status::Running;
        const double y = stationTop + stationHeight / 2;
        m_diagram.wires.push_back({{near.front().area.right(), y, far.back().area.left(), y},
                                   live ? Ink::Chosen : Ink::Faint,
                                   live ? 3 : 1.5,
                                   0,
                                   live});
        drawEnd(from, near, Qt::AlignLeft);
        drawStation(middle[0], pinsAt({Place::Fabric, Place::Run}, {}));
        drawEnd(to, far, Qt::AlignRight);
        return std::move(m_diagram);
    }

private:
    using Pins = std::vector<std::size_t>;

    Pins pinsAt(const std::vector<Place>& places, const std::string& node) const {
        auto pins = m_relevant;
        std::erase_if(pins, [&](std::size_t index) {
            const auto& finding = m_findings[index];
            return std::ranges::count(places, finding.place) == 0 ||
                   (!node.empty() && !finding.nodes.empty() && std::ranges::count(finding.nodes, node) == 0);
        });
        return pins;
    }

    Ink inkOfPin(std::size_t index) const {
        constexpr std::array inks{Ink::Error, Ink::Warning, Ink::Faint};
        return inks.at(static_cast<std::size_t>(m_findings[index].severity));
    }

    // From the corner leftwards. The mark, and not only the colour, tells the severity.
    void drawPins(const Pins& pins, QPointF corner) {
        constexpr std::array marks{"×", "!", "i"};
        QRectF area(corner - QPointF(10, 9), QSizeF(14, 14));
        for (std::size_t i = 0; i < std::min<std::size_t>(pins.size(), 3); ++i, area.translate(-15, 0)) {
            const auto& finding = m_findings[pins[i]];
            m_diagram.boxes.push_back({area, inkOfPin(pins[i]), Ink::None, 7,
                                       qt(finding.id + ": " + finding.message), static_cast<int>(pins[i])});
            m_diagram.labels.push_back(
                {area, marks.at(static_cast<std::size_t>(finding.severity)), Ink::Paper, 11, true});
        }
    }

    // Pins lie on the corner that is further from the node's name.
    void drawStation(const Station& station, const Pins& pins, Qt::Alignment nameAt = Qt::AlignLeft) {
        auto outline = station.narrowest ? Ink::Chosen : Ink::Outline;
        if (!pins.empty() && m_findings[pins[0]].severity != Severity::Info) outline = inkOfPin(pins[0]);
        m_diagram.addCard({.area = station.area,
                           .outline = outline,
                           .tip = station.tip.isEmpty() ? station.title : station.tip},
                          station.title, station.detail);
        if (station.narrowest)
            m_diagram.labels.push_back({{station.area.left(), 3, station.area.width(), 15},
                                        "narrowest",
                                        Ink::Chosen,
                                        10,
                                        false,
                                        Qt::AlignLeft});
        const bool underName = nameAt == Qt::AlignRight && station.place == Place::Cpu;
        drawPins(pins, underName ? station.area.topLeft() + QPointF(6, 0) : station.area.topRight());
    }

    void drawEnd(const Side& side, const Stations& stations, Qt::Alignment alignment) {
        const auto area = (stations.front().area | stations.back().area)
                              .adjusted(-endPadding, -stationTop, endPadding, endPadding);
        m_diagram.panels.push_back({area, Ink::Panel, Ink::None, 7,
                                    side.node
                                        ? joinFacts({side.name(), side.node->system, side.node->kernel}, "\n")
                                        : qt(side.name())});
        const double room = stations[0].area.width() + stations[1].area.width();
        const double left =
            alignment == Qt::AlignLeft ? area.left() + endPadding : area.right() - endPadding - room;
        m_diagram.labels.push_back({{left, 2, room, 16}, qt(side.name()), Ink::Text, 12, true, alignment});

        // What has no station of its own is pinned on the node.
        std::vector elsewhere{Place::Node, Place::Pcie, Place::Port, Place::Gid};
        std::vector pinned{Place::Run};
        for (const auto& station : stations) {
            const bool first = std::ranges::count(pinned, station.place) == 0;
            const bool narrowerFollows =
                !station.narrowest && std::ranges::any_of(stations, [&](const Station& other) {
                    return other.narrowest && other.place == station.place;
                });
            const bool takesPins = first && !narrowerFollows;
            drawStation(station, takesPins ? pinsAt({station.place}, side.name()) : Pins{}, alignment);
            if (takesPins) pinned.push_back(station.place);
            std::erase(elsewhere, station.place);
        }
        drawPins(pinsAt(elsewhere, side.name()), {area.center().x() + 10, 12});
    }

    const SeriesView& m_seriesView;
    const std::vector<Finding>& m_findings;
    Pins m_relevant;
    Diagram m_diagram;
};

} // namespace

Diagram pathDiagram(const Run& run, std::size_t series, const std::vector<Finding>& findings,
                    const Fabric* fabric) {
    if (series >= run.series.size() || run.series[series].step.ends.empty()) return {};
    const SeriesView seriesView(run, run.series[series]);
    return PathPainter(seriesView, series, findings).draw(fabric);
}

PathStrip::PathStrip(QWidget* parent) : DiagramView(parent) {
    setAccessibleName("Path");
    setLargestFit(1);
    setSizePolicy(QSizePolicy::Preferred, QSizePolicy::Fixed);
    clear();
    connect(this, &DiagramView::clicked, this,
            [this](const QVariant& target) { emit findingClicked(target.toInt()); });
}

void PathStrip::setPath(const Run& run, std::size_t series, const std::vector<Finding>& findings) {
    if (series >= run.series.size()) return clear();
    setPlaceholder("This file does not record its path.");
    setDiagram(pathDiagram(run, series, findings, m_fabric ? &*m_fabric : nullptr));
}

void PathStrip::setFabric(std::optional<Fabric> fabric) {
    m_fabric = std::move(fabric);
}

void PathStrip::clear() {
    setPlaceholder("The path from CPU to CPU is drawn here once the nodes are known.");
    setDiagram({});
}

QSize PathStrip::sizeHint() const {
    return {800, 80};
}

} // namespace rdmascope
