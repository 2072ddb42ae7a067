// Tells what a file or a pasted text holds, and reads it. Not for the GUI thread. Runs nothing.
#pragma once

#include "app/gui/state/snapshot.h"

#include <filesystem>
#include <variant>

namespace rdmascope {

struct HwlocExport {};
struct FabricListing {
    std::string text;
};

using OpenedContent = std::variant<Failure, SnapshotPtr, Plan, HwlocExport, FabricListing>;

OpenedContent openContent(const std::filesystem::path& file);
OpenedContent pastedContent(const std::string& text);

} // namespace rdmascope
