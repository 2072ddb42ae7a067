// What disturbs the timing itself.
#include "core/analysis/figures.h"
#include "core/analysis/rules/rerun.h"
#include "core/analysis/rules/rules.h"

#include <fmt/format.h>

#include <algorithm>

namespace rdmascope::rules {
namespace {

constexpr Nanoseconds costlyClockRead{600};
constexpr double noisyRunQueueShare = 0.25;
constexpr double rivalRunQueueShare = 0.45; // a busy neighbour takes half
constexpr double frequencyTolerance = 0.15;

// Timers that are read over a bus, with a system call.
bool isSlowSource(const std::string& source) {
    return source == "hpet" || source == "acpi_pm";
}

std::string whereItRan(const Side& side, const ProcessFacts& process) {
    return process.cpus.size() == 1 ? fmt::format("CPU {} of {}", process.cpus[0], side.name()) : side.name();
}

// An allowed CPU of another core that the series did not use, on the same NUMA node if there is one.
const Cpu* spareCpu(const SeriesView& view, const Side& side, const Cpu& busy) {
    std::vector<int> used;
    for (const auto& other : view.sides)
        if (other.node && other.node->bootId == side.node->bootId)
            std::ranges::copy(other.cpus(), std::back_inserter(used));
    const Cpu* spare = nullptr;
    for (const auto& cpu : side.node->cpus)
        if (cpu.allowed && (cpu.core != busy.core || cpu.package != busy.package) &&
            std::ranges::count(used, cpu.id) == 0 && (!spare || cpu.numa == busy.numa))
            spare = &cpu;
    return spare;
}

FindingText waitingText(const SeriesView& view, const Side& side, const ProcessFacts& process) {
    FindingText finding{
        fmt::format("Something else ran on {} during the measurement.", whereItRan(side, process)),
        fmt::format("The measuring thread spent {} of its time waiting for the CPU.",
                    formatShare(*process.runQueueShare)),
        fmt::format("See what it is with `ps -eo psr,pcpu,comm --sort=-pcpu` on {}.", side.name())};
    const auto* busy = side.node && process.cpus.size() == 1 ? side.node->cpu(process.cpus[0]) : nullptr;
    if (const auto* spare = busy ? spareCpu(view, side, *busy) : nullptr) {
        finding.remedy += fmt::format(" Or move away with --on {}:cpu={}.", side.name(), spare->id);
        finding.rerun = rerunOf(view, "Rerun on another core");
        valueOrThrow(
            finding.rerun->plan.perNode[side.name()].set(key::cpu, std::to_string(spare->id & 0xffff)));
    }
    return finding;
}

// Software RDMA does the NIC's work on the measuring CPU: up to a third of it in a ping-pong, and most in a
// stream.
bool driverMayExplain(const SeriesView& view, const Side& side, double runQueueShare) {
    return side.device && side.device->software &&
           (!view.step.isLatency() || runQueueShare < rivalRunQueueShare);
}

// A rise is a CPU that woke up, which the warm-up absorbs. A fall slows the later passes.
void checkFrequency(const Side& side, const ProcessFacts& process, FindingSink& sink) {
    if (!(process.megahertzBefore > 0) || !process.megahertzAfter) return;
    const double change = *process.megahertzAfter / *process.megahertzBefore - 1;
    if (std::abs(change) <= frequencyTolerance) return;
    sink.raise(
        {"noisy-core",
         change < 0 ? Severity::Warning : Severity::Info,
         {side.name()},
         side.name() + " frequency"},
        [&] {
            return FindingText{
                fmt::format("The frequency of {} moved during the measurement.", whereItRan(side, process)),
                fmt::format("It went from {:.0f} to {:.0f} MHz.", *process.megahertzBefore,
                            *process.megahertzAfter),
                fmt::format("Hold it with `cpupower frequency-set -g performance` on {}, "
                            "and look for thermal or power limits.",
                            side.name())};
        });
}

} // namespace

void checkClock(const SeriesView& view, FindingSink& sink) {
    for (const auto& side : view.sides) {
        if (!side.node) continue;
        const auto& clock = side.node->clock;
        if (clock.readCost > costlyClockRead || isSlowSource(clock.kernelSource))
            sink.raise({"slow-clock", Severity::Warning, {side.name()}, side.name()}, [&] {
                return FindingText{
                    fmt::format("Reading the clock is costly on {}, which adds to its latencies.",
                                side.name()),
                    fmt::format("The kernel's clock source is {}, and one read of the {} takes {}.",
                                clock.kernelSource, clock.cycleCounter ? "cycle counter" : "clock",
                                formatTime(clock.readCost)),
                    "If the CPU's own counter is listed in "
                    "/sys/devices/system/clocksource/clocksource0/available_clocksource, write "
                    "it (tsc on x86) to current_clocksource; `dmesg | grep -i clocksource` says why it was "
                    "dropped."};
            });
        else if (clock.readCost > Nanoseconds(0))
            sink.passed("slow-clock");
        else
            sink.unchecked("slow-clock", "The cost of a clock read was not measured.");
    }
}

void checkNoisyCore(const SeriesView& view, FindingSink& sink) {
    // There the neighbour is our own.
    if (std::ranges::count(sink.troubles(), "shared-core") != 0 || view.step.purpose >= Purpose::UnderLoad)
        return;
    for (const auto& side : view.sides)
        for (const auto& process : side.facts->processes) {
            checkFrequency(side, process, sink);
            const bool waited = process.runQueueShare > noisyRunQueueShare;
            if (waited && driverMayExplain(view, side, *process.runQueueShare))
                sink.unchecked(
                    "noisy-core",
                    "The software RDMA driver's own work on the CPU cannot be told from a neighbour's.");
            else if (waited)
                sink.raise({"noisy-core", Severity::Warning, {side.name()}, side.name()},
                           [&] { return waitingText(view, side, process); });
            else if (process.runQueueShare)
                sink.passed("noisy-core");
            else if (view.series.status == Status::Complete && &side == &view.sides[0]) // a target may sleep
                sink.unchecked("noisy-core",
                               "Time spent waiting for the CPU was not counted, or the test was too short.");
        }
}

} // namespace rdmascope::rules
