#include "core/engine/engine.h"

#include "core/engine/conduct.h"
#include "core/link/slurmlauncher.h"

#include <atomic>
#include <deque>
#include <mutex>
#include <thread>
#include <variant>

namespace rdmascope {
namespace {

struct ProbeOrder {
    Plan plan;
    ProbeListener listener;
};

struct RunOrder {
    RunRequest request;
    RunListener listener;
};

struct FabricOrder {
    Plan plan;
    std::function<void(const Result<std::string>&)> finished;
};

struct JobsOrder {
    Settings site;
    std::function<void(const Result<std::vector<SlurmJob>>&)> finished;
};

struct QueuedOrder {
    std::variant<ProbeOrder, RunOrder, FabricOrder, JobsOrder> what;
    unsigned stops = 0; // how often stop() had been called when it was given
};

Task<> probeOne(Fleet& fleet, std::string node, Settings settings, const ProbeListener& listener) {
    try {
        auto inventory = co_await fleet.probe(node, settings);
        listener.probed(node, inventory);
        auto mpi = co_await fleet.probeMpi(node, settings);
        inventory.mpi = std::move(mpi);
        listener.probed(node, inventory);
    } catch (const Error& error) {
        listener.probed(node, tl::unexpected(error.failure()));
    }
}

Task<> probeAll(Fleet& fleet, const ProbeOrder& order) {
    const auto plan = co_await fleet.gather(order.plan);
    const auto variant = variantsOf(plan).front();
    std::vector<Task<>> probes;
    for (const auto& node : nodesOf(plan))
        probes.push_back(probeOne(fleet, node, variant.settingsOf(node), order.listener));
    for (const auto& probe : probes) co_await probe;
}

// ibnetdiscover usually lives in sbin, which a login's PATH may lack.
Task<std::string> discoverFabric(Fleet& fleet, const Plan& asked) {
    const auto plan = co_await fleet.gather(asked);
    const auto node = nodesOf(plan).front();
    const std::vector<std::string> command{"sh", "-c", R"(PATH=$PATH:/usr/sbin:/sbin; exec "$0")",
                                           "ibnetdiscover"};
    const auto settings = variantsOf(plan).front().settingsOf(node);
    co_return co_await fleet.outputOf(node, command, settings);
}

} // namespace

class Engine::Worker {
public:
    explicit Worker(Prompter& prompter) : m_prompter(prompter), m_thread([this] { work(); }) {}

    ~Worker() {
        m_closing = true;
        stop();
        m_thread.join();
    }

    void add(decltype(QueuedOrder::what) what) {
        const std::lock_guard lock(m_mutex);
        m_queue.push_back({std::move(what), m_stops});
        m_loop.wake();
    }

    void stop() {
        ++m_stops;
        m_loop.wake();
    }

private:
    bool anyQueued() {
        const std::lock_guard lock(m_mutex);
        return !m_queue.empty();
    }

    void awaitOrder(Fleet& fleet) {
        const auto idling = fleet.releaseWhenIdle();
        m_loop.runUntil([&] { return m_closing || anyQueued(); });
    }

    void work() {
        Fleet fleet(m_loop, [this](const Settings& site) { return makeConnector(m_loop, m_prompter, site); });
        for (;;) {
            awaitOrder(fleet);
            std::unique_lock lock(m_mutex);
            if (m_queue.empty()) return;
            auto order = std::move(m_queue.front());
            m_queue.pop_front();
            lock.unlock();
            m_stopsAtOrder = order.stops;
            std::visit([&](auto& what) { serve(fleet, what); }, order.what);
            if (stopped()) fleet.abandonLogins();
        }
    }

    bool stopped() const { return m_stops != m_stopsAtOrder; }

    // Whether the task came to its end. One that did not is cancelled when its owner lets go of it.
    template <class T>
    bool drive(const Task<T>& task, const std::function<bool()>& interrupted) {
        m_loop.runUntil([&] { return task.done() || stopped() || interrupted(); });
        return task.done();
    }

    // A probe gives way to any later order. After a run it starts again; a newer probe replaces it.
    void serve(Fleet& fleet, ProbeOrder& order) {
        try {
            if (const auto task = probeAll(fleet, order); drive(task, [&] { return anyQueued(); })) {
                task.take();
            } else if (const std::lock_guard lock(m_mutex);
                       !stopped() && !std::holds_alternative<ProbeOrder>(m_queue.back().what)) {
                m_queue.push_back({order, m_stopsAtOrder});
                return;
            }
        } catch (const std::exception& error) {
            for (const auto& node : nodesOf(order.plan))
                order.listener.probed(node, tl::unexpected(failureOf(error)));
        }
        if (order.listener.finished) order.listener.finished();
    }

    void serve(Fleet& fleet, RunOrder& order) {
        const auto task = conduct(m_loop, fleet, std::move(order.request), std::move(order.listener),
                                  [this] { return stopped(); });
        m_loop.runUntil([&] { return task.done(); });
    }

    void serve(Fleet& fleet, const FabricOrder& order) {
        Result<std::string> text = fail(FailureKind::System, "Gathering the fabric was stopped.");
        try {
            if (const auto task = discoverFabric(fleet, order.plan); drive(task, [] { return false; }))
                text = task.take();
        } catch (const std::exception& error) {
            auto failure = failureOf(error);
            if (failure.code)
                failure.nextStep =
                    "It needs InfiniBand and usually root: run it yourself, and open its output.";
            text = tl::unexpected(failure);
        }
        order.finished(text);
    }

    void serve(Fleet& /*fleet*/, const JobsOrder& order) {
        Result<std::vector<SlurmJob>> jobs = fail(FailureKind::System, "Listing the jobs was stopped.");
        try {
            SlurmLauncher slurm(m_loop, m_prompter, order.site);
            if (const auto task = slurm.runningJobs(); drive(task, [] { return false; })) jobs = task.take();
        } catch (const std::exception& error) {
            jobs = tl::unexpected(failureOf(error));
        }
        order.finished(jobs);
    }

    Prompter& m_prompter;
    Loop m_loop;
    std::mutex m_mutex;
    std::deque<QueuedOrder> m_queue;
    std::atomic<unsigned> m_stops = 0;
    unsigned m_stopsAtOrder = 0;
    std::atomic<bool> m_closing = false;
    std::thread m_thread;
};

Engine::Engine(Prompter& prompter) : m_worker(std::make_unique<Worker>(prompter)) {}

Engine::~Engine() = default;

void Engine::probe(Plan plan, ProbeListener listener) {
    m_worker->add(ProbeOrder{std::move(plan), std::move(listener)});
}

void Engine::run(RunRequest request, RunListener listener) {
    m_worker->add(RunOrder{std::move(request), std::move(listener)});
}

void Engine::gatherFabric(Plan plan, std::function<void(const Result<std::string>&)> finished) {
    m_worker->add(FabricOrder{std::move(plan), std::move(finished)});
}

void Engine::listSlurmJobs(Settings site,
                           std::function<void(const Result<std::vector<SlurmJob>>&)> finished) {
    m_worker->add(JobsOrder{std::move(site), std::move(finished)});
}

void Engine::stop() {
    m_worker->stop();
}

} // namespace rdmascope
