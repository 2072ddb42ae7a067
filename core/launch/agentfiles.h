// The agents that came with this program, and which of them fit a node.
#pragma once

#include "core/base/failure.h"

#include <filesystem>
#include <vector>

namespace rdmascope {

inline constexpr const char* nodeAgentName = "rdmascope-agent";

struct Platform {
    std::string system;       // "Linux"
    std::string architecture; // "x86_64"
    int glibcMinor = 0;       // 28 for glibc 2.28; 0 for another C library

    // From "Linux x86_64 glibc 2.28".
    static Platform parse(std::string_view greeting);
    static Platform ofThisBuild();
};

// Agents built with this program lie in `root`, and portable ones in root/agents/ARCHITECTURE.
std::filesystem::path agentRoot();
Result<std::filesystem::path> agentFolderFor(const Platform& node, const std::filesystem::path& root);

struct AgentFile {
    std::string name;
    std::string bytes;
    std::string sha256;
};

struct AgentFiles {
    std::vector<AgentFile> files;
    std::string hash; // of them all

    // Throws Error.
    static AgentFiles read(const std::filesystem::path& folder);
};

} // namespace rdmascope
