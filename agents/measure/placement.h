// Where a process runs, and where its buffers lie.
#pragma once

#include "core/base/failure.h"
#include "core/model/facts.h"
#include "core/wire/workload.h"

#include <span>

namespace rdmascope {

// Of the calling thread.
std::vector<int> affinity(int process = 0); // or of that process
bool setAffinity(const std::vector<int>& cpus);
void pinTo(int cpu);

// The CPUs without those to avoid, or all of them if that would leave none.
std::vector<int> cpusAwayFrom(const std::vector<int>& cpus, const std::vector<int>& avoided);

ProcessFacts processFacts();

// Page-aligned memory, touched at once.
class Buffer {
public:
    Buffer(std::size_t size, const BufferPlacement& placement);
    ~Buffer();
    Buffer(const Buffer&) = delete;
    Buffer& operator=(const Buffer&) = delete;

    std::byte* data() const { return m_memory.data(); }
    std::span<std::byte> bytes() const { return m_memory; }
    std::string numaNode() const; // where the kernel put it; empty where it does not say

private:
    std::span<std::byte> m_memory;
};

constexpr std::size_t roundedUp(std::size_t size, std::size_t unit) {
    return (size + unit - 1) / unit * unit;
}

} // namespace rdmascope
