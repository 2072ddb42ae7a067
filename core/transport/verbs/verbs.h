// RDMA through libibverbs: the verbs.* tests.
#pragma once

#include "core/transport/transport.h"

namespace rdmascope {

const Transport& verbsTransport();

} // namespace rdmascope
