#include "app/gui/state/content.h"

#include "core/base/text.h"
#include "core/import/open.h"
#include "core/model/planfile.h"
#include "core/nodes/nodelist.h"
#include "core/store/files.h"
#include "core/topology/fabric.h"
#include "core/topology/hwloc.h"

namespace rdmascope {
namespace {

// For what holds no results; `whyNot` says so.
OpenedContent otherContent(const std::string& text, const Failure& whyNot) {
    if (looksLikeFabric(text)) return FabricListing{text};
    auto plan = decodePlan(text);
    if (plan) {
        auto expanded = withNodesExpanded(std::move(*plan));
        if (!expanded) return expanded.error();
        return std::move(*expanded);
    }
    const bool meantAsPlan = contains(text.substr(0, 8), "{") && !contains(text, "\"rdmarun\"") &&
                             (contains(text, "\"settings\"") || contains(text, "\"nodes\""));
    return meantAsPlan ? plan.error() : whyNot;
}

} // namespace

OpenedContent openContent(const std::filesystem::path& file) {
    auto run = openRun(file);
    if (run) return snapshotOf(std::move(*run));
    const auto text = readFile(file, largestImport);
    if (!text) return run.error();
    if (looksLikeHwloc(*text)) return HwlocExport{};
    return otherContent(*text, run.error());
}

OpenedContent pastedContent(const std::string& text) {
    auto run = importText(text);
    if (run) return snapshotOf(std::move(*run));
    return otherContent(text, run.error());
}

} // namespace rdmascope
