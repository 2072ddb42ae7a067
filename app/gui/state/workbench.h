// All that the window knows, without its widgets.
#pragma once

#include "app/gui/state/liverun.h"
#include "app/gui/state/noderoster.h"
#include "app/gui/state/viewstate.h"

namespace rdmascope {

class Workbench {
    std::unique_ptr<Engine> m_engine;

public:
    explicit Workbench(Prompter& prompter);
    ~Workbench() { shutDown(); }

    // Ends the run and the agents. It comes before all else is destroyed, since the engine's thread posts to
    // it.
    void shutDown() { m_engine.reset(); }

    Engine& engine() { return *m_engine; }

    PlanDraft draft;
    NodeRoster nodes;
    LiveRun live;
    RunsModel runs;
    ViewState view;
};

} // namespace rdmascope
