// The ports, GIDs and interfaces that a path could use, and which of them can talk. Pure; refusals are thrown
// as Error.
#pragma once

#include "core/model/step.h"

namespace rdmascope {

// An address of a node, with its port or interface, that a path could use.
struct Candidate {
    const Inventory* node = nullptr;
    const Device* device = nullptr; // none for an interface that has no RDMA
    const Port* port = nullptr;
    const Gid* gid = nullptr;
    const Interface* interface = nullptr;
    std::string address;
    std::string subnet;

    PortId portId() const { return idOf(*device, *port); } // of one that has a port
};

using Candidates = std::vector<Candidate>;
using CandidatePair = std::pair<const Candidate*, const Candidate*>;

// Those that the node's settings allow: at least one.
Candidates rdmaCandidates(const Inventory& node, const Settings& settings);
Candidates ipCandidates(const Inventory& node, const Settings& settings, bool loopback);

// The pairs that could talk, the likeliest first.
std::vector<CandidatePair> matchCandidates(const Candidates& from, const Candidates& to);

// Why none could.
Failure mismatchOf(const Candidate& from, const Candidate& to);

// Writes the candidate into the end, with the reason for each choice that the settings left open.
void takeCandidate(End& end, const Candidate& candidate, const Candidate& peer, const Settings& settings,
                   bool rdma);

} // namespace rdmascope
