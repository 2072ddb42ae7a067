// Plain sockets: the tcp.* tests.
#pragma once

#include "core/transport/transport.h"

namespace rdmascope {

const Transport& tcpTransport();

} // namespace rdmascope
