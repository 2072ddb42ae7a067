#include "agents/measure/placement.h"

#include <fmt/format.h>
#include <linux/mempolicy.h>
#include <sched.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <algorithm>
#include <bitset>

namespace rdmascope {
namespace {

using CpuMask = std::array<cpu_set_t, 8>; // the kernel refuses a mask shorter than its own

} // namespace

std::vector<int> affinity(int process) {
    CpuMask mask{};
    sched_getaffinity(process, sizeof mask, mask.data());
    std::vector<int> cpus;
    for (int cpu = 0; cpu < static_cast<int>(sizeof mask) * 8; ++cpu)
        if (CPU_ISSET_S(cpu, sizeof mask, mask.data())) cpus.push_back(cpu);
    return cpus;
}

bool setAffinity(const std::vector<int>& cpus) {
    CpuMask mask{};
    for (const int cpu : cpus) CPU_SET_S(cpu, sizeof mask, mask.data());
    return sched_setaffinity(0, sizeof mask, mask.data()) == 0;
}

void pinTo(int cpu) {
    if (!setAffinity({cpu}))
        throw Error(FailureKind::Unavailable,
                    fmt::format("CPU {} is not allowed for this login or job. Its CPUs are {}.", cpu,
                                describeCpus(affinity())),
                    "Choose one of them, or --cpu near.");
}

std::vector<int> cpusAwayFrom(const std::vector<int>& cpus, const std::vector<int>& avoided) {
    auto rest = cpus;
    std::erase_if(rest, [&](int cpu) { return std::ranges::count(avoided, cpu) != 0; });
    return rest.empty() ? cpus : rest;
}

ProcessFacts processFacts() {
    utsname system{};
    uname(&system);
    ProcessFacts facts{.hostname = system.nodename, .cpus = affinity()};
    unsigned cpu = 0, node = 0;
    if (syscall(SYS_getcpu, &cpu, &node, nullptr) == 0) facts.numa = static_cast<int>(node);
    return facts;
}

Buffer::Buffer(std::size_t size, const BufferPlacement& placement) {
    const bool huge = placement.hugePages;
    size = roundedUp(std::max<std::size_t>(size, 1), huge ? 2U << 20U : 4096U);
    void* memory = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | (huge ? MAP_HUGETLB : 0), -1, 0);
    if (memory == MAP_FAILED && huge)
        throw Error(FailureKind::Unavailable,
                    fmt::format("{} of huge pages are not free.", formatBytes({size})),
                    "Reserve some with \"sysctl vm.nr_hugepages=N\", or leave --huge-pages off.");
    if (memory == MAP_FAILED)
        throw Error(systemFailure(fmt::format("allocate {}", formatBytes({size})), "mmap"));
    m_memory = {static_cast<std::byte*>(memory), size};

    if (const auto node = placement.numaNode) {
        const auto nodes = std::bitset<1024>().set(*node);
        if (syscall(SYS_mbind, memory, size, MPOL_BIND, &nodes, nodes.size() + 1, 0) != 0) {
            const auto failure =
                systemFailure(fmt::format("put the buffers on NUMA node {}", *node), "mbind");
            munmap(memory, size);
            throw Error(failure);
        }
    }
    std::ranges::fill(m_memory, std::byte{0});
}

Buffer::~Buffer() {
    munmap(m_memory.data(), m_memory.size());
}

std::string Buffer::numaNode() const {
    int node = 0;
    const bool known = syscall(SYS_get_mempolicy, &node, nullptr, 0, data(), MPOL_F_NODE | MPOL_F_ADDR) == 0;
    return known ? std::to_string(node) : "";
}

} // namespace rdmascope
