// The table of transports.
#include "core/transport/transport.h"

#include "core/transport/mpi/mpi.h"
#include "core/transport/tcp/tcp.h"
#include "core/transport/verbs/verbs.h"

#include <algorithm>
#include <array>

namespace rdmascope {
namespace {

struct TransportRow {
    TransportId id;
    const Transport& (*instance)();
};

constexpr auto transportTable = std::to_array<TransportRow>({
    {TransportId::Verbs, verbsTransport},
    {TransportId::Tcp, tcpTransport},
    {TransportId::Mpi, mpiTransport},
});

static_assert(std::ranges::is_permutation(transportTable, everyValueOf<TransportId>(), {}, &TransportRow::id),
              "Each TransportId needs one row.");

} // namespace

const Transport& transportOf(TransportId id) {
    return std::ranges::find(transportTable, id, &TransportRow::id)->instance();
}

} // namespace rdmascope
