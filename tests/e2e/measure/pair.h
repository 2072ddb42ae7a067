// The lab's two emulated nodes, with no SSH between them, and faults on their first rail.
#pragma once

#include "tests/support/results.h"

#include <list>

namespace rdmascope::test {

class OnTheLab : public testing::Test {
protected:
    void SetUp() override { REQUIRE_LAB(); }

    void inject(const std::string& node, const std::string& fault, const std::string& undo) {
        m_faults.emplace_front(lab, node, fault, undo);
    }

    void TearDown() override {
        while (!m_faults.empty()) m_faults.pop_front();
    }

    const Lab& lab = Lab::shared();
    Workstation workstation{lab};

private:
    std::list<Fault> m_faults;
};

class OnRdmaPair : public OnTheLab {
protected:
    void SetUp() override {
        REQUIRE_LAB();
        injectOnBoth("mv ~bench/.ssh/id_ed25519 /root/bench-key",
                     "mv /root/bench-key ~bench/.ssh/id_ed25519");
    }

    void injectOnBoth(const std::string& fault, const std::string& undo) {
        for (const auto* node : {"rdma1", "rdma2"}) inject(node, fault, undo);
    }

    void shape(const std::string& netem) {
        injectOnBoth("tc qdisc add dev eth1 root netem " + netem, "tc qdisc del dev eth1 root");
    }

    JsonOutcome measure(const Words& settings) const {
        return workstation.json(Words{"run", "rdma1,rdma2"} + settings, Seconds(280));
    }

    // The series of a run that has to complete.
    nlohmann::json seriesOf(const Words& settings) const {
        const auto outcome = measure(settings);
        EXPECT_EQ(outcome.status, 0) << outcome.errors;
        auto series = outcome.json.value("series", nlohmann::json::array());
        EXPECT_FALSE(series.empty());
        return series;
    }
};

} // namespace rdmascope::test
