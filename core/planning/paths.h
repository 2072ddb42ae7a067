// Choosing ports, GIDs and interfaces so that the ends can talk. Pure; refusals are thrown as Error.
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

bool sameHost(const Inventory& one, const Inventory& other);
bool choosesPath(const Settings& settings); // a device, port, GID or interface

[[noreturn]] void refuse(FailureKind kind, const std::string& node, std::string cause,
                         std::string nextStep = {});

} // namespace rdmascope
