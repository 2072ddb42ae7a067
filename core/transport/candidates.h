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

    PortId portId() const { return idOf(*device, *port); }         // of one that has a port
    FabricKind fabric() const { return fabricOf(*device, *port); } // likewise
};

using Candidates = std::vector<Candidate>;
using CandidatePair = std::pair<const Candidate*, const Candidate*>;

Candidates everyRdmaCandidate(const Inventory& node);

// Those that the node's settings allow: at least one.
Candidates rdmaCandidates(const Inventory& node, const Settings& settings);
Candidates ipCandidates(const Inventory& node, const Settings& settings, bool loopback);

// The pairs that could talk, the likeliest first.
std::vector<CandidatePair> matchCandidates(const Candidates& from, const Candidates& to);

// Of two ends whose messages did not arrive: at most that many other pairs, the likeliest first. Each kind of
// fabric that the nodes share is among them.
std::vector<CandidatePair> pairsToTry(const Candidates& from, const Candidates& to, const Step& failed,
                                      std::size_t most);

// The exponent of the ACK timeout that suits the step's devices.
int ackTimeoutFor(const Step& step, const NodeViews& nodes);

// Whether being on the same subnet says that they are on one network. Every link has a link-local subnet,
// and nearly every InfiniBand fabric has the default prefix.
bool shareANetwork(const Candidate& one, const Candidate& other);

// Why none could.
Failure mismatchOf(const Candidate& from, const Candidate& to);

// Writes the candidate into the end, with the reason for each choice that the settings left open.
void takeCandidate(End& end, const Candidate& candidate, const Candidate& peer, const Settings& settings,
                   bool rdma);

} // namespace rdmascope
