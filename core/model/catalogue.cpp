#include "core/model/catalogue.h"

#include <algorithm>

namespace rdmascope {

std::span<const TestSpec> testCatalogue() {
    using enum Family;
    using enum Operation;
    using enum Metric;
    static constexpr auto tests = std::to_array<TestSpec>({
        {"verbs.send.lat", Verbs, Send, Latency, "Send latency", "ib_send_lat"},
        {"verbs.send.bw", Verbs, Send, Bandwidth, "Send bandwidth", "ib_send_bw"},
        {"verbs.send.bibw", Verbs, Send, TwoWayBandwidth, "Two-way send bandwidth", "ib_send_bw"},
        {"verbs.write.lat", Verbs, Write, Latency, "Write latency", "ib_write_lat"},
        {"verbs.write.bw", Verbs, Write, Bandwidth, "Write bandwidth", "ib_write_bw"},
        {"verbs.write.bibw", Verbs, Write, TwoWayBandwidth, "Two-way write bandwidth", "ib_write_bw"},
        {"verbs.read.lat", Verbs, Read, Latency, "Read latency", "ib_read_lat"},
        {"verbs.read.bw", Verbs, Read, Bandwidth, "Read bandwidth", "ib_read_bw"},
        {"verbs.read.bibw", Verbs, Read, TwoWayBandwidth, "Two-way read bandwidth", "ib_read_bw"},
        {"verbs.atomic.lat", Verbs, Atomic, Latency, "Atomic latency", "ib_atomic_lat"},
        {"tcp.lat", Tcp, Send, Latency, "TCP latency", "tcp_lat"},
        {"tcp.bw", Tcp, Send, Bandwidth, "TCP bandwidth", "tcp_bw"},
        {"tcp.bibw", Tcp, Send, TwoWayBandwidth, "Two-way TCP bandwidth", ""},
        {"mpi.lat", Mpi, Send, Latency, "MPI latency", "osu_latency"},
        {"mpi.bw", Mpi, Send, Bandwidth, "MPI bandwidth", "osu_bw"},
        {"mpi.bibw", Mpi, Send, TwoWayBandwidth, "Two-way MPI bandwidth", "osu_bibw"},
        {"mpi.put.lat", Mpi, Write, Latency, "Put latency", "osu_put_latency"},
        {"mpi.put.bw", Mpi, Write, Bandwidth, "Put bandwidth", "osu_put_bw"},
        {"mpi.get.lat", Mpi, Read, Latency, "Get latency", "osu_get_latency"},
        {"mpi.get.bw", Mpi, Read, Bandwidth, "Get bandwidth", "osu_get_bw"},
        {"mpi.barrier.lat", Mpi, Barrier, Latency, "Barrier latency", "osu_barrier"},
        {"mpi.bcast.lat", Mpi, Broadcast, Latency, "Broadcast latency", "osu_bcast"},
        {"mpi.allreduce.lat", Mpi, Allreduce, Latency, "Allreduce latency", "osu_allreduce"},
        {"mpi.alltoall.lat", Mpi, Alltoall, Latency, "All-to-all latency", "osu_alltoall"},
    });
    return tests;
}

const TestSpec* findTest(std::string_view name) {
    const auto tests = testCatalogue();
    const auto found = std::ranges::find(tests, name, &TestSpec::name);
    return found == tests.end() ? nullptr : &*found;
}

} // namespace rdmascope
