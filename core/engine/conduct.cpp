#include "core/engine/conduct.h"

#include "core/engine/check.h"
#include "core/engine/investigate.h"
#include "core/engine/resolve.h"
#include "core/engine/schedule.h"

#include <fmt/format.h>

#include <algorithm>
#include <set>

namespace rdmascope {
namespace {

// Variants with the same surroundings share a probe.
std::string surroundingsOf(const Variant& variant) {
    auto key = fmt::format("{} {}", mayUseMpi(variant), variant.settings.has("mca"));
    for (const auto& node : variant.nodes) {
        const auto settings = variant.settingsOf(node);
        key += fmt::format("\n{}\n{}\n{}\n{}", node, settings.text("env"), settings.text("setup"),
                           settings.text("mpi-prefix"));
    }
    return key;
}

Task<Inventory> probeFor(Fleet& fleet, const Variant& variant, std::string node) {
    const auto settings = variant.settingsOf(node);
    auto inventory = co_await fleet.probe(node, settings);
    if (mayUseMpi(variant)) {
        auto mpi = co_await fleet.probeMpi(node, settings);
        inventory.mpi = std::move(mpi);
    }
    co_return inventory;
}

Task<> probeVariant(Session& session, const Variant& variant, std::vector<Inventory>& found,
                    std::set<std::string>& recorded) {
    auto& recorder = session.recorder;
    std::vector<Task<Inventory>> probes;
    std::set<std::string> asked;
    for (const auto& node : variant.nodes)
        if (asked.insert(node).second) probes.push_back(probeFor(session.venue.fleet, variant, node));
    for (const auto& probe : probes) {
        recorder.progress({fmt::format("Connecting: {} of {} nodes", found.size(), probes.size())});
        try {
            auto inventory = co_await probe;
            found.push_back(inventory);
            if (inventory.mpi) inventory.mpi->parameters.clear();
            const bool first = recorded.insert(inventory.node).second;
            if (first)
                recorder.log(inventory.node,
                             fmt::format("Connected: {}Linux {}. {}",
                                         inventory.system.empty() ? "" : inventory.system + ", ",
                                         inventory.kernel, describe(inventory.rdma)));
            if (first || (inventory.mpi && !recorder.run().inventory(inventory.node)->mpi))
                recorder.record(NodeProbed{std::move(inventory)});
        } catch (const Error& error) {
            if (std::ranges::count(recorder.run().failures, error.failure()) == 0)
                recorder.record(RunFailure{error.failure()});
        }
    }
}

auto identityOf(const Step& step) {
    return std::tuple(step.test, step.variant, step.purpose, step.from(), step.to());
}

struct Candidate {
    ResolvedStep resolved;
    const std::vector<Inventory>* nodes;
};

// On resuming, complete series stay, and the others are replaced by what the nodes allow now.
Task<> planSeries(Session& session, std::vector<Candidate> candidates) {
    std::map<decltype(identityOf({})), std::size_t> earlier;
    for (std::size_t index = 0; index < session.recorder.run().series.size(); ++index)
        earlier[identityOf(session.series(index).step)] = index;
    session.nodesOfSeries.resize(session.recorder.run().series.size());
    std::size_t count = 0;
    for (auto& [resolved, inventories] : candidates) {
        NodeViews nodes;
        for (const auto& end : resolved.step.ends)
            nodes.push_back(&*std::ranges::find(*inventories, end.node, &Inventory::node));
        std::optional<std::size_t> replaces;
        if (const auto found = earlier.find(identityOf(resolved.step)); found != earlier.end())
            replaces = found->second;
        if (replaces && session.series(*replaces).status == Status::Complete) {
            session.nodesOfSeries[*replaces] = nodes;
            continue;
        }
        const auto index = session.plan(std::move(resolved.step), std::move(nodes), replaces);
        if (resolved.refusal) session.recorder.record(SeriesEnded{index, std::move(resolved.refusal)});
        if (++count % 2000 == 0) co_await session.venue.loop.sleep(Seconds(0.001)); // for the heartbeats
    }
}

// Turns each series' share into the run's, with the time left.
class ProgressMeter {
public:
    ProgressMeter(Session& session, Seconds estimate)
        : m_session(session), m_estimate(estimate), m_start(session.recorder.now()) {
        for (const auto& series : session.recorder.run().series)
            m_total += series.status == Status::Planned ? 1 : 0;
        m_planned = session.recorder.run().series.size();
    }

    void operator()(std::size_t index, double done, int pass) {
        const auto& step = m_session.series(index).step;
        if (index < m_planned) m_sum += done - std::exchange(m_done[index], done);
        const double fraction = std::min(m_sum / std::max(m_total, 1.0), 1.0);
        const auto spent = m_session.recorder.now() - m_start;
        // The estimate gives way to the pace so far as the run goes on.
        const double trust = std::min(fraction * 10, 1.0);
        const auto whole = m_estimate * (1 - trust) + (fraction > 0 ? spent / fraction * trust : Seconds(0));
        auto activity = fmt::format("{} · {} → {}",
                                    step.purpose == Purpose::Retest ? "Retesting " + step.test : step.test,
                                    step.from(), step.to());
        if (m_total > 64)
            activity += fmt::format(" · {} of {}", formatCount(m_done.size()),
                                    formatCount(static_cast<std::uint64_t>(m_total)));
        else if (pass >= 0)
            activity += fmt::format(" · pass {}", pass + 1);
        m_session.recorder.progress({activity, fraction, whole * (1 - fraction)});
    }

private:
    Session& m_session;
    Seconds m_estimate;
    Seconds m_start;
    std::size_t m_planned = 0;
    double m_total = 0;
    double m_sum = 0;
    std::map<std::size_t, double> m_done;
};

} // namespace

Task<> conduct(Loop& loop, Fleet& fleet, Recorder& recorder) {
    valueOrThrow(checkPlan(recorder.run().plan));
    recorder.progress({"Connecting"});
    auto asked = recorder.run().plan;
    const auto plan = co_await fleet.gather(asked);
    valueOrThrow(checkPlan(plan));
    Session session{
        {loop, fleet, [&](const std::string& node, std::string_view text) { recorder.log(node, text); }},
        recorder};

    std::map<std::string, const std::vector<Inventory>*> probed;
    std::set<std::string> recorded;
    std::vector<Candidate> candidates;
    const auto variants = variantsOf(plan);
    for (const auto& variant : variants) {
        auto& nodes = probed[surroundingsOf(variant)];
        if (!nodes) {
            nodes = &session.inventories.emplace_back();
            co_await probeVariant(session, variant, session.inventories.back(), recorded);
        }
        for (auto& resolved : resolve(variant, *nodes)) {
            // What the nodes lack costs only its own series. A plan that asks the impossible does not start.
            if (resolved.refusal && resolved.refusal->kind == FailureKind::Usage)
                throw Error(*resolved.refusal);
            candidates.push_back({std::move(resolved), nodes});
        }
    }
    const auto total = static_cast<double>(candidates.size());
    co_await planSeries(session, std::move(candidates));

    const auto left =
        static_cast<double>(std::ranges::count(recorder.run().series, Status::Planned, &Series::status));
    const auto estimate = estimateDuration(plan, session.inventories.front()) * (left / std::max(total, 1.0));
    session.advanced = ProgressMeter(session, estimate);
    recorder.progress({"Starting", 0, estimate});
    co_await measurePlanned(session, plan);
    co_await retestSuspects(session);
    co_await investigate(session);
}

} // namespace rdmascope
